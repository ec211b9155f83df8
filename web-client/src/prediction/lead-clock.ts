// Clock sync: a clock that runs just far enough ahead of the server's that what is sent now arrives in time.

/** The slowest trip of this long sets the lead. */
const WINDOW_MS = 3000;
/** An error over JUMP_MS is corrected at once. A smaller one is spread out, at a rate of at most the skew. */
const JUMP_MS = 150;
const MAX_SKEW = 0.05;

export class LeadClock {
  readonly #ticksPerMs: number;
  /** For each reply, the server's tick at its request's arrival, less the ticks of the page's clock at its sending. */
  #samples: { time: number; offset: number }[] = [];
  #reading: { time: number; offset: number } | undefined;

  constructor(ticksPerSecond: number) {
    this.#ticksPerMs = ticksPerSecond / 1000;
  }

  observe(sentAt: number, tick: number): void {
    this.#samples = this.#samples.filter(({ time }) => time > sentAt - WINDOW_MS);
    this.#samples.push({ time: sentAt, offset: tick - sentAt * this.#ticksPerMs });
  }

  /** The tick, with its fraction, at which the server will stand when a message sent at `time` reaches it. */
  read(time: number): number | undefined {
    if (this.#samples.length === 0) return undefined;
    let offset = Math.max(...this.#samples.map((sample) => sample.offset));
    if (this.#reading && Math.abs(offset - this.#reading.offset) < JUMP_MS * this.#ticksPerMs) {
      time = Math.max(time, this.#reading.time);
      const most = MAX_SKEW * (time - this.#reading.time) * this.#ticksPerMs;
      offset = this.#reading.offset + Math.max(-most, Math.min(offset - this.#reading.offset, most));
    }
    this.#reading = { time, offset };
    return offset + time * this.#ticksPerMs;
  }
}
