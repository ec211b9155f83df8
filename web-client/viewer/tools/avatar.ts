// The body that stands for this user in the world, such as a walker or a car.
import type { Body, BodyDefinition, Input, Vector } from "../../src/index.ts";
import { worldHints } from "../hints.ts";
import { ignore, report } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { throttle } from "./throttle.ts";

/** Defines the body at a point on the ground. */
export type Blueprint = (name: string, place: Vector) => BodyDefinition;

/** The least and the most time between inputs. One lasts for a second, so a page that is hidden soon stops. */
const INPUT_MS = 30;
const REPEAT_MS = 400;
const RESPAWN_MS = 500;
/** In metres. */
const SEARCH_HEIGHT = 50;
const SPACING = 3;

let spawned = 0;

/** An avatar lasts until the signal aborts. It respawns if it is removed, as by a reset or a lost connection. */
export class Avatar {
  name = "";
  readonly #viewer: Viewer;
  readonly #blueprint: Blueprint;
  readonly #signal: AbortSignal;
  readonly #send = throttle(INPUT_MS, (input: Input) => ignore(this.#viewer.world.input(input)));
  readonly #home: Vector;
  #input: Input = {};
  #sentAt = 0;
  #spawning = false;
  /** The body as last spawned. It keeps its last position when it is removed. */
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
      this.#send.flush();
      ignore(viewer.world.input({}));
      this.#remove();
    });
    document.addEventListener("visibilitychange", () => document.hidden && this.steer({}), { signal });
    this.respawn();
  }

  get body(): Body | undefined {
    const body = this.#viewer.world.body(this.name);
    return body?.owner === this.#viewer.world.client ? body : undefined;
  }

  /** Call it in every frame. */
  steer(input: Input): void {
    if (JSON.stringify(input) === JSON.stringify(this.#input) && performance.now() < this.#sentAt + REPEAT_MS) return;
    this.#input = input;
    this.#sentAt = performance.now();
    this.#send(input);
  }

  jump(): void {
    ignore(this.#viewer.world.input({ ...this.#input, jump: true }));
  }

  /** Respawns on the ground below `over`, or else at the starting point. */
  async respawn(over?: Vector): Promise<void> {
    if (this.#spawning) return;
    const { world, tool } = this.#viewer;
    this.#spawning = true;
    this.#remove();
    try {
      const start = over ? undefined : worldHints(world.data).start;
      const place = await this.#freePlace(start ?? (await this.#groundBelow(over ?? this.#home)));
      this.name = `player-${world.client}-${++spawned}`;
      const body = this.#blueprint(this.name, place);
      await world.spawn({ bodies: [{ ...body, controller: world.player, access: "owner", transient: true }] });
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

  /** The place itself, or if another player is there, one to its side. */
  async #freePlace([x, y, z]: Vector): Promise<Vector> {
    const others = [...this.#viewer.world.bodies.values()].filter((body) => body.controller && body !== this.#last);
    const isFree = (side: number) =>
      others.every(({ position }) => Math.hypot(position[0] - x - side, position[2] - z) > SPACING);
    let side = 0;
    while (!isFree(side)) side = side > 0 ? -side : SPACING - side;
    return side ? this.#groundBelow([x + side, y, z]) : [x, y, z];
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
    if (this.body) ignore(this.#viewer.world.remove({ body: this.body.id }));
  }
}
