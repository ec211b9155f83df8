// Turns the uneven arrival of frames into a steady clock that runs just far enough behind them.

interface Arrival {
  tick: number;
  time: number;
  /** Ticks since the frame before, if things moved in both. */
  gap: number;
}

const WINDOW_MS = 3000;
const MARGIN_MS = 5;
const LONGEST_DELAY_MS = 1200;
/** Further off than this, the clock jumps; nearer, it runs a little fast or slow. */
const JUMP_MS = 500;
const SETTLING_MS = 300;
const GREATEST_SKEW = 0.08;

/**
 * A line is fitted to arrival time against tick, so a world that runs slow is followed too. The clock trails that
 * line by the worst recent lateness plus the gap between frames: the next frame is then there when it is needed.
 */
export class Clock {
  readonly #nominalMsPerTick: number;
  #arrivals: Arrival[] = [];
  #line = { tick: 0, time: 0, msPerTick: 1 };
  #delay = 0;
  #lastMoved = false;
  #reading: { tick: number; time: number } | undefined;

  constructor(rate: number) {
    this.#nominalMsPerTick = 1000 / rate;
  }

  /** Forgets the past, which says nothing after a pause. */
  restart(): void {
    this.#arrivals = [];
    this.#reading = undefined;
  }

  observe(tick: number, time: number, moved: boolean): void {
    const last = this.#arrivals.at(-1);
    if (last && tick <= last.tick) return;
    if (last && Math.abs(this.#lateness(tick, time)) > LONGEST_DELAY_MS) this.restart();

    const gap = last && moved && this.#lastMoved ? tick - last.tick : 1;
    this.#lastMoved = moved;
    this.#arrivals.push({ tick, time, gap });
    while (this.#arrivals[0].time < time - WINDOW_MS) this.#arrivals.shift();
    this.#fit();
  }

  /** The tick to show at `time`, with its fraction; undefined before any frame. */
  read(time: number): number | undefined {
    if (this.#arrivals.length === 0) return undefined;
    const { msPerTick } = this.#line;
    let tick = this.#line.tick + (time - this.#delay - this.#line.time) / msPerTick;
    if (this.#reading) {
      const elapsed = Math.max(time - this.#reading.time, 0);
      const coasted = this.#reading.tick + elapsed / msPerTick;
      const errorMs = (tick - coasted) * msPerTick;
      const skew = Math.max(-GREATEST_SKEW, Math.min(errorMs / Math.max(SETTLING_MS, elapsed), GREATEST_SKEW));
      if (Math.abs(errorMs) < JUMP_MS) tick = coasted + (skew * elapsed) / msPerTick;
    }
    this.#reading = { tick, time };
    return tick;
  }

  #lateness(tick: number, time: number): number {
    return time - this.#line.time - (tick - this.#line.tick) * this.#line.msPerTick;
  }

  /** Least squares, pulled to the nominal rate as hard as half a second of frames would pull it. */
  #fit(): void {
    const arrivals = this.#arrivals;
    const sum = (term: (arrival: Arrival) => number) => arrivals.reduce((total, each) => total + term(each), 0);
    const tick = sum((each) => each.tick) / arrivals.length;
    const time = sum((each) => each.time) / arrivals.length;
    const nominal = this.#nominalMsPerTick;
    const prior = (500 / nominal) ** 3 / 12;
    const covariance = sum((each) => (each.tick - tick) * (each.time - time)) + prior * nominal;
    const variance = sum((each) => (each.tick - tick) ** 2) + prior;
    this.#line = { tick, time, msPerTick: Math.max(covariance / variance, nominal) };

    const lateness = Math.max(...arrivals.map((each) => this.#lateness(each.tick, each.time)));
    const gap = Math.max(...arrivals.map((each) => each.gap));
    this.#delay = Math.min(1.25 * lateness + gap * this.#line.msPerTick + MARGIN_MS, LONGEST_DELAY_MS);
  }
}
