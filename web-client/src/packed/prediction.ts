// The prediction layer of the packed stream: from coded corrections to poses and points.
import { type RangeDecoder, SIGNS, SIZE_COUNT, SIZES } from "./range-decoder.ts";

export interface Axis {
  value: number;
  speed: number;
  last: number;
  calm: number;
}

export interface Track {
  id: number;
  isNew: boolean;
  axes: Axis[];
}

type Quaternion = [x: number, y: number, z: number, w: number];

export const METRE = 32768;
export const METRE_A_SECOND = 4096;
const RODRIGUES = 26000;
const STEP = 65;

const SHIFTS = [52, 56, 60, 52, 44, 40, 32];
const PUSHES = [60, 48, 20, 20, 8, 4, 2];
const POSE_KINDS = [0, 1, 0, 2, 2, 2];
const POINT_KINDS = [3, 3, 3];

/** The number of binary digits of `|n|`, up to `most`. */
function bits(n: number, most: number): number {
  return Math.min(most, 32 - Math.clz32(Math.min(Math.abs(n), 255)));
}

function history({ last, calm }: Axis): number {
  if (calm > 0) return 2 + bits(calm, 5);
  return last === 0 ? 8 : bits(last, 3) - 1;
}

function readCorrections(input: RangeDecoder, group: Axis[], kinds: number[]): number[] {
  let activity = 0;
  for (const { last, calm } of group) activity += calm === 0 ? 2 * Math.abs(last) + 1 : Number(calm < 4);
  const before = bits(activity, 7);
  let total = 0;
  return group.map((axis, i) => {
    const own = 9 * kinds[i] + history(axis);
    const shared = 8 * own + (i === 0 ? 0 : 1 + bits(2 * total, 6));
    const correction = input.integer(8 * shared + before, SIGNS + own, SIZES + SIZE_COUNT * shared);
    total += Math.abs(correction);
    return axis.last < 0 ? -correction : correction;
  });
}

function learn(axis: Axis, correction: number, isNew: boolean): { shift: number; push: number } {
  if (correction === 0) {
    axis.calm = Math.min(31, axis.calm + 1);
    return { shift: 0, push: 0 };
  }
  const small = Math.abs(correction) === 1;
  const row = axis.calm > 0 ? 1 + bits(axis.calm, 5) : Number(correction < 0 !== axis.last < 0);
  axis.last = Math.max(-64, Math.min(64, correction));
  axis.calm = 0;
  return {
    shift: correction * (small ? SHIFTS[row] : STEP),
    push: isNew ? 0 : correction * (small ? PUSHES[row] : STEP),
  };
}

function advanceLinear(group: Axis[], corrections: number[], isNew: boolean, unit: number, row: number[]): void {
  for (let i = 0; i < 3; i++) {
    const axis = group[i];
    const { shift, push } = learn(axis, corrections[i], isNew);
    row.push((axis.value + axis.speed + STEP * corrections[i]) / unit);
    axis.value += axis.speed + shift;
    axis.speed += push;
  }
}

function turn(vector: number[]): Quaternion {
  const x = vector[0] / RODRIGUES;
  const y = vector[1] / RODRIGUES;
  const z = vector[2] / RODRIGUES;
  const s = x * x + y * y + z * z;
  return [(2 * x) / (1 + s), (2 * y) / (1 + s), (2 * z) / (1 + s), (1 - s) / (1 + s)];
}

function toVector(q: Quaternion): number[] {
  const f = q[3] < 0 ? -RODRIGUES / (1 - q[3]) : RODRIGUES / (1 + q[3]);
  return [Math.floor(q[0] * f + 0.5), Math.floor(q[1] * f + 0.5), Math.floor(q[2] * f + 0.5)];
}

function product(a: Quaternion, b: Quaternion): Quaternion {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

function advanceRotation(group: Axis[], corrections: number[], isNew: boolean, row: number[]): void {
  const spin = turn(group.map((axis) => axis.speed));
  const guess = product(spin, turn(group.map((axis) => axis.value)));
  row.push(...product(turn(corrections.map((correction) => STEP * correction)), guess));

  const lessons = group.map((axis, i) => learn(axis, corrections[i], isNew));
  const value = toVector(product(turn(lessons.map(({ shift }) => shift)), guess));
  const speed = toVector(product(turn(lessons.map(({ push }) => push)), spin));
  group.forEach((axis, i) => {
    axis.value = value[i];
    axis.speed = speed[i];
  });
}

/** Starts three axes of a new track, from `first` on, where three others are. */
export function startFrom(track: Track, first: number, other: Track, otherFirst: number): void {
  for (let i = 0; i < 3; i++) track.axes[first + i].value = other.axes[otherFirst + i].value;
}

/** Appends a position and a quaternion to `row`. */
export function readPose(input: RangeDecoder, { axes, isNew }: Track, row: number[]): void {
  const corrections = readCorrections(input, axes.slice(0, 6), POSE_KINDS);
  advanceLinear(axes, corrections, isNew, METRE, row);
  advanceRotation(axes.slice(3, 6), corrections.slice(3), isNew, row);
}

/** Appends to `row` the point whose axes begin at `first`. */
export function readPoint(input: RangeDecoder, track: Track, first: number, unit: number, row: number[]): void {
  const group = track.axes.slice(first, first + 3);
  advanceLinear(group, readCorrections(input, group, POINT_KINDS), track.isNew, unit, row);
}
