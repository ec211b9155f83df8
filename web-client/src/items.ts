// The client's copies of a world's bodies, joints and soft bodies.
import type { Row } from "./wire/messages.ts";
import type { Change } from "./wire/operations.ts";
import type { BodyDefinition, JointDefinition, Pose, Quaternion, SoftDefinition, Vector } from "./wire/scene.ts";

/** `position`, `rotation` and the velocities are the newest known. All the arrays change in place. */
export interface Body extends BodyDefinition {
  readonly id: number;
  readonly position: Vector;
  readonly rotation: Quaternion;
  /** The state to draw, as of the last `interpolate`. It has a `velocity` if the stream does. */
  readonly smooth: Pose & { velocity?: Vector };
}

export interface Joint extends JointDefinition {
  readonly id: number;
  readonly a: number;
  readonly b?: number;
}

/** The keys of a soft body that a server gives even at their defaults. */
type Always = "segments" | "strands" | "length" | "resolution" | "young";

/** Each type of soft body as a server describes it, less its state. */
type Described<Each> = Each extends unknown
  ? Omit<Each, "points" | "velocity" | "velocities"> & Required<Pick<Each, keyof Each & Always>>
  : never;

export type Soft = Described<SoftDefinition> & {
  readonly id: number;
  /** The newest known, as x, y, z, x, y, z… */
  readonly points: Float64Array;
  /** The state to draw, as of the last `interpolate`. */
  readonly smooth: { readonly points: Float64Array };
};

/** The length of a body's row when it has both velocities. */
const WITH_VELOCITIES = 14;

/** Above this cosine between two quaternions, slerp divides by almost nothing, and a linear blend is as good. */
const NEARLY_PARALLEL = 0.9999;

export function createBody(definition: BodyDefinition): Body {
  const { position = [0, 0, 0], rotation = [0, 0, 0, 1], velocity, angular_velocity, ...rest } = definition;
  const smooth: Pose = { position: [...position], rotation: [...rotation] };
  return { ...rest, id: definition.id ?? 0, position, rotation, smooth };
}

export function createSoft({ points: given = [], velocity, velocities, ...rest }: SoftDefinition): Soft {
  const points = Float64Array.from(given.flat());
  return { ...rest, id: rest.id ?? 0, points, smooth: { points: points.slice() } } as Soft;
}

/** A `null` takes a key away, and a pose is written over the old one. */
export function applyChanges(item: Body | Joint | Soft, changes: Change): void {
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) Reflect.deleteProperty(item, key);
    else if (key === "position" || key === "rotation") Object.assign((item as Body)[key], value);
    else Reflect.set(item, key, value);
  }
}

function copy(target: number[] | Float64Array, row: Row, first: number): void {
  for (let i = 0; i < target.length; i++) target[i] = row[first + i];
}

function mix(target: number[] | Float64Array, from: Row, to: Row, first: number, t: number): void {
  for (let i = 0; i < target.length; i++) target[i] = from[first + i] + (to[first + i] - from[first + i]) * t;
}

export function updateBody(body: Body, row: Row): void {
  copy(body.position, row, 1);
  copy(body.rotation, row, 4);
  if (row.length < WITH_VELOCITIES) return;
  body.velocity ??= [0, 0, 0];
  body.angular_velocity ??= [0, 0, 0];
  copy(body.velocity, row, 8);
  copy(body.angular_velocity, row, 11);
}

export function updateSoft({ points }: Soft, row: Row): void {
  copy(points, row, 1);
}

/** Sets the smooth state a fraction `t` of the way between two rows. The rotation is a slerp along the shorter arc. */
export function blendBody({ smooth }: Body, from: Row, to: Row, t: number): void {
  mix(smooth.position, from, to, 1, t);
  if (to.length >= WITH_VELOCITIES) {
    smooth.velocity ??= [0, 0, 0];
    mix(smooth.velocity, from.length >= WITH_VELOCITIES ? from : to, to, 8, t);
  }

  const cosine = from[4] * to[4] + from[5] * to[5] + from[6] * to[6] + from[7] * to[7];
  let fromWeight = 1 - t;
  let toWeight = t;
  if (Math.abs(cosine) < NEARLY_PARALLEL) {
    const angle = Math.acos(Math.abs(cosine));
    fromWeight = Math.sin(fromWeight * angle) / Math.sin(angle);
    toWeight = Math.sin(toWeight * angle) / Math.sin(angle);
  }
  if (cosine < 0) fromWeight = -fromWeight;
  for (let axis = 0; axis < 4; axis++) smooth.rotation[axis] = from[4 + axis] * fromWeight + to[4 + axis] * toWeight;
}

export function blendSoft({ smooth }: Soft, from: Row, to: Row, t: number): void {
  mix(smooth.points, from, to, 1, t);
}
