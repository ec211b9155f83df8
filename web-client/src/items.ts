// The client's copies of a world's bodies, joints and soft bodies.
import type { Row } from "./wire/messages.ts";
import type { BodyDefinition, JointDefinition, Pose, SoftDefinition } from "./wire/scene.ts";

/** `position` and `rotation` are the newest known. All the arrays change in place. */
export type Body = BodyDefinition &
  Pose & {
    readonly id: number;
    /** The pose to draw, as of the last `interpolate`. */
    readonly smooth: Pose;
  };

export type Joint = JointDefinition & { readonly id: number; readonly a: number; readonly b?: number };

export type Soft = SoftDefinition & {
  readonly id: number;
  /** The newest known points, as x, y, z, x, y, z… */
  readonly positions: Float64Array;
  /** The points to draw, as of the last `interpolate`. */
  readonly smooth: Float64Array;
};

export function createBody(definition: BodyDefinition): Body {
  const { position = [0, 0, 0], rotation = [0, 0, 0, 1], velocity, angular_velocity, ...rest } = definition;
  const smooth: Pose = { position: [...position], rotation: [...rotation] };
  return { ...rest, id: definition.id ?? 0, position, rotation, smooth };
}

export function createSoft(definition: SoftDefinition): Soft {
  const positions = Float64Array.from(definition.points?.flat() ?? []);
  return { ...definition, id: definition.id ?? 0, positions, smooth: positions.slice() };
}

export function updateBody(body: Body, row: Row): void {
  for (let axis = 0; axis < 3; axis++) body.position[axis] = row[1 + axis];
  for (let axis = 0; axis < 4; axis++) body.rotation[axis] = row[4 + axis];
  if (row.length < 14) return;
  body.velocity = [row[8], row[9], row[10]];
  body.angular_velocity = [row[11], row[12], row[13]];
}

export function updateSoft({ positions }: Soft, row: Row): void {
  for (let i = 0; i < positions.length; i++) positions[i] = row[1 + i];
}

/** Sets the smooth pose a share `t` of the way between two rows, turning the shorter way at a steady rate. */
export function blendBody({ smooth }: Body, from: Row, to: Row, t: number): void {
  for (let axis = 0; axis < 3; axis++) smooth.position[axis] = from[1 + axis] + (to[1 + axis] - from[1 + axis]) * t;

  const cosine = from[4] * to[4] + from[5] * to[5] + from[6] * to[6] + from[7] * to[7];
  let fromWeight = 1 - t;
  let toWeight = t;
  if (Math.abs(cosine) < 0.9999) {
    const angle = Math.acos(Math.abs(cosine));
    fromWeight = Math.sin(fromWeight * angle) / Math.sin(angle);
    toWeight = Math.sin(toWeight * angle) / Math.sin(angle);
  }
  if (cosine < 0) fromWeight = -fromWeight;
  for (let axis = 0; axis < 4; axis++) smooth.rotation[axis] = from[4 + axis] * fromWeight + to[4 + axis] * toWeight;
}

export function blendSoft({ smooth }: Soft, from: Row, to: Row, t: number): void {
  for (let i = 0; i < smooth.length; i++) smooth[i] = from[1 + i] + (to[1 + i] - from[1 + i]) * t;
}
