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

export const UNITS_PER_METRE = 32768;
export const UNITS_PER_VELOCITY = 4096;
const UNITS_PER_RODRIGUES = 26000;
const STEP = 65;

const SHIFTS = [52, 56, 60, 52, 44, 40, 32];
const PUSHES = [60, 48, 20, 20, 8, 4, 2];
const POSE_KINDS = [0, 1, 0, 2, 2, 2];
const POINT_KINDS = [3, 3, 3];

// This runs for every body of every frame, so it allocates nothing: these hold the group that is being read.
const corrections = new Float64Array(6);
const shifts = new Float64Array(6);
const pushes = new Float64Array(6);
const spin = new Float64Array(4);
const predicted = new Float64Array(4);
const rotated = new Float64Array(4);

/** The number of binary digits of `|n|`, up to `most`. */
function bits(n: number, most: number): number {
  return Math.min(most, 32 - Math.clz32(Math.min(Math.abs(n), 255)));
}

function history({ last, calm }: Axis): number {
  if (calm > 0) return 2 + bits(calm, 5);
  return last === 0 ? 8 : bits(last, 3) - 1;
}

function updateFilter(axis: Axis, i: number, isNew: boolean): void {
  const correction = corrections[i];
  if (correction === 0) {
    shifts[i] = 0;
    pushes[i] = 0;
    axis.calm = Math.min(31, axis.calm + 1);
    return;
  }
  const small = Math.abs(correction) === 1;
  const row = axis.calm > 0 ? 1 + bits(axis.calm, 5) : Number(correction < 0 !== axis.last < 0);
  shifts[i] = correction * (small ? SHIFTS[row] : STEP);
  pushes[i] = isNew ? 0 : correction * (small ? PUSHES[row] : STEP);
  axis.last = Math.max(-64, Math.min(64, correction)) | 0;
  axis.calm = 0;
}

/** Fills `corrections`, `shifts` and `pushes`. */
function readGroup(input: RangeDecoder, { axes, isNew }: Track, first: number, kinds: number[]): void {
  let activity = 0;
  for (let i = 0; i < kinds.length; i++) {
    const { last, calm } = axes[first + i];
    activity += calm === 0 ? 2 * Math.abs(last) + 1 : Number(calm < 4);
  }
  const before = bits(activity, 7);
  for (let i = 0, total = 0; i < kinds.length; i++) {
    const axis = axes[first + i];
    const own = 9 * kinds[i] + history(axis);
    const shared = 8 * own + (i === 0 ? 0 : 1 + bits(2 * total, 6));
    const correction = input.integer(8 * shared + before, SIGNS + own, SIZES + SIZE_COUNT * shared);
    total += Math.abs(correction);
    corrections[i] = axis.last < 0 ? 0 - correction : correction;
    updateFilter(axis, i, isNew);
  }
}

function advanceLinear(axes: Axis[], first: number, unit: number, row: number[]): void {
  for (let i = 0; i < 3; i++) {
    const axis = axes[first + i];
    row.push((axis.value + axis.speed + STEP * corrections[i]) / unit);
    axis.value += axis.speed + shifts[i];
    axis.speed += pushes[i];
  }
}

/** Sets the quaternion `q` from modified Rodrigues parameters. */
function fromRodrigues(q: Float64Array, unitsX: number, unitsY: number, unitsZ: number): Float64Array {
  const x = unitsX / UNITS_PER_RODRIGUES;
  const y = unitsY / UNITS_PER_RODRIGUES;
  const z = unitsZ / UNITS_PER_RODRIGUES;
  const s = x * x + y * y + z * z;
  q[0] = (2 * x) / (1 + s);
  q[1] = (2 * y) / (1 + s);
  q[2] = (2 * z) / (1 + s);
  q[3] = (1 - s) / (1 + s);
  return q;
}

/** Sets the quaternion `q`, which may be either factor. */
function multiply(q: Float64Array, a: Float64Array, b: Float64Array): void {
  const x = a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1];
  const y = a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0];
  const z = a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3];
  q[3] = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2];
  q[0] = x;
  q[1] = y;
  q[2] = z;
}

function toRodrigues(q: Float64Array, i: number): number {
  return Math.floor(q[i] * (q[3] < 0 ? -UNITS_PER_RODRIGUES / (1 - q[3]) : UNITS_PER_RODRIGUES / (1 + q[3])) + 0.5);
}

function advanceRotation(axes: Axis[], row: number[]): void {
  fromRodrigues(spin, axes[3].speed, axes[4].speed, axes[5].speed);
  multiply(predicted, spin, fromRodrigues(predicted, axes[3].value, axes[4].value, axes[5].value));
  multiply(
    rotated,
    fromRodrigues(rotated, STEP * corrections[3], STEP * corrections[4], STEP * corrections[5]),
    predicted,
  );
  for (let i = 0; i < 4; i++) row.push(rotated[i]);

  multiply(predicted, fromRodrigues(rotated, shifts[3], shifts[4], shifts[5]), predicted);
  multiply(spin, fromRodrigues(rotated, pushes[3], pushes[4], pushes[5]), spin);
  for (let i = 0; i < 3; i++) {
    axes[3 + i].value = toRodrigues(predicted, i);
    axes[3 + i].speed = toRodrigues(spin, i);
  }
}

/** Starts three axes of a new track, from `first` on, where three others are. */
export function startFrom(track: Track, first: number, other: Track, otherFirst: number): void {
  for (let i = 0; i < 3; i++) track.axes[first + i].value = other.axes[otherFirst + i].value;
}

/** Appends a position and a quaternion to `row`. */
export function readPose(input: RangeDecoder, track: Track, units: number, row: number[]): void {
  readGroup(input, track, 0, POSE_KINDS);
  advanceLinear(track.axes, 0, units, row);
  advanceRotation(track.axes, row);
}

/** Appends to `row` the point whose axes begin at `first`. */
export function readPoint(input: RangeDecoder, track: Track, first: number, unit: number, row: number[]): void {
  readGroup(input, track, first, POINT_KINDS);
  advanceLinear(track.axes, first, unit, row);
}
