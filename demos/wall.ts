import { body, brickWall, demo, FLOOR, REBUILD, STEEL, seeded, sphere } from "./parts/kit.ts";

const random = seeded(1009);
const CLAYS = ["#e0714f", "#d35f42", "#ec8a5f", "#c9573f"];

const wall = brickWall([0, 0, 0], [1.4, 0.7, 0.45], 7, 6, () => ({
  density: 250,
  break_impulse: 350,
  pieces: 10,
  color: CLAYS[Math.floor(random() * CLAYS.length)],
}));
const cannonball = body(sphere(0.35), [1.5, 2.2, -8], {
  velocity: [-7, 2.5, 26],
  mass: 120,
  rolling_resistance: 0.1,
  ...STEEL,
});

export default demo(
  {
    title: "Wall to shatter",
    description:
      "Click to fire. A brick breaks into pieces that keep its mass and momentum. It is rebuilt every five minutes.",
    camera: [5, 4, 13],
    target: [0, 1.7, 0],
    tool: "shoot",
  },
  { max_spawned: 400, bodies: [FLOOR, ...wall], script: [{ time: 1.5, op: "spawn", bodies: [cannonball] }, REBUILD] },
);
