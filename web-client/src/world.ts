// A live world: its contents, its events and its operations. docs/client.md is the manual.
import { Connection, type ConnectionState, type ConnectOptions } from "./connection.ts";
import { Emitter } from "./emitter.ts";
import { Identity } from "./identity.ts";
import type { Body, Joint, Soft } from "./items.ts";
import { type Command, type Engine, loadEngine } from "./prediction/engine.ts";
import { type Correction, Predictor } from "./prediction/predictor.ts";
import { type Items, Replica } from "./replica.ts";
import { Server } from "./server.ts";
import type {
  Configured,
  Departure,
  Feeds,
  Hello,
  Message,
  PhysicsEvents,
  Player,
  PlayerMessage,
  Role,
  Status,
} from "./wire/messages.ts";
import type { Get, Method, OperationName } from "./wire/operations.ts";
import type { Mesh, Reference, Vector } from "./wire/scene.ts";

export interface WorldEvents extends PhysicsEvents, Feeds {
  /** The world started afresh. `removed` has told of all that it held, and `added` of all that it holds now. */
  hello: { tick: number };
  added: Items;
  removed: Items;
  changed: Body | Joint | Soft;
  joined: Player;
  /** A player went away, came back, or changed teams. */
  player: Player;
  left: Departure;
  message: PlayerMessage;
  frame: { tick: number; bytes: number };
  status: Status;
  configured: Configured;
  connection: ConnectionState;
  /** The server's word has moved a predicted body. */
  correction: Correction;
}

/** The server sends these only to a client that asks. */
const SUBSCRIBED: (keyof PhysicsEvents | keyof Feeds)[] = [
  ...(["contact", "separate", "enter", "exit", "break", "error"] as const),
  ...(["stats", "pointers", "contact_points"] as const),
];

/** A change of these keys moves nothing. */
const COSMETIC = ["name", "color", "data", "private_data", "visible_to", "access"];

/** Resolves once the world's contents have arrived, and from then on reconnects by itself. */
export async function connect(url: string | URL, world: string, options: ConnectOptions = {}): Promise<World> {
  const WebSocket = options.WebSocket ?? globalThis.WebSocket ?? (await webSocketOfNode());
  const server = new Server(url, options);
  const engine = options.predict ? await loadEngine(server) : undefined;
  const opening = new World(server, world, { ...options, WebSocket }, engine);
  return new Promise((resolve, reject) => {
    const stop = opening.on("connection", ({ state, error }) => {
      stop();
      if (state === "open") resolve(opening);
      else reject(error);
    });
  });
}

export interface JoinOptions extends ConnectOptions {
  /** Those who give the same word get the same room, and nobody else does. */
  party?: string;
}

/** Connects to a room of a game that has a free seat, or to the one in which this player has a seat already. */
export async function join(url: string | URL, game: string, options: JoinOptions = {}): Promise<World> {
  const server = new Server(url, options);
  const identity = new Identity(server, game, { resume: options.resume });
  try {
    const seat = await server.seat(game, { party: options.party, resume: identity.guestSecret });
    if (seat.resume) identity.keep(seat.resume);
    // A guest's secret also names the player, and unlike the seat's ticket it leads back to the game.
    const world = await connect(url, seat.world, { ...options, token: seat.resume ?? seat.ticket, resume: false });
    world.on("connection", ({ state }) => state === "closed" && identity.release());
    return world;
  } catch (error) {
    identity.release();
    throw error;
  }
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
  readonly #engine: Engine | undefined;
  #predictor: Predictor | undefined;
  #subscription = "";
  #seen: number | undefined;

  readonly spawn = this.#method("spawn");
  readonly remove = this.#method("remove");
  readonly set = this.#method("set");
  readonly batch = this.#method("batch");
  readonly impulse = this.#method("impulse");
  readonly explode = this.#method("explode");
  readonly jump = this.#method("jump");
  readonly grab: Method<"grab"> = (fields) => {
    const body = "body" in fields ? this.body(fields.body) : undefined;
    return this.#method(
      "grab",
      body && { op: "grab", body: body.id, point: fields.point ?? [...body.position] },
    )(fields);
  };
  readonly drag: Method<"drag"> = (fields) => this.#method("drag", { ...fields, op: "drag" })(fields);
  readonly release = this.#method("release", { op: "release" });
  readonly pointer = this.#method("pointer");
  readonly raycast = this.#method("raycast");
  readonly sweep = this.#method("sweep");
  readonly overlap = this.#method("overlap");
  readonly closest = this.#method("closest");
  readonly get = this.#method("get") as Get;
  /** It lasts across reconnections. */
  readonly view: Method<"view"> = (fields) => {
    this.#connection.view = fields ?? {};
    return this.#method("view")(fields);
  };
  readonly ping = this.#method("ping");
  /** Unless it is given, `seen` is the tick that `interpolate` last showed. */
  readonly input: Method<"input"> = (fields = {}) => {
    const command = fields.player === undefined ? { ...fields, op: "input" as const } : undefined;
    return this.#method("input", command)(this.#seen === undefined ? fields : { seen: this.#seen, ...fields });
  };
  readonly send = this.#method("send");
  readonly join = this.#method("join");
  readonly leave = this.#method("leave");
  readonly kick = this.#method("kick");
  readonly configure = this.#method("configure");
  readonly step = this.#method("step");
  readonly reset = this.#method("reset");
  readonly rewind = this.#method("rewind");
  readonly setRules = this.#method("set_rules");
  readonly setState = this.#method("set_state");
  readonly getState = this.#method("get_state");

  constructor(server: Server, name: string, options: ConnectOptions, engine?: Engine) {
    this.#engine = engine;
    this.server = server;
    this.name = name;
    this.#connection = new Connection(server, name, options, {
      message: (message, bytes) => this.#receive(message, bytes),
      state: (state) => {
        if (state.state === "open") this.#subscribe();
        else this.#subscription = "";
        if (state.state !== "open") this.#predictor?.stop();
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

  /** Simulated seconds a second. */
  get speed(): number {
    return this.#replica.settings.speed;
  }

  /** In simulated seconds, at `tick`. */
  get time(): number {
    return this.#replica.settings.time_offset + this.tick / this.rate;
  }

  get gravity(): Vector {
    return this.#replica.settings.gravity;
  }

  get wind(): Vector {
    return this.#replica.settings.wind;
  }

  /** The `owner` of what this client spawns. It lasts for as long as its player stays in the world. */
  get client(): number {
    return this.#replica.settings.client;
  }

  get role(): Role {
    return this.#replica.settings.role;
  }

  /** This client's name as a player; undefined for the role `view`. */
  get player(): string | undefined {
    return this.#replica.settings.player ?? undefined;
  }

  get team(): string | undefined {
    return this.players.get(this.player ?? "")?.team ?? this.#replica.settings.team ?? undefined;
  }

  /** The secret by which a later connection is this player again. */
  get resume(): string | undefined {
    return this.#replica.settings.resume ?? undefined;
  }

  /** Who is in the world, by name. */
  get players(): ReadonlyMap<string, Player> {
    return this.#replica.players;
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
    const shown = this.#replica.interpolate(time);
    this.#seen = shown.tick;
    return this.#predictor ? { ...shown, bodies: this.#predictor.show(time, shown.bodies) } : shown;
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

  /** `command` is what a predictor is to foresee of it. */
  #method<Name extends OperationName>(op: Name, command?: Command): Method<Name> {
    return ((fields?: object) =>
      command && this.#predictor
        ? this.#predictor.send({ ...fields, op }, command)
        : this.#connection.ask({ ...fields, op })) as Method<Name>;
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
      case "added": {
        const items = this.#replica.add(message.tick, message);
        this.#predictor?.revise(message.tick, []);
        this.#events.emit("added", items);
        break;
      }
      case "removed":
        this.#predictor?.revise(message.tick, message.ids);
        this.#events.emit("removed", this.#replica.remove(message.tick, message.ids));
        break;
      case "changed":
        this.#change(message);
        break;
      case "joined":
      case "player": {
        const { type, tick, ...player } = message;
        this.#replica.players.set(player.player, player);
        this.#events.emit(type, player);
        break;
      }
      case "left":
        this.#replica.players.delete(message.player);
        this.#events.emit("left", message);
        break;
      case "message":
        this.#events.emit("message", message);
        break;
      case "teleported":
        this.#replica.teleport(message.ids);
        this.#predictor?.teleport(message.ids);
        break;
      case "frame":
        this.#replica.receive(message, performance.now());
        this.#predictor?.reconcile(message);
        this.#events.emit("frame", { tick: message.tick, bytes });
        break;
      case "status":
        if (this.#replica.paused !== message.paused) this.#predictor?.restart(message.tick);
        this.#replica.paused = message.paused;
        this.#events.emit("status", message);
        break;
      case "configured":
        this.#replica.configure(message);
        this.#predictor?.restart(message.tick);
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
    this.#seen = undefined;
    this.#predictor?.stop();
    this.#predictor =
      this.#engine &&
      new Predictor(this.#engine, this.#replica, {
        ask: (operation) => this.#connection.ask(operation),
        corrected: (correction) => this.#events.emit("correction", correction),
      });
    if (before) this.#events.emit("removed", before);
    this.#events.emit("added", this.#replica.everything());
    this.#events.emit("hello", { tick: hello.tick });
  }

  #change({ type, tick, id, meshes, joint_type, ...changes }: Message & { type: "changed" }): void {
    const item = this.bodies.get(id) ?? this.joints.get(id) ?? this.soft.get(id);
    if (!item) return;
    this.#replica.change(item, joint_type ? { ...changes, type: joint_type } : changes, meshes);
    if (Object.keys(changes).some((key) => !COSMETIC.includes(key))) this.#predictor?.revise(tick, [id]);
    this.#events.emit("changed", item);
  }
}
