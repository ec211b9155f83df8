// A live world: its contents, its events and its operations. docs/client.md is the manual.
import { Connection, type ConnectionState, type ConnectOptions } from "./connection.ts";
import { Emitter } from "./emitter.ts";
import type { Body, Joint, Soft } from "./items.ts";
import { type Items, Replica } from "./replica.ts";
import { Server } from "./server.ts";
import type { Configured, Feeds, Hello, Message, PhysicsEvents, Role, Status } from "./wire/messages.ts";
import type { Get, Method, OperationName } from "./wire/operations.ts";
import type { Mesh, Reference, Vector } from "./wire/scene.ts";

export interface WorldEvents extends PhysicsEvents, Feeds {
  /** The world started afresh. `removed` has told of all that it held, and `added` of all that it holds now. */
  hello: { tick: number };
  added: Items;
  removed: Items;
  changed: Body | Joint | Soft;
  frame: { tick: number; bytes: number };
  status: Status;
  configured: Configured;
  connection: ConnectionState;
}

/** The server sends these only to a client that asks. */
const SUBSCRIBED: (keyof PhysicsEvents | keyof Feeds)[] = [
  ...(["contact", "separate", "enter", "exit", "break", "error"] as const),
  ...(["stats", "pointers", "contact_points"] as const),
];

/** Resolves once the world's contents have arrived, and from then on reconnects by itself. */
export async function connect(url: string | URL, world: string, options: ConnectOptions = {}): Promise<World> {
  const WebSocket = options.WebSocket ?? globalThis.WebSocket ?? (await webSocketOfNode());
  const opening = new World(new Server(url, options), world, { ...options, WebSocket });
  return new Promise((resolve, reject) => {
    const stop = opening.on("connection", ({ state, error }) => {
      stop();
      if (state === "open") resolve(opening);
      else reject(error);
    });
  });
}

async function webSocketOfNode(): Promise<ConnectOptions["WebSocket"]> {
  try {
    return (await import("ws")).WebSocket;
  } catch (cause) {
    throw new Error("this runtime has no WebSocket: run `npm install ws`, or use Node 22 or later", { cause });
  }
}

export class World {
  readonly server: Server;
  readonly name: string;
  readonly #events = new Emitter<WorldEvents>();
  readonly #connection: Connection;
  #replica!: Replica; // `connect` hands the world out only after the first `hello`.
  #subscription = "";

  readonly spawn = this.#method("spawn");
  readonly remove = this.#method("remove");
  readonly set = this.#method("set");
  readonly batch = this.#method("batch");
  readonly impulse = this.#method("impulse");
  readonly grab = this.#method("grab");
  readonly drag = this.#method("drag");
  readonly release = this.#method("release");
  readonly pointer = this.#method("pointer");
  readonly raycast = this.#method("raycast");
  readonly sweep = this.#method("sweep");
  readonly overlap = this.#method("overlap");
  readonly get = this.#method("get") as Get;
  readonly ping = this.#method("ping");
  readonly configure = this.#method("configure");
  readonly step = this.#method("step");
  readonly reset = this.#method("reset");
  readonly rewind = this.#method("rewind");

  constructor(server: Server, name: string, options: ConnectOptions) {
    this.server = server;
    this.name = name;
    this.#connection = new Connection(server, name, options, {
      message: (message, bytes) => this.#receive(message, bytes),
      state: (state) => {
        if (state.state === "open") this.#subscribe();
        else this.#subscription = "";
        this.#events.emit("connection", state);
      },
    });
  }

  get bodies(): ReadonlyMap<number, Body> {
    return this.#replica.bodies;
  }

  get joints(): ReadonlyMap<number, Joint> {
    return this.#replica.joints;
  }

  get soft(): ReadonlyMap<number, Soft> {
    return this.#replica.soft;
  }

  get meshes(): ReadonlyMap<string, Mesh> {
    return this.#replica.meshes;
  }

  /** The newest that the server has told of. */
  get tick(): number {
    return this.#replica.tick;
  }

  get paused(): boolean {
    return this.#replica.paused;
  }

  get rate(): number {
    return this.#replica.settings.rate;
  }

  get gravity(): Vector {
    return this.#replica.settings.gravity;
  }

  get wind(): Vector {
    return this.#replica.settings.wind;
  }

  /** This connection's id, which is the `owner` of what it spawns. Reconnecting changes it. */
  get client(): number {
    return this.#replica.settings.client;
  }

  get role(): Role {
    return this.#replica.settings.role;
  }

  /** The scene's own `data`. */
  get data(): unknown {
    return this.#replica.settings.data;
  }

  body(reference: Reference): Body | undefined {
    return this.bodies.get(typeof reference === "number" ? reference : (this.#replica.ids.get(reference) ?? 0));
  }

  /** Call it before drawing. It brings every `smooth` up to date, and returns the tick shown and what has moved. */
  interpolate(time: number = performance.now()): { tick: number; bodies: Body[]; soft: Soft[] } {
    return this.#replica.interpolate(time);
  }

  /** Returns the function that stops listening. */
  on<Type extends keyof WorldEvents>(type: Type, listener: (event: WorldEvents[Type]) => void): () => void {
    this.#events.add(type, listener);
    this.#subscribe();
    return () => {
      this.#events.delete(type, listener);
      this.#subscribe();
    };
  }

  close(): void {
    this.#connection.close();
  }

  #method<Name extends OperationName>(op: Name): Method<Name> {
    return ((fields?: object) => this.#connection.ask({ ...fields, op })) as Method<Name>;
  }

  #subscribe(): void {
    const events = SUBSCRIBED.filter((type) => this.#events.has(type));
    if (events.join() === this.#subscription) return;
    this.#subscription = events.join();
    this.#connection.ask({ op: "subscribe", events }).catch(({ code }) => {
      this.#subscription = "unknown";
      if (code !== "disconnected") setTimeout(() => this.#subscribe(), 1000);
    });
  }

  #receive(message: Message, bytes: number): void {
    switch (message.type) {
      case "hello":
        this.#restart(message);
        break;
      case "added":
        this.#events.emit("added", this.#replica.add(message.tick, message));
        break;
      case "removed":
        this.#events.emit("removed", this.#replica.remove(message.tick, message.ids));
        break;
      case "changed":
        this.#change(message);
        break;
      case "frame":
        this.#replica.receive(message, performance.now());
        this.#events.emit("frame", { tick: message.tick, bytes });
        break;
      case "status":
        this.#replica.paused = message.paused;
        this.#events.emit("status", message);
        break;
      case "configured":
        Object.assign(this.#replica.settings, { gravity: message.gravity, wind: message.wind });
        this.#events.emit("configured", message);
        break;
      case "events":
        for (const event of message.events) this.#events.emit(event.type, event);
        break;
      case "stats":
      case "pointers":
      case "contact_points":
        this.#events.emit(message.type, message);
    }
  }

  #restart(hello: Hello): void {
    const before = this.#replica?.everything();
    this.#replica = new Replica(hello);
    if (before) this.#events.emit("removed", before);
    this.#events.emit("added", this.#replica.everything());
    this.#events.emit("hello", { tick: hello.tick });
  }

  #change({ type, tick, id, ...changes }: Message & { type: "changed" }): void {
    const item = this.bodies.get(id) ?? this.joints.get(id) ?? this.soft.get(id);
    if (!item) return;
    this.#replica.change(item, changes);
    this.#events.emit("changed", item);
  }
}
