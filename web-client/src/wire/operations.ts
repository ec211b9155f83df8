// What a client may ask of a world, and what it gets back. docs/operations.md describes each.
import type {
  BodyDefinition,
  Fragment,
  JointDefinition,
  Label,
  Mesh,
  MeshUpload,
  Motor,
  Pose,
  Range,
  Reference,
  Shape,
  SoftDefinition,
  Vector,
} from "./scene.ts";

type Nothing = Record<never, never>;

type BodyChange = Pick<
  BodyDefinition,
  "position" | "rotation" | "velocity" | "angular_velocity" | "walk" | "force" | "torque"
>;

/** `null` takes a motor or limits away. */
export interface JointChange {
  motor?: Motor | null;
  limits?: Range | null;
}

type LabelChange = Pick<Label, "color" | "data">;

export type Change = LabelChange & BodyChange & JointChange;

type Subject = { body: Reference } | { joint: Reference } | { soft: Reference };

export interface Filter {
  mask?: number;
  ignore?: Reference[];
}

type Hit<Where> = ({ hit: true; body: number; point: Vector; normal: Vector } & Where) | { hit: false };

/** Each operation's fields and results. */
interface Operations {
  spawn: [Fragment<Mesh | MeshUpload>, { ids: number[] }];
  remove: [Subject, Nothing];
  set: [
    LabelChange & (({ body: Reference } & BodyChange) | ({ joint: Reference } & JointChange) | { soft: Reference }),
    Nothing,
  ];
  batch: [{ ops: Operation[] }, { replies: Record<string, unknown>[] }];
  impulse: [{ body: Reference; impulse: Vector; point?: Vector }, Nothing];
  grab: [({ body: Reference } | { soft: Reference }) & { point?: Vector }, Nothing];
  drag: [{ target: Vector }, Nothing];
  release: [Nothing, Nothing];
  pointer: [{ position?: Vector }, Nothing];
  raycast: [Filter & { origin: Vector; direction: Vector; max_distance?: number }, Hit<{ distance: number }>];
  sweep: [Filter & { shape: Shape; from: Partial<Pose>; to: Partial<Pose> }, Hit<{ time: number }>];
  overlap: [Filter & Partial<Pose> & { shape: Shape }, { ids: number[] }];
  get: [Subject, Nothing];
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

/** `get`, whose reply has the key that was asked with. */
export interface Get {
  (fields: { body: Reference }): Promise<{ tick: number; body: BodyState }>;
  (fields: { joint: Reference }): Promise<{ tick: number; joint: JointDefinition }>;
  (fields: { soft: Reference }): Promise<{ tick: number; soft: SoftDefinition }>;
}

export type OperationName = keyof Operations;
type Fields<Name extends OperationName> = Operations[Name][0];
type Reply<Name extends OperationName> = { tick: number } & Operations[Name][1];
export type Operation = { [Name in OperationName]: { op: Name } & Fields<Name> }[OperationName];

/** An operation as a method, whose argument may be left out if it has no required field. */
export type Method<Name extends OperationName> =
  Nothing extends Fields<Name>
    ? (fields?: Fields<Name>) => Promise<Reply<Name>>
    : (fields: Fields<Name>) => Promise<Reply<Name>>;
