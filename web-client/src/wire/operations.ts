// What a client may ask of a world, and what it gets back. docs/operations.md describes each.
import type {
  BodyDefinition,
  Fragment,
  JointDefinition,
  Motor,
  Pose,
  Range,
  Reference,
  Shape,
  SoftDefinition,
  Vector,
} from "./scene.ts";

type Nothing = Record<never, never>;

export type BodyChange = Partial<
  Pick<
    BodyDefinition,
    "position" | "rotation" | "velocity" | "angular_velocity" | "walk" | "force" | "torque" | "color" | "data"
  >
>;

export interface Filter {
  mask?: number;
  ignore?: Reference[];
}

type Hit<Where> = ({ hit: true; body: number; point: Vector; normal: Vector } & Where) | { hit: false };

/** Each operation's fields and results. */
interface Operations {
  spawn: [Fragment, { ids: number[] }];
  remove: [{ body: Reference } | { joint: Reference } | { soft: Reference }, Nothing];
  set: [({ body: Reference } & BodyChange) | { joint: Reference; motor?: Motor; limits?: Range }, Nothing];
  batch: [{ ops: Operation[] }, { replies: Record<string, unknown>[] }];
  impulse: [{ body: Reference; impulse: Vector; point?: Vector }, Nothing];
  grab: [({ body: Reference } | { soft: Reference }) & { point: Vector }, Nothing];
  drag: [{ target: Vector }, Nothing];
  release: [Nothing, Nothing];
  pointer: [{ position?: Vector }, Nothing];
  raycast: [Filter & { origin: Vector; direction: Vector; max_distance?: number }, Hit<{ distance: number }>];
  sweep: [Filter & { shape: Shape; from: Partial<Pose>; to: Partial<Pose> }, Hit<{ time: number }>];
  overlap: [Filter & Partial<Pose> & { shape: Shape }, { ids: number[] }];
  get: [
    { body: Reference } | { joint: Reference } | { soft: Reference },
    { body?: BodyState; joint?: JointDefinition; soft?: SoftDefinition },
  ];
  ping: [Nothing, Nothing];
  configure: [{ gravity?: Vector; wind?: Vector; paused?: boolean }, Nothing];
  step: [{ ticks?: number }, Nothing];
  reset: [Nothing, Nothing];
  rewind: [{ tick: number; scrub?: boolean }, Nothing];
}

/** A body as it stands. Keys at their defaults may be left out. */
export interface BodyState extends BodyDefinition {
  asleep?: boolean;
  grounded?: boolean;
}

export type OperationName = keyof Operations;
export type Fields<Name extends OperationName> = Operations[Name][0];
export type Reply<Name extends OperationName> = { tick: number } & Operations[Name][1];
export type Operation = { [Name in OperationName]: { op: Name } & Fields<Name> }[OperationName];

/** An operation as a method, whose argument may be left out if it has no required field. */
export type Method<Name extends OperationName> =
  Nothing extends Fields<Name>
    ? (fields?: Fields<Name>) => Promise<Reply<Name>>
    : (fields: Fields<Name>) => Promise<Reply<Name>>;
