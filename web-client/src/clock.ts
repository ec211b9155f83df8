// Turns the uneven arrival of frames into a steady clock that runs just far enough behind them.

interface Arrival {
  tick: number;
  time: number;
  /** Ticks since the frame before, if things moved in both, and at most the gap before that: one skip is no rate. */
  gap: number;
}

const WINDOW_MS = 3000;
const MARGIN_MS = 5;
const LONGEST_DELAY_MS = 1200;
/** Further off than this, the clock jumps; nearer, it runs a little fast or slow. */
const JUMP_MS = 500;
const SETTLING_MS = 300;
const GREATEST_SKEW = 0.08;
/** The steps of a paused world make slow motion for as long as each is within these bounds. */
const STEP = { ticks: 6, afterMs: 400, offBeatMs: 250 };

/**
 * A line is fitted to arrival time against tick, so a world that runs slow, or is stepped steadily while paused, is
 * followed too. The clock trails that line by the worst recent lateness plus the gap between frames: the next frame is
 * then there when it is needed.
 */
export class Clock {
  readonly #nominalMsPerTick: number;
  #arrivals: Arrival[] = [];
  #line = { tick: 0, time: 0, msPerTick: 1 };
  #delay = 0;
  #lastMoved = false;
  #lastGap = 1;
  #paused: boolean;
  #reading: { tick: number; time: number } | undefined;

  constructor(rate: number, paused: boolean) {
    this.#nominalMsPerTick = 1000 / rate;
    this.#paused = paused;
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    if (paused !== this.#paused) this.#restart();
    this.#paused = paused;
  }

  observe(tick: number, time: number, moved: boolean): void {
    const last = this.#arrivals.at(-1);
    if (last && tick <= last.tick) return;
    if (last && !this.#follows(last, tick, time)) this.#restart();

    const apart = last && moved && this.#lastMoved ? tick - last.tick : 1;
    const gap = Math.min(apart, this.#lastGap);
    this.#lastMoved = moved;
    this.#lastGap = apart;
    this.#arrivals.push({ tick, time, gap });
    while (this.#arrivals[0].time < time - WINDOW_MS) this.#arrivals.shift();
    this.#fit();
  }

  /** The tick to show at `time`, with its fraction; undefined while the frames have no beat to follow. */
  read(time: number): number | undefined {
    const { msPerTick } = this.#line;
    // A lone step is no slow motion, and nor are many at once.
    if (this.#arrivals.length === 0 || (this.#paused && msPerTick === this.#nominalMsPerTick)) return undefined;
    let tick = this.#line.tick + (time - this.#delay - this.#line.time) / msPerTick;
    if (this.#reading) {
      const elapsed = Math.max(time - this.#reading.time, 0);
      // Past the newest frame nothing shows, so there the clock may go back at once.
      const newest = this.#arrivals[this.#arrivals.length - 1].tick;
      const coasted = Math.min(this.#reading.tick + elapsed / msPerTick, Math.max(tick, newest));
      const errorMs = (tick - coasted) * msPerTick;
      const skew = Math.max(-GREATEST_SKEW, Math.min(errorMs / Math.max(SETTLING_MS, elapsed), GREATEST_SKEW));
      if (Math.abs(errorMs) < JUMP_MS) tick = coasted + (skew * elapsed) / msPerTick;
    }
    this.#reading = { tick, time };
    return tick;
  }

  #restart(): void {
    this.#arrivals = [];
    this.#reading = undefined;
    this.#lastMoved = false;
  }

  /** Whether a frame goes on from those before it, or else the past says nothing of it. */
  #follows(last: Arrival, tick: number, time: number): boolean {
    const offBeat = Math.abs(this.#lateness(tick, time));
    if (!this.#paused) return offBeat <= LONGEST_DELAY_MS;
    const onBeat = this.#arrivals.length < 2 || offBeat <= STEP.offBeatMs;
    return onBeat && tick - last.tick <= STEP.ticks && time - last.time <= STEP.afterMs;
  }

  #lateness(tick: number, time: number): number {
    return time - this.#line.time - (tick - this.#line.tick) * this.#line.msPerTick;
  }

  /** Least squares. A running world's is pulled to the nominal rate, at first as half a second of frames would pull it. */
  #fit(): void {
    const arrivals = this.#arrivals;
    const sum = (term: (arrival: Arrival) => number) => arrivals.reduce((total, each) => total + term(each), 0);
    const tick = sum((each) => each.tick) / arrivals.length;
    const time = sum((each) => each.time) / arrivals.length;
    const nominal = this.#nominalMsPerTick;
    const fading = Math.max(1 - (time - arrivals[0].time) / 1000, 0);
    const prior = this.#paused ? 0 : ((500 * fading) / nominal) ** 3 / 12;
    const covariance = sum((each) => (each.tick - tick) * (each.time - time)) + prior * nominal;
    const variance = sum((each) => (each.tick - tick) ** 2) + prior;
    this.#line = { tick, time, msPerTick: Math.max(variance > 0 ? covariance / variance : 0, nominal) };

    const lateness = Math.max(...arrivals.map((each) => this.#lateness(each.tick, each.time)));
    // Slow motion has few frames to judge lateness by, and is in no hurry.
    const gap = Math.max(...arrivals.map((each) => each.gap)) + (this.#paused ? 0.5 : 0);
    this.#delay = Math.min(1.25 * lateness + gap * this.#line.msPerTick + MARGIN_MS, LONGEST_DELAY_MS);
  }
}
