// What a client may ask of a world, and what it gets back. docs/operations.md describes each.
import type {
  BodyDefinition,
  Fragment,
  JointDefinition,
  Label,
  Mesh,
  MeshUpload,
  Pose,
  Reference,
  RulesSource,
  RulesState,
  Settings,
  Shape,
  SoftDefinition,
  Vector,
} from "./scene.ts";

type Nothing = Record<never, never>;

/** `null` puts a key back to its default, and a map may leave out what is to stay. */
type Patch<Keys> = {
  [Key in keyof Keys]?: Keys[Key] extends unknown[] | undefined ? Keys[Key] | null : Partial<Keys[Key]> | null;
};

type Unchangeable = "id" | "owner" | "spawned" | "orphaned" | "by_player" | "repeat";

/** These are replaced whole, and but for the data cannot be taken away. */
type WholeOfBody =
  "private_data" | "shape" | "position" | "rotation" | "velocity" | "angular_velocity" | "walk" | "force" | "torque";
type WholeOfLabel = "color" | "data";

type LabelChange = Pick<Label, WholeOfLabel> & Patch<Omit<Label, Unchangeable | WholeOfLabel>>;

type BodyChange = Partial<Pick<BodyDefinition, WholeOfBody>> &
  Patch<Omit<BodyDefinition, keyof Label | Unchangeable | WholeOfBody>>;

export type JointChange = Patch<Omit<JointDefinition, keyof Label>>;

export type Change = LabelChange & BodyChange & JointChange;

type Subject = { body: Reference } | { joint: Reference } | { soft: Reference };

export interface Filter {
  mask?: number;
  ignore?: Reference[];
  /** As the world stood then, up to a second back. It may have a fraction. */
  tick?: number;
  rigid_only?: boolean;
}

/** Where a query met a body. */
export interface Place {
  /** The id of a body, or with `soft` of a soft body. */
  body: number;
  point: Vector;
  normal: Vector;
  /** An index into the `parts` of the body's compound. */
  part?: number;
  /** An index into the triangles of the shape or part, as the server sends them. */
  triangle?: number;
  soft?: true;
  /** The soft body's nearest point. */
  vertex?: number;
}

type Hit<Where> = ({ hit: true } & Place & Where) | { hit: false };

/** `hits` comes with `all`. */
type Hits<Where> = Hit<Where> & { hits?: (Place & Where)[] };

/** What a player asks of the bodies that they control. A key that is left out is zero. */
export interface Input {
  /** Along the world's x and z, cut to length 1. */
  move?: [x: number, z: number];
  jump?: boolean;
  throttle?: number;
  steer?: number;
  brake?: number;
  /** For the rules. */
  data?: unknown;
  /** The first frame that is to show it. */
  tick?: number;
  /** The tick, with its fraction, that the player was seeing. */
  seen?: number;
}

/** The part of a world to get. With no keys it is all, and with only a radius it follows the player's own body. */
export interface View {
  radius?: number;
  follow?: Reference;
  position?: Vector;
}

/** For an admin: the player in whose name it is done. */
type OnBehalf = { player?: string };

type Defaults = { defaults?: boolean };
/** What the joint put on body a over the last tick, and its angle, travel or length with the rate of that. */
export interface JointState extends JointDefinition {
  force: Vector;
  torque: Vector;
  position: number;
  speed: number;
}

type Lists = { contacts?: boolean; joints?: boolean };

/** One region where something touches a body, or something that is in a sensor. `force` is on the body, in newtons. */
export type Contact =
  | { body: number; sensor?: undefined; point: Vector; normal: Vector; depth: number; force: Vector }
  | { body: number; sensor: true };

/** Each operation's fields and results. */
interface Operations {
  spawn: [Fragment<Mesh | MeshUpload>, { ids: number[] }];
  remove: [Subject, Nothing];
  set: [
    LabelChange &
      (
        | ({ body: Reference; connected?: boolean } & BodyChange)
        | ({ joint: Reference } & JointChange)
        | { soft: Reference }
      ),
    Nothing,
  ];
  batch: [{ ops: Operation[] }, { replies: Record<string, unknown>[] }];
  impulse: [{ body: Reference; impulse?: Vector; point?: Vector; angular?: Vector }, Nothing];
  explode: [{ position: Vector; radius: number; impulse: number }, Nothing];
  jump: [{ body: Reference; speed: number }, Nothing];
  grab: [({ body: Reference } | { soft: Reference }) & { point?: Vector }, Nothing];
  drag: [{ target: Vector }, Nothing];
  release: [Nothing, Nothing];
  pointer: [{ position?: Vector }, Nothing];
  raycast: [
    Filter & { origin: Vector; direction: Vector; max_distance?: number; all?: boolean },
    Hits<{ distance: number }>,
  ];
  sweep: [Filter & { shape: Shape; from: Partial<Pose>; to: Partial<Pose>; all?: boolean }, Hits<{ time: number }>];
  overlap: [Filter & Partial<Pose> & { shape: Shape }, { ids: number[]; soft?: number[] }];
  closest: [Filter & { position: Vector; max_distance?: number }, Hit<{ distance: number }>];
  get: [Subject & Defaults & Lists, Nothing];
  view: [View, Nothing];
  ping: [Nothing, Nothing];
  input: [Input & OnBehalf, { applies: number; early: number }];
  send: [{ data: unknown; to?: string; team?: string } & OnBehalf, Nothing];
  join: [{ player: string; team?: string }, Nothing];
  leave: [OnBehalf, Nothing];
  kick: [{ player: string; reason?: string; seconds?: number }, Nothing];
  set_rules: [{ rules: RulesSource }, Nothing];
  set_state: [{ state?: RulesState; runtime?: RulesState }, Nothing];
  get_state: [Nothing, { state: RulesState }];
  configure: [Patch<Omit<Settings, "data">> & { data?: unknown; paused?: boolean; speed?: number }, Nothing];
  step: [{ ticks?: number }, Nothing];
  reset: [Nothing, Nothing];
  rewind: [{ tick: number; scrub?: boolean; with_edits?: boolean }, Nothing];
}

export interface WheelState {
  /** The id of what it stands on. */
  ground?: number;
  compression: number;
  steer: number;
  angle: number;
  spin: number;
  load: number;
  slip: number;
}

/** A body as it stands. Keys at their defaults may be left out. */
export interface BodyState extends BodyDefinition {
  asleep?: boolean;
  grounded?: boolean;
  wheels?: WheelState[];
  contacts?: Contact[];
  /** The ids of the joints on it, and in `soft` those of the soft bodies that are pinned to it or grow on it. */
  joints?: number[];
  soft?: number[];
}

/** `get`, whose reply has the key that was asked with. */
export interface Get {
  (fields: { body: Reference } & Defaults & Lists): Promise<{ tick: number; body: BodyState }>;
  (fields: { joint: Reference } & Defaults): Promise<{ tick: number; joint: JointState }>;
  (fields: { soft: Reference } & Defaults): Promise<{ tick: number; soft: SoftDefinition }>;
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
