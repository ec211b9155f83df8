// The bodies that stand for this user in the world, such as a walker or a car.
import type { Body, Fragment, Operation, Vector } from "../../src/index.ts";
import { worldHints } from "../hints.ts";
import { ignore, report } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { throttle } from "./throttle.ts";

/** Defines the bodies at a point on the ground. The main body must be called `name`, and the others `name-…`. */
export type Blueprint = (name: string, place: Vector) => Fragment;

const COMMAND_MS = 50;
const RESPAWN_MS = 500;
const SEARCH_HEIGHT = 50;

let spawned = 0;

/** An avatar lasts until the signal aborts. It respawns if it is removed, as by a reset or a lost connection. */
export class Avatar {
  name = "";
  readonly #viewer: Viewer;
  readonly #blueprint: Blueprint;
  readonly #signal: AbortSignal;
  readonly #send = throttle(COMMAND_MS, (ops: Operation[]) => ignore(this.#viewer.world.batch({ ops })));
  readonly #home: Vector;
  #lastCommand = "";
  #spawning = false;
  /** The main body as last spawned. It keeps its last position when it is removed. */
  #last: Body | undefined;

  constructor(viewer: Viewer, blueprint: Blueprint, signal: AbortSignal) {
    this.#viewer = viewer;
    this.#blueprint = blueprint;
    this.#signal = signal;
    this.#home = viewer.sceneView.focus.toArray();
    // It does not respawn in a paused world: a rewind removes it, and a spawn would then discard the later history.
    const timer = setInterval(() => this.body || viewer.world.paused || this.#comeBack(), RESPAWN_MS);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.#remove();
    });
    this.respawn();
  }

  get body(): Body | undefined {
    const body = this.#viewer.world.body(this.name);
    return body?.owner === this.#viewer.world.client ? body : undefined;
  }

  /** Sends the operations unless they are the same as the last. */
  command(ops: Operation[]): void {
    const command = JSON.stringify(ops);
    if (command !== this.#lastCommand) this.#send(ops);
    this.#lastCommand = command;
  }

  /** Respawns on the ground below `over`, or else at the starting point. */
  async respawn(over?: Vector): Promise<void> {
    if (this.#spawning) return;
    const { world, tool } = this.#viewer;
    this.#spawning = true;
    this.#remove();
    try {
      const place = (over ? undefined : worldHints(world.data).start) ?? (await this.#groundBelow(over ?? this.#home));
      this.name = `player-${world.client}-${++spawned}`;
      const { bodies, joints } = this.#blueprint(this.name, place);
      const mine = { access: "owner", transient: true } as const;
      await world.spawn({
        bodies: bodies?.map((body) => ({ ...body, ...mine })),
        joints: joints?.map((joint) => ({ ...joint, ...mine })),
      });
      this.#last = this.body;
      if (this.#signal.aborted) this.#remove();
    } catch (error) {
      if (report(error) && !this.#signal.aborted) tool.value = "grab";
    }
    this.#spawning = false;
  }

  /** After a lost connection it respawns where it was. After a fall or a reset it respawns at the starting point. */
  #comeBack(): void {
    const reconnected = this.#last?.owner !== this.#viewer.world.client;
    this.respawn(reconnected ? this.#last?.position : undefined);
  }

  async #groundBelow([x, y, z]: Vector): Promise<Vector> {
    const below = await this.#viewer.world.raycast({
      origin: [x, y + SEARCH_HEIGHT, z],
      direction: [0, -1, 0],
      max_distance: 10 * SEARCH_HEIGHT,
    });
    return below.hit ? below.point : [x, y, z];
  }

  #remove(): void {
    const { world } = this.#viewer;
    const isPart = ({ name, owner }: Body) =>
      owner === world.client && (name === this.name || name?.startsWith(`${this.name}-`));
    const parts = [...world.bodies.values()].filter(isPart);
    if (parts.length > 0) ignore(world.batch({ ops: parts.map(({ id }) => ({ op: "remove", body: id })) }));
  }
}
