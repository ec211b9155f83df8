import { AMBER, body, demo, FLOOR, sphere, turn, type Vector, VIOLET, Y } from "./parts/kit.ts";

const keys = [0, 1, 0, -1, 0].map((side, key) => ({
  time: 0.8 * key,
  position: [0.35 * side - 0.6, 1.7 + 0.2 * Math.abs(side), 0] as Vector,
  rotation: turn(Y, 1.3 * side),
}));

export default demo(
  {
    title: "Hair",
    description: "Strands that keep their length. The small one can be picked up and shaken.",
    camera: [1.2, 2.2, 5.4],
    target: [0, 1.1, 0],
  },
  {
    bodies: [
      FLOOR,
      body(sphere(0.4), keys[0].position, {
        name: "head",
        motion: "kinematic",
        path: { keys, loop: true },
        color: "#d99a2b",
      }),
      body(sphere(0.28), [1.3, 0.8, 0.6], { name: "pompom", mass: 4, rolling_resistance: 0.1, color: VIOLET }),
    ],
    soft: [
      { type: "hair", name: "mane", body: "head", strands: 260, length: 0.9, segments: 8, color: AMBER },
      { type: "hair", name: "fur", body: "pompom", strands: 160, length: 0.2, segments: 4, bend: 1e-4, color: VIOLET },
    ],
  },
);
