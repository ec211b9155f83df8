// Turns the uneven arrival of frames into a steady clock that runs just far enough behind them.

interface Arrival {
  tick: number;
  time: number;
  /**
   * The ticks since the frame before, if things moved in both. It is at most the previous gap, so that one skipped frame
   * does not count as a lower frame rate.
   */
  gap: number;
}

/** The line is fitted to the arrivals of this long. */
const WINDOW_MS = 3000;
/** The delay is the worst lateness times this factor, plus a frame's gap, plus the margin, and at most the maximum. */
const LATENESS_FACTOR = 1.25;
const MARGIN_MS = 5;
const MAX_DELAY_MS = 1200;
/** An error over JUMP_MS is corrected at once. A smaller one is spread over SETTLING_MS, at a rate of at most the skew. */
const JUMP_MS = 500;
const SETTLING_MS = 300;
const MAX_SKEW = 0.08;
/** A paused world counts as in slow motion while each step has at most these ticks, interval and deviation. */
const STEP = { ticks: 6, afterMs: 400, offBeatMs: 250 };
/** The nominal rate weighs in the fit as this long a run of frames would, and fades as the window fills. */
const PRIOR_MS = 500;
const PRIOR_FADE_MS = 1000;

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

  /** The tick to show at `time`, with its fraction; undefined while the frames have no steady rate. */
  read(time: number): number | undefined {
    const { msPerTick } = this.#line;
    // A paused world is in slow motion only if its steps fit a rate slower than the nominal one.
    if (this.#arrivals.length === 0 || (this.#paused && msPerTick === this.#nominalMsPerTick)) return undefined;
    let tick = this.#line.tick + (time - this.#delay - this.#line.time) / msPerTick;
    if (this.#reading) {
      const elapsed = Math.max(time - this.#reading.time, 0);
      // Playback stops at the newest frame, so beyond it the clock can go back without a visible jump.
      const newest = this.#arrivals[this.#arrivals.length - 1].tick;
      const coasted = Math.min(this.#reading.tick + elapsed / msPerTick, Math.max(tick, newest));
      const errorMs = (tick - coasted) * msPerTick;
      const skew = Math.max(-MAX_SKEW, Math.min(errorMs / Math.max(SETTLING_MS, elapsed), MAX_SKEW));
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

  /** Whether a frame is close enough to the fitted line for the earlier arrivals to still apply. */
  #follows(last: Arrival, tick: number, time: number): boolean {
    const offBeat = Math.abs(this.#lateness(tick, time));
    if (!this.#paused) return offBeat <= MAX_DELAY_MS;
    const onBeat = this.#arrivals.length < 2 || offBeat <= STEP.offBeatMs;
    return onBeat && tick - last.tick <= STEP.ticks && time - last.time <= STEP.afterMs;
  }

  #lateness(tick: number, time: number): number {
    return time - this.#line.time - (tick - this.#line.tick) * this.#line.msPerTick;
  }

  /**
   * Least squares: msPerTick = (cov(tick, time) + prior * nominal) / (var(tick) + prior), with sums for moments. The prior
   * steadies the first frames of a running world. It starts as the weight of n ticks, n^3 / 12, and fades to nothing.
   */
  #fit(): void {
    const arrivals = this.#arrivals;
    const sum = (term: (arrival: Arrival) => number) => arrivals.reduce((total, each) => total + term(each), 0);
    const tick = sum((each) => each.tick) / arrivals.length;
    const time = sum((each) => each.time) / arrivals.length;
    const nominal = this.#nominalMsPerTick;
    const fading = Math.max(1 - (time - arrivals[0].time) / PRIOR_FADE_MS, 0);
    const prior = this.#paused ? 0 : ((PRIOR_MS * fading) / nominal) ** 3 / 12;
    const covariance = sum((each) => (each.tick - tick) * (each.time - time)) + prior * nominal;
    const variance = sum((each) => (each.tick - tick) ** 2) + prior;
    this.#line = { tick, time, msPerTick: Math.max(variance > 0 ? covariance / variance : 0, nominal) };

    const lateness = Math.max(...arrivals.map((each) => this.#lateness(each.tick, each.time)));
    // Slow motion has few frames to estimate lateness from, so it waits half a tick more.
    const gap = Math.max(...arrivals.map((each) => each.gap)) + (this.#paused ? 0.5 : 0);
    this.#delay = Math.min(LATENESS_FACTOR * lateness + gap * this.#line.msPerTick + MARGIN_MS, MAX_DELAY_MS);
  }
}
