// A car: a chassis on four driven wheels, the front ones on hubs that steer. It faces -z.
import type { BodyDefinition, Fragment, JointDefinition, Operation, Part, Vector } from "../../src/index.ts";

/** Lengths are in m, the speed is in m/s, torques are in N·m, and the steering lock is in radians. */
const WHEEL_RADIUS = 0.42;
const WHEELBASE = 2.3;
const TOP_SPEED = 16;
const DRIVE_TORQUE = 420;
const DRAG_TORQUE = 150;
const FULL_LOCK = 0.5;

const CORNERS = [
  { side: "front-left", x: -0.95, z: -WHEELBASE / 2, steered: true },
  { side: "front-right", x: 0.95, z: -WHEELBASE / 2, steered: true },
  { side: "back-left", x: -0.95, z: WHEELBASE / 2, steered: false },
  { side: "back-right", x: 0.95, z: WHEELBASE / 2, steered: false },
];

const block = (size: Vector, position: Vector): Part => ({ shape: { type: "box", size }, position });

const SHELL = [
  block([1.4, 0.4, 3.2], [0, 0, 0]),
  block([1.15, 0.34, 1.2], [0, 0.37, 0.2]),
  block([1.6, 0.05, 0.36], [0, 0.5, 1.45]),
  block([0.5, 0.28, 0.08], [0, 0.34, 1.45]),
];

/** The car's parts are in a group of their own, and collide with all but that group. */
const APART = { group: 1 << 15, mask: 0x7fff };

export function car(name: string, [x, y, z]: Vector, color: string): Fragment {
  const axleHeight = y + WHEEL_RADIUS + 0.05;
  const bodies: BodyDefinition[] = [
    {
      name,
      color,
      shape: { type: "compound", parts: SHELL },
      position: [x, axleHeight + 0.15, z],
      mass: 420,
      ...APART,
    },
  ];
  const joints: JointDefinition[] = [];
  for (const corner of CORNERS) {
    const anchor: Vector = [x + corner.x, axleHeight, z + corner.z];
    const wheel = `${name}-wheel-${corner.side}`;
    const hub = corner.steered ? `${name}-hub-${corner.side}` : name;
    bodies.push({
      name: wheel,
      shape: { type: "cylinder", radius: WHEEL_RADIUS, height: 0.36 },
      position: anchor,
      rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2],
      mass: 35,
      friction: 1.8,
      color: "#20252e",
      ...APART,
    });
    const motor = { speed: 0, max_force: DRAG_TORQUE };
    joints.push({ type: "hinge", name: `${wheel}-axle`, a: wheel, b: hub, anchor, axis: [-1, 0, 0], motor });
    if (!corner.steered) continue;
    bodies.push({ name: hub, shape: { type: "sphere", radius: 0.24 }, position: anchor, mass: 35, color, ...APART });
    joints.push({ type: "hinge", name: `${hub}-pin`, a: hub, b: name, anchor, axis: [0, -1, 0], limits: [0, 0] });
  }
  return { bodies, joints };
}

/**
 * `throttle` and `steer` go from -1 to 1, forward and right being positive; `angle` is the front wheels' present angle.
 * A motor turns them against a limit at the wanted angle, so the steering does not oscillate on a slow connection.
 */
export function controlCar(name: string, throttle: number, steer: number, angle: number): Operation[] {
  const wanted = steer * FULL_LOCK;
  const rightwards = wanted > angle;
  const speed = (throttle * TOP_SPEED * (1 - 0.4 * Math.abs(steer))) / WHEEL_RADIUS;
  return CORNERS.flatMap(({ side, x, steered }): Operation[] => {
    // In place of a differential, each wheel is driven at the speed of its own circle.
    const share = 1 - (x * Math.tan(wanted)) / WHEELBASE;
    const drive = { speed: speed * share, max_force: throttle ? DRIVE_TORQUE : DRAG_TORQUE };
    const axle: Operation = { op: "set", joint: `${name}-wheel-${side}-axle`, motor: drive };
    if (!steered) return [axle];
    const limits: [number, number] = rightwards ? [-FULL_LOCK, wanted] : [wanted, FULL_LOCK];
    const motor = { speed: rightwards ? 2 : -2, max_force: 3000 };
    return [axle, { op: "set", joint: `${name}-hub-${side}-pin`, limits, motor }];
  });
}

/** The name of a front hub. Its rotation relative to the chassis is the steering angle. */
export const steeredHub = (name: string): string => `${name}-hub-${CORNERS[0].side}`;
