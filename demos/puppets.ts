import type { Quaternion } from "../web-client/src/index.ts";
import {
  type BodyDefinition,
  body,
  box,
  capsule,
  demo,
  FLOOR,
  type JointDefinition,
  REBUILD,
  rainbow,
  sphere,
  times,
  turn,
  type Vector,
  X,
  Y,
  Z,
} from "./parts/kit.ts";

const PUPPETS = 3;
/** Seconds for which each pose is held. */
const BEAT = 1.5;
const UPRIGHT: Quaternion = [0, 0, 0, 1];

/** A servo that bears a load of about `torque` N·m with a tenth of a radian to spare. */
const muscle = (torque: number) => ({ stiffness: 10 * torque, damping: torque, max_force: 3 * torque });

function puppet(index: number) {
  const at = (x: number, y: number, z = 0): Vector => [2.2 * (index - 1) + x, y, z];
  const named = (part: string) => `puppet-${index}-${part}`;
  const bodies: BodyDefinition[] = [];
  const joints: JointDefinition[] = [];
  const add = (part: string, shape: BodyDefinition["shape"], position: Vector, mass: number) =>
    bodies.push(body(shape, position, { name: named(part), mass, friction: 1, color: rainbow(2 * index) }));
  const tie = (part: string, to: string, anchor: Vector, keys: Partial<JointDefinition>) =>
    joints.push({ type: "ball", name: named(`${part}-joint`), a: named(part), b: named(to), anchor, axis: Y, ...keys });

  add("hips", box(0.34, 0.2, 0.2), at(0, 1), 12);
  add("chest", box(0.38, 0.4, 0.2), at(0, 1.33), 20);
  add("head", sphere(0.12), at(0, 1.68), 4);
  tie("chest", "hips", at(0, 1.11), { cone: 0.8, motor: muscle(80) });
  tie("head", "chest", at(0, 1.55), { cone: 0.7, motor: muscle(6) });
  for (const [side, x] of [
    ["left", 1],
    ["right", -1],
  ] as const) {
    add(`${side}-arm`, capsule(0.05, 0.2), at(0.26 * x, 1.35), 2);
    add(`${side}-hand`, capsule(0.045, 0.24), at(0.26 * x, 1.03), 1.5);
    add(`${side}-thigh`, capsule(0.075, 0.28), at(0.13 * x, 0.69), 8);
    add(`${side}-shin`, capsule(0.06, 0.28), at(0.13 * x, 0.28), 5);
    add(`${side}-foot`, box(0.2, 0.07, 0.36), at(0.15 * x, 0.035, 0.02), 4);
    tie(`${side}-arm`, "chest", at(0.26 * x, 1.5), { motor: muscle(8) });
    tie(`${side}-hand`, `${side}-arm`, at(0.26 * x, 1.2), {
      type: "hinge",
      axis: X,
      limits: [-2.3, 0],
      motor: muscle(4),
    });
    tie(`${side}-thigh`, "hips", at(0.13 * x, 0.9), { cone: 1.2, motor: muscle(150) });
    tie(`${side}-shin`, `${side}-thigh`, at(0.13 * x, 0.48), {
      type: "hinge",
      axis: X,
      limits: [0, 2.2],
      motor: muscle(150),
    });
    tie(`${side}-foot`, `${side}-shin`, at(0.13 * x, 0.08), { cone: 0.6, motor: muscle(150) });
  }

  const poses: Record<string, number | Quaternion>[] = [
    { "left-arm": turn(Z, 2.6), "right-arm": turn(Z, -2.6), chest: UPRIGHT, "left-hand": 0, "right-hand": 0 },
    { "left-arm": turn(Z, 1.5), "right-arm": turn(Z, -0.3), chest: turn(Y, 0.5), "left-hand": 0, "right-hand": -1.8 },
    { "left-arm": turn(Z, 0.3), "right-arm": turn(Z, -1.5), chest: turn(Y, -0.5), "left-hand": -1.8, "right-hand": 0 },
  ];
  const script = poses.flatMap((pose, beat) =>
    Object.entries(pose).map(([part, target]) => ({
      time: BEAT * ((beat + index) % poses.length),
      every: BEAT * poses.length,
      op: "set",
      joint: named(`${part}-joint`),
      motor: { target },
    })),
  );
  return { bodies, joints, script };
}

const puppets = times(PUPPETS, puppet);

export default demo(
  {
    title: "Puppets",
    description: "Nothing holds these ragdolls up but the servos in their joints. Push one over, and it dances on.",
    camera: [1.5, 2, 5.5],
    target: [0, 1, 0],
  },
  {
    bodies: [FLOOR, ...puppets.flatMap(({ bodies }) => bodies)],
    joints: puppets.flatMap(({ joints }) => joints),
    script: [...puppets.flatMap(({ script }) => script), { ...REBUILD, time: 60 }],
  },
);
