// Planks that hang on two ropes, which are pinned to each plank's ends.
import {
  bar,
  body,
  box,
  CORAL,
  demo,
  FLOOR,
  fixed,
  type SoftDefinition,
  sphere,
  TEAL,
  times,
  turn,
  type Vector,
  WOOD,
  Z,
} from "./parts/kit.ts";

const PLANKS = 14;
const PITCH = 0.6;
const DECK = 3.4;
const SAG = 0.7;
const HALF_SPAN = ((PLANKS + 1) * PITCH) / 2;
const SEGMENTS = 4 * (PLANKS + 1);
const SIDES = [-1, 1];

/** The ropes start as arcs of a circle, whose bars are all of one length. Unequal ones would snap to it, and thrash. */
const ARC_RADIUS = (HALF_SPAN ** 2 + SAG ** 2) / (2 * SAG);
const BAR_ANGLE = (2 * Math.asin(HALF_SPAN / ARC_RADIUS)) / SEGMENTS;
const ROPE_LENGTH = SEGMENTS * 2 * ARC_RADIUS * Math.sin(BAR_ANGLE / 2);

const slopeAt = (point: number) => (point - SEGMENTS / 2) * BAR_ANGLE;

/** Where a rope that starts `rise` above the banks has its point number `point`. */
function hanging(point: number, rise: number, z: number): Vector {
  const slope = slopeAt(point);
  return [ARC_RADIUS * Math.sin(slope), DECK + rise - SAG + ARC_RADIUS * (1 - Math.cos(slope)), z];
}

/** A plank is pinned to the points on either side of this one, which keeps it from tipping. */
const middleOf = (plank: number) => 4 * (plank + 1);

const planks = times(PLANKS, (plank) =>
  body(box(0.48, 0.08, 1.6), hanging(middleOf(plank), 0, 0), {
    rotation: turn(Z, slopeAt(middleOf(plank))),
    name: `plank-${plank}`,
    mass: 4,
    friction: 0.8,
    angular_damping: 2,
    linear_damping: 0.3,
    color: WOOD,
  }),
);

function rope(rise: number, z: number, carries: boolean): SoftDefinition {
  const holds = planks.flatMap(({ name }, plank) =>
    SIDES.map((edge) => ({ point: middleOf(plank) + edge, body: name })),
  );
  return {
    type: "rope",
    from: [0, 0, 0],
    to: [ROPE_LENGTH, 0, 0],
    points: times(SEGMENTS + 1, (point) => hanging(point, rise, z)),
    segments: SEGMENTS,
    mass: 3,
    radius: 0.035,
    pins: [0, SEGMENTS, ...(carries ? holds : [])],
    color: "#a5814f",
  };
}

const banks = SIDES.flatMap((end) => [
  fixed(box(3, DECK, 4), [end * (HALF_SPAN + 1.55), DECK / 2, 0], { color: "#9aa7ba" }),
  ...SIDES.map((side) =>
    bar([end * (HALF_SPAN + 0.14), DECK, 0.9 * side], [end * (HALF_SPAN + 0.14), DECK + 1.2, 0.9 * side], 0.09, {
      color: "#7a5a36",
    }),
  ),
]);

const load = [
  body(box(0.6), [-1.2, DECK + 0.5, 0], { mass: 25, color: CORAL }),
  body(sphere(0.4), [2.6, DECK + 1, 0], { mass: 15, rolling_resistance: 0.05, color: TEAL }),
];

export default demo(
  {
    title: "Rope bridge",
    description:
      "The ropes carry the planks, and the planks pull on the ropes. Load it, shake it, or press V and walk across.",
    camera: [5.5, 7.5, 14],
    target: [0, 2.3, 0],
    start: [-HALF_SPAN - 1, DECK, 0],
    heading: -Math.PI / 2,
  },
  {
    bodies: [{ ...FLOOR, color: "#9cc7e6" }, ...banks, ...planks, ...load],
    soft: SIDES.flatMap((side) => [rope(0, 0.88 * side, true), rope(1.1, 0.9 * side, false)]),
  },
);
