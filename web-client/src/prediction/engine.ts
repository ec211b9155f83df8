// Carom's core as WebAssembly. prediction/engine.c is the other side.
import { request, Server } from "../server.ts";
import type { Configured, Row } from "../wire/messages.ts";
import type { Input } from "../wire/operations.ts";
import type { Fragment, Mesh, Vector } from "../wire/scene.ts";

/** The world at a tick that the server has reached, and the one that runs ahead of it. */
export const CONFIRMED = 0;
export const AHEAD = 1;
export type Timeline = typeof CONFIRMED | typeof AHEAD;

/** What a player does that the page can foresee. */
export type Command =
  | ({ op: "input" } & Input)
  | { op: "grab"; body: number; point: Vector }
  | { op: "drag"; target: Vector }
  | { op: "release" };

/** The parts of a body's state, as the core's CAROM_SET_ flags. */
export const FIELD = { position: 1, rotation: 2, velocity: 4, angularVelocity: 8, walk: 16 } as const;

/** An id, a pose and both velocities. */
const ROW_LENGTH = 14;

type Call = (...numbers: number[]) => number;
type Name = "_initialize" | "reserve" | "message" | "start" | "add" | "remove" | "read" | "correct";
type Exports = { memory: WebAssembly.Memory } & Record<Name | Command["op"] | "step" | "rollBack", Call>;

export async function loadEngine(server: Server): Promise<Engine> {
  const module = await WebAssembly.compile(await (await request(new Server(server.url), "carom.wasm")).arrayBuffer());
  // The C library asks for a clock, random numbers and a console. No result depends on any of them.
  const system = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => 0]));
  const { exports } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: system });
  return new Engine(exports as Exports);
}

export class Engine {
  readonly #core: Exports;
  /** It keeps every mesh, under a name of its own, as the server may give an old name to new content. */
  readonly #meshNames = new WeakMap<Mesh, string>();
  #meshCount = 0;

  constructor(core: Exports) {
    this.#core = core;
    core._initialize();
  }

  /** Empties both worlds, and sets their clocks to the tick. */
  start(tick: number, { rate, time_offset, substeps, bounce_threshold, sleep, gravity }: Configured): void {
    this.#core.start(tick, rate, time_offset, substeps, bounce_threshold, Number(sleep), ...gravity);
  }

  /** Edits are to the confirmed world. This one returns why not, if it cannot. */
  add(fragment: Fragment): string | undefined {
    const json = new TextEncoder().encode(JSON.stringify(fragment));
    const address = this.#core.reserve(json.length);
    new Uint8Array(this.#core.memory.buffer, address).set(json);
    if (this.#core.add()) return undefined;
    const message = new Uint8Array(this.#core.memory.buffer, this.#core.message());
    return new TextDecoder().decode(message.subarray(0, message.indexOf(0)));
  }

  hasMesh(mesh: Mesh): boolean {
    return this.#meshNames.has(mesh);
  }

  nameMesh(mesh: Mesh): string {
    const name = this.#meshNames.get(mesh) ?? `m${++this.#meshCount}`;
    this.#meshNames.set(mesh, name);
    return name;
  }

  remove(id: number): void {
    this.#core.remove(id);
  }

  correct(row: Row, fields: number): void {
    this.#rows(1).set(row);
    this.#core.correct(fields);
  }

  /** Leaves out the bodies that the world does not have. */
  read(timeline: Timeline, ids: number[]): Map<number, Float64Array> {
    const rows = this.#rows(ids.length);
    for (const [index, id] of ids.entries()) rows[index * ROW_LENGTH] = id;
    this.#core.read(timeline);
    const copy = rows.slice();
    const found = new Map<number, Float64Array>();
    for (let at = 0; at < copy.length; at += ROW_LENGTH) {
      if (copy[at]) found.set(copy[at], copy.subarray(at, at + ROW_LENGTH));
    }
    return found;
  }

  drive(timeline: Timeline, id: number, { move = [0, 0], jump, throttle = 0, steer = 0, brake = 0 }: Input): void {
    this.#core.input(timeline, id, ...move, Number(jump ?? false), throttle, steer, brake);
  }

  handle(timeline: Timeline, command: Exclude<Command, { op: "input" }>): void {
    if (command.op === "grab") this.#core.grab(timeline, command.body, ...command.point);
    else if (command.op === "drag") this.#core.drag(timeline, ...command.target);
    else this.#core.release(timeline);
  }

  step(timeline: Timeline): void {
    this.#core.step(timeline);
  }

  rollBack(): void {
    this.#core.rollBack();
  }

  #rows(count: number): Float64Array {
    const address = this.#core.reserve(count * ROW_LENGTH * Float64Array.BYTES_PER_ELEMENT);
    return new Float64Array(this.#core.memory.buffer, address, count * ROW_LENGTH);
  }
}
