// A car with four driven wheels.
import type { BodyDefinition, Part, Vector, Wheel } from "../../src/index.ts";

/** Lengths are in m, and the steering lock is in radians. */
const WHEEL_RADIUS = 0.42;
const WHEELBASE = 2.3;
const TRACK = 1.8;
const HUB_DROP = 0.22;
const FULL_LOCK = 0.55;

const block = (size: Vector, position: Vector): Part => ({ shape: { type: "box", size }, position });

const SHELL = [
  block([1.4, 0.4, 3.2], [0, 0, 0]),
  block([1.15, 0.34, 1.2], [0, 0.37, -0.2]),
  block([1.6, 0.05, 0.36], [0, 0.5, -1.45]),
  block([0.5, 0.28, 0.08], [0, 0.34, -1.45]),
];

const WHEELS = [1, -1].flatMap((end) =>
  [1, -1].map(
    (side): Wheel => ({
      position: [(side * TRACK) / 2, -HUB_DROP, (end * WHEELBASE) / 2],
      radius: WHEEL_RADIUS,
      width: 0.36,
      steer: end > 0 ? FULL_LOCK : 0,
      drive: true,
    }),
  ),
);

/** It stands on a point of the ground with its brakes on. At the heading 0 it faces -z, and it turns left from there. */
export function car(name: string, [x, y, z]: Vector, color: string, heading = 0): BodyDefinition {
  return {
    name,
    color,
    shape: { type: "compound", parts: SHELL },
    position: [x, y + WHEEL_RADIUS + HUB_DROP, z],
    rotation: [0, Math.cos(heading / 2), 0, -Math.sin(heading / 2)],
    mass: 600,
    // So low that it slides before it rolls over.
    center_of_mass: [0, -0.2, 0],
    friction: 0.3,
    brake: 1,
    vehicle: { wheels: WHEELS, max_torque: 1800, top_speed: 20, differential: 0.5, travel: 0.25 },
  };
}
