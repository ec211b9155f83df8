import { body, box, demo, FLOOR, fixed, GLASS, sphere } from "./parts/kit.ts";

const HALF = 6;
const HEIGHT = 4;

const walls = [-1, 1].flatMap((side) => [
  fixed(box(0.2, HEIGHT, 2 * HALF), [side * (HALF + 0.1), HEIGHT / 2, 0], GLASS),
  fixed(box(2 * HALF + 0.4, HEIGHT, 0.2), [0, HEIGHT / 2, side * (HALF + 0.1)], GLASS),
]);

const paddle = body(box(2 * HALF - 1.5, 1.2, 0.4), [0, 0.62, 0], {
  name: "paddle",
  motion: "kinematic",
  angular_velocity: [0, 1, 0],
});

const loose = [box(0.5), sphere(0.26)].map((shape, kind) =>
  body(shape, [-3.6 + 0.2 * kind, 2 + 0.8 * kind, -3.6 + 0.1 * kind], {
    density: 300,
    repeat: { count: [10, 5, 10], step: [0.8, 1.6, 0.8] },
  }),
);

export default demo(
  {
    title: "Stirred tub",
    description: "A thousand bodies that a paddle never lets rest.",
    camera: [10, 14, 17],
    target: [0, 0, 0],
  },
  { bodies: [FLOOR, ...walls, paddle, ...loose] },
);
