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
  gravity: Vector;
  wind: Vector;
}

export interface Hello extends Fragment, Status {
  protocol: number;
  client: number;
  role: Role;
  world: string;
  rate: number;
  gravity: Vector;
  wind: Vector;
  data?: unknown;
  limits: { message_size: number; operations_per_second: number };
}

/** A frame's row: an id, then a body's pose or a soft body's points. */
export type Row = number[];

export interface Frame {
  tick: number;
  bodies: Row[];
  soft: Row[];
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
  error: { tick: number; soft: number; code: string; message: string };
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
    changed: Change & { tick: number; id: number };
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
  overloaded: boolean;
  data?: unknown;
}

export type TreeKind = "octree" | "medial" | "aabb" | "kdop" | "obb";

/** Rows of `[x, y, z, radius]`, or of a centre, full extents and a rotation. */
export interface TreeLevel {
  spheres?: number[][];
  boxes?: number[][];
}
