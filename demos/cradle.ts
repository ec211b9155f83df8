import {
  bar,
  body,
  box,
  demo,
  FLOOR,
  fixed,
  type JointDefinition,
  SLATE,
  STEEL,
  sphere,
  times,
  type Vector,
} from "./parts/kit.ts";

const BALLS = 5;
const RADIUS = 0.4;
const TOP = 3.6;
const DROP = 2.6;
const LIFT = 0.75;
const SIDES = [-1, 1];

const hangsAt = (ball: number) => (ball - (BALLS - 1) / 2) * (2 * RADIUS + 0.002);

function centre(ball: number): Vector {
  const angle = ball === 0 ? LIFT : 0;
  return [hangsAt(ball) - DROP * Math.sin(angle), TOP - DROP * Math.cos(angle), 0];
}

const balls = times(BALLS, (ball) =>
  body(sphere(RADIUS), centre(ball), {
    name: `ball-${ball + 1}`,
    mass: 10,
    restitution: 1,
    friction: 0,
    angular_damping: 2,
    ...STEEL,
  }),
);

const wires = balls.flatMap(({ name = "" }, ball) =>
  SIDES.map(
    (side): JointDefinition => ({
      type: "distance",
      a: name,
      anchor: centre(ball),
      anchor_b: [hangsAt(ball), TOP, side],
    }),
  ),
);

const frame = SIDES.flatMap((z) => [
  bar([-2.4, TOP, z], [2.4, TOP, z], 0.06, STEEL),
  ...SIDES.map((side) => bar([2.4 * side, 0.1, z], [2.4 * side, TOP, z], 0.06, STEEL)),
]);

export default demo(
  {
    title: "Newton's cradle",
    description: "One ball in, one ball out. Pull back two, and two fly off.",
    camera: [2.6, 3.4, 9.5],
    target: [0, 1.6, 0],
  },
  {
    bounce_threshold: 0.02,
    bodies: [FLOOR, fixed(box(5.6, 0.2, 2.8), [0, 0.1, 0], { color: SLATE }), ...frame, ...balls],
    joints: wires,
  },
);
