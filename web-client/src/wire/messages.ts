// What a server sends. docs/protocol.md describes each.
import type { Change } from "./operations.ts";
import type { Fragment, Vector } from "./scene.ts";

export type Role = "view" | "play" | "admin";

export interface Status {
  tick: number;
  paused: boolean;
  overloaded: boolean;
}

export interface Configured {
  tick: number;
  rate: number;
  speed: number;
  /** The time is this plus tick / rate. */
  time_offset: number;
  substeps: number;
  bounce_threshold: number;
  sleep: boolean;
  gravity: Vector;
  wind: Vector;
  data?: unknown;
}

/** Somebody who is in the world. */
export interface Player {
  /** Their name. */
  player: string;
  team?: string;
  /** The `owner` of what they spawn. */
  client: number;
  /** They have no connection, and keep their seat for the scene's `linger`. */
  away?: boolean;
  bot?: boolean;
}

export interface Departure extends Player {
  tick: number;
  kicked?: boolean;
  reason?: string;
}

/** What a `send` delivers. One with no `from` is from an admin or the rules. */
export interface PlayerMessage {
  tick: number;
  from?: string;
  to?: string;
  team?: string;
  data: unknown;
}

/** Lets its bearer play in one world as one player. */
export interface Ticket {
  ticket: string;
  world: string;
  player: string;
  /** A guest's secret. */
  resume?: string;
}

export interface Hello extends Fragment, Status, Configured {
  protocol: number;
  /** In a cluster it rises whenever another server takes the world over. */
  epoch: number;
  client: number;
  role: Role;
  player: string | null;
  team: string | null;
  resume: string | null;
  players: Player[];
  world: string;
  limits: { message_size: number; operations_per_second: number };
}

/** A frame's row: an id, then a body's pose or a soft body's points. */
export type Row = number[];

export interface Frame {
  tick: number;
  bodies: Row[];
  soft: Row[];
  /** Far things that moved are left for a later frame. */
  partial?: boolean;
}

interface Pair {
  tick: number;
  a: number;
  b: number;
}

/** What happens in a step, by its `type`. */
export interface PhysicsEvents {
  contact: Pair & { point: Vector; normal: Vector; relative_velocity: Vector; impulse: number };
  separate: Pair;
  enter: Pair;
  exit: Pair;
  break: { tick: number; body?: number; joint?: number; ids: number[] };
  /** Of a soft body that became unstable; or, for an admin, of a `hook` of the rules. */
  error: { tick: number; soft?: number; hook?: string; code: string; message: string };
}

export interface Pointer {
  client: number;
  position: Vector;
  holding?: number;
}

/** The messages that come again and again to a client that subscribes, each replacing the one before. */
export interface Feeds {
  stats: Status & { step_ms: number; energy: number; awake: number; viewers: number; rewind: [number, number] };
  pointers: { pointers: Pointer[] };
  contact_points: { tick: number; points: [...point: Vector, ...normal: Vector][] };
}

export interface ErrorReply {
  code: string;
  message: string;
  path?: string;
}

type Tagged<Table> = { [Type in keyof Table]: { type: Type } & Table[Type] }[keyof Table];

/** Every message but the replies, with frames already unpacked. */
export type Message = Tagged<
  Feeds & {
    hello: Hello;
    added: Fragment & { tick: number };
    removed: { tick: number; ids: number[] };
    changed: Omit<Change, "type"> &
      Pick<Fragment, "meshes"> & { tick: number; id: number; joint_type?: Change["type"] };
    teleported: { tick: number; ids: number[] };
    joined: Player & { tick: number };
    player: Player & { tick: number };
    left: Departure;
    message: PlayerMessage;
    frame: Frame;
    status: Status;
    configured: Configured;
    events: { events: Tagged<PhysicsEvents>[] };
  }
>;

export interface WorldSummary {
  name: string;
  tick: number;
  bodies: number;
  viewers: number;
  players: number;
  seats?: number;
  /** It is a game, whose rooms `join` gives seats in. */
  rooms?: boolean;
  overloaded: boolean;
  data?: unknown;
}

export type TreeKind = "octree" | "medial" | "aabb" | "kdop" | "obb";

/** Rows of `[x, y, z, radius]`, or of a centre, full extents and a rotation. */
export interface TreeLevel {
  spheres?: number[][];
  boxes?: number[][];
}
