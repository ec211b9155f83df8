// Plays, pauses, slows, steps and rewinds a world, for everyone in it.
import type { World } from "../../src/index.ts";
import { Watched } from "../watched.ts";

export class TimeControl {
  readonly speed = new Watched(1);
  readonly playing = new Watched(false);
  /** The target tick of the rewind in progress. */
  wanted: number | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    for (const type of ["status", "configured", "hello"] as const) world.on(type, () => this.#follow());
    this.#follow();
  }

  async toggle(): Promise<void> {
    await this.#world.configure({ paused: this.playing.value });
  }

  async setSpeed(speed: number): Promise<void> {
    await this.#world.configure({ speed });
  }

  async step(): Promise<void> {
    await this.#pause();
    await this.#world.step();
  }

  /** Rewinds to a tick. Of the ticks that are asked for during a rewind, only the last is visited. */
  async seek(tick: number): Promise<void> {
    const inProgress = this.wanted !== undefined;
    this.wanted = tick;
    if (inProgress) return;
    try {
      await this.#pause();
      for (let reached: number | undefined; this.wanted !== reached; ) {
        reached = this.wanted;
        await this.#world.rewind({ tick: reached, scrub: true, with_edits: true });
      }
    } finally {
      this.wanted = undefined;
    }
  }

  async #pause(): Promise<void> {
    if (!this.#world.paused) await this.#world.configure({ paused: true });
  }

  #follow(): void {
    this.playing.value = !this.#world.paused;
    this.speed.value = this.#world.speed;
  }
}
