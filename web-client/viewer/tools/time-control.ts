// Plays, pauses, steps and rewinds a world, for everyone in it.
import type { World } from "../../src/index.ts";
import { report } from "../ui/notices.ts";
import { Watched } from "../watched.ts";

export class TimeControl {
  /** Below 1, the world is paused and this viewer steps it. */
  readonly speed = new Watched(1);
  /** At any speed. */
  readonly playing = new Watched(false);
  /** The tick that a rewind is on its way to. */
  wanted: number | undefined;
  readonly #world: World;
  #crawling: AbortController | undefined;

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

  /** Ticks that are asked for while it is on its way give way to the last. */
  async seek(tick: number): Promise<void> {
    const travelling = this.wanted !== undefined;
    this.wanted = tick;
    if (travelling) return;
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
    this.#crawling?.abort();
    if (this.speed.value === 1) {
      await this.#world.configure({ paused: false });
      return;
    }
    const crawling = new AbortController();
    this.#crawling = crawling;
    this.playing.value = true;
    await this.#crawl(crawling.signal).catch((error) => {
      report(error);
      if (this.#crawling === crawling) this.#stopCrawling();
    });
  }

  async #pause(): Promise<void> {
    this.#stopCrawling();
    if (!this.#world.paused) await this.#world.configure({ paused: true });
  }

  /** Steps keep to a beat, which every viewer's clock can then follow. A late one moves the beat and is not made up. */
  async #crawl(signal: AbortSignal): Promise<void> {
    const world = this.#world;
    const period = 1000 / (world.rate * this.speed.value);
    await world.configure({ paused: true });
    for (let due = performance.now(); !signal.aborted; ) {
      await world.step();
      due = Math.max(due + period, performance.now());
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    }
  }

  #stopCrawling(): void {
    this.#crawling?.abort();
    this.#crawling = undefined;
    this.playing.value = !this.#world.paused;
  }

  /** Whoever sets the world running ends slow motion. */
  #follow(): void {
    if (this.#world.paused && this.#crawling) return;
    this.#stopCrawling();
    if (!this.#world.paused) this.speed.value = 1;
  }
}
