// Plays, pauses, steps and rewinds a world, for everyone in it.
import type { World } from "../../src/index.ts";
import { report } from "../ui/notices.ts";
import { Watched } from "../watched.ts";

export class TimeControl {
  /** Below 1, the world is paused and this viewer steps it. */
  readonly speed = new Watched(1);
  /** Whether the world advances, at full speed or in slow motion. */
  readonly playing = new Watched(false);
  /** The target tick of the rewind in progress. */
  wanted: number | undefined;
  readonly #world: World;
  #slowMotion: AbortController | undefined;

  constructor(world: World) {
    this.#world = world;
    world.on("status", () => this.#follow());
    world.on("hello", () => this.#follow());
    this.#follow();
  }

  async toggle(): Promise<void> {
    await (this.playing.value ? this.#pause() : this.#play());
  }

  async setSpeed(speed: number): Promise<void> {
    this.speed.value = speed;
    if (this.playing.value) await this.#play();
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
        await this.#world.rewind({ tick: reached, scrub: true });
      }
    } finally {
      this.wanted = undefined;
    }
  }

  async #play(): Promise<void> {
    this.#slowMotion?.abort();
    if (this.speed.value === 1) {
      await this.#world.configure({ paused: false });
      return;
    }
    const slowMotion = new AbortController();
    this.#slowMotion = slowMotion;
    this.playing.value = true;
    await this.#runSlowMotion(slowMotion.signal).catch((error) => {
      report(error);
      if (this.#slowMotion === slowMotion) this.#stopSlowMotion();
    });
  }

  async #pause(): Promise<void> {
    this.#stopSlowMotion();
    if (!this.#world.paused) await this.#world.configure({ paused: true });
  }

  /** Steps at a fixed period, so that every viewer can interpolate smoothly. A late step delays the later ones. */
  async #runSlowMotion(signal: AbortSignal): Promise<void> {
    const world = this.#world;
    const period = 1000 / (world.rate * this.speed.value);
    await world.configure({ paused: true });
    for (let due = performance.now(); !signal.aborted; ) {
      await world.step();
      due = Math.max(due + period, performance.now());
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    }
  }

  #stopSlowMotion(): void {
    this.#slowMotion?.abort();
    this.#slowMotion = undefined;
    this.playing.value = !this.#world.paused;
  }

  /** Slow motion ends when any client unpauses the world. */
  #follow(): void {
    if (this.#world.paused && this.#slowMotion) return;
    this.#stopSlowMotion();
    if (!this.#world.paused) this.speed.value = 1;
  }
}
