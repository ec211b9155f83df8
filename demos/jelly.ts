import {
  AMBER,
  body,
  box,
  cylinder,
  demo,
  FLOOR,
  GREEN,
  PINK,
  type SoftDefinition,
  STEEL,
  sphere,
  turn,
  type Vector,
  VIOLET,
  X,
  Z,
} from "./parts/kit.ts";

const DROP: Vector = [0, 3, -0.6];

const soft: SoftDefinition[] = [
  {
    type: "solid",
    name: "cube",
    shape: box(1.2),
    position: [-2.2, 1.3, 0],
    rotation: turn(Z, 0.3),
    young: 5e4,
    color: PINK,
  },
  { type: "solid", name: "pudding", shape: cylinder(0.9, 0.9), position: [0, 0.6, -0.6], young: 2e4, color: AMBER },
  { type: "solid", name: "ball", shape: sphere(0.65), position: [2.2, 2, 0], young: 3e4, color: GREEN },
  {
    type: "solid",
    name: "modal bar",
    shape: box(2, 0.45, 0.45),
    position: [0.3, 1.6, 1.8],
    rotation: turn(X, 0.4),
    young: 6e4,
    modes: 16,
    color: VIOLET,
  },
];

export default demo(
  {
    title: "Jelly",
    description: "Solids with a true Young's modulus. Stretch them, throw them, or drop something heavy on them.",
    camera: [1.6, 3.2, 7.2],
    target: [0, 0.6, 0],
  },
  {
    bodies: [FLOOR, body(sphere(0.3), DROP, { name: "weight", mass: 60, rolling_resistance: 0.1, ...STEEL })],
    soft: soft.map((solid) => ({ ...solid, density: 400 })),
    script: [{ time: 8, every: 8, op: "set", body: "weight", position: DROP, velocity: [0, 0, 0] }],
  },
);
