// For a class: a glancing collision in a plane.
import { BLUE, type BodyDefinition, body, box, CORAL, cylinder, demo, FLOOR, fixed, SLATE } from "./parts/kit.ts";

const LENGTH = 14;
const WIDTH = 9;
const RADIUS = 0.45;

const table = [
  fixed(box(LENGTH, 0.1, WIDTH), [0, 0.05, 0], { name: "table", color: "#f7f9fc" }),
  ...[-1, 1].flatMap((side) => [
    fixed(box(0.4, 0.5, WIDTH), [side * (LENGTH / 2 + 0.2), 0.25, 0], { color: SLATE }),
    fixed(box(LENGTH + 0.8, 0.5, 0.4), [0, 0.25, side * (WIDTH / 2 + 0.2)], { color: SLATE }),
  ]),
];

const PUCK: Partial<BodyDefinition> = {
  mass: 1,
  restitution: 1,
  friction: 0,
  gravity_scale: 0, // Leaves only kinetic energy in the plot.
  lock: ["y", "rx", "rz"],
};

// Half a diameter off centre sends the target away at 30° and the striker at 60°.
const pucks = [
  body(cylinder(RADIUS, 0.25), [-5.5, 0.25, 0], { ...PUCK, name: "striker", velocity: [2, 0, 0], color: CORAL }),
  body(cylinder(RADIUS, 0.25), [-1, 0.25, RADIUS], { ...PUCK, name: "target", color: BLUE }),
];

export default demo(
  {
    title: "Pucks",
    description:
      "Equal pucks part at a right angle. Pause and reset, drag one to a new place, Shift-drag to aim it, and play.",
    camera: [0, 18, 7],
    target: [0, 0, 0.7],
    show: ["velocities", "trails"],
  },
  { bounce_threshold: 0, bodies: [FLOOR, ...table, ...pucks] },
);
