// Live plots of step time, bandwidth and energy.
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { element, quantity } from "./dom.ts";
import { onKey } from "./keys.ts";

/** This is half a minute, as the server sends four `stats` messages a second. */
const SAMPLES = 120;
const WIDTH = 440;
const HEIGHT = 64;
const INSET = 4;

export class Plot {
  static readonly SAMPLES = SAMPLES;
  readonly renderable: HTMLElement;
  readonly #canvas = element("canvas", { width: WIDTH, height: HEIGHT });
  readonly #reading = element("span", "numeric");
  readonly #color: string;
  readonly #format: (value: number) => string;
  #samples: number[] = [];

  constructor(label: string, color: string, format: (value: number) => string) {
    this.#color = color;
    this.#format = format;
    this.renderable = element("figure", "", element("figcaption", "", label, this.#reading), this.#canvas);
  }

  /** Appends the value if `advances` is true, and otherwise replaces the last one. */
  add(value: number, advances = true): void {
    this.#samples = [...(advances ? this.#samples.slice(1 - SAMPLES) : this.#samples.slice(0, -1)), value];
    const first = SAMPLES - this.#samples.length;
    this.show(
      this.#samples.map((sample, index) => [first + index, sample]),
      0,
      SAMPLES - 1,
    );
  }

  /** The scale always includes zero, so that a quantity which is conserved looks flat. */
  show(points: number[][], from = points[0][0], to = points[points.length - 1][0]): void {
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    const values = points.map(([, value]) => value);
    this.#reading.textContent = this.#format(values[values.length - 1]);
    const low = Math.min(0, ...values);
    const span = Math.max(0, ...values) - low || 1;
    const x = (place: number) => (WIDTH * (place - from)) / (to - from || 1);
    const y = (value: number) => HEIGHT - INSET - ((HEIGHT - 2 * INSET) * (value - low)) / span;
    Object.assign(pen, { strokeStyle: this.#color, fillStyle: `${this.#color}30`, lineWidth: 3, lineJoin: "round" });
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    pen.beginPath();
    for (const [place, value] of points) pen.lineTo(x(place), y(value));
    pen.stroke();
    pen.lineTo(WIDTH, y(0));
    pen.lineTo(x(points[0][0]), y(0));
    pen.fill();
  }
}

export function createPlots({ world }: Viewer): { panel: HTMLElement; shown: Watched<boolean> } {
  const step = new Plot("Step", "#ffc145", (milliseconds) => quantity(milliseconds, "ms"));
  const bandwidth = new Plot("Bandwidth", "#4d96ff", (bytes) => quantity(bytes, "B/s"));
  const energy = new Plot("Energy", "#2ec4b6", (joules) => quantity(joules, "J"));
  const panel = element(
    "section",
    { className: "plots panel", ariaLabel: "Plots" },
    step.renderable,
    bandwidth.renderable,
    energy.renderable,
  );
  const shown = new Watched(matchMedia("(min-width: 900px) and (min-height: 600px)").matches);

  // Bandwidth is over the last second, which evens out frames that arrive in bunches.
  const arrivals: { time: number; bytes: number }[] = [];
  let lastTick = -1;
  world.on("frame", ({ bytes }) => arrivals.push({ time: performance.now(), bytes }));
  world.on("stats", (stats) => {
    while (arrivals.length > 0 && arrivals[0].time < performance.now() - 1000) arrivals.shift();
    step.add(stats.step_ms);
    bandwidth.add(arrivals.reduce((sum, { bytes }) => sum + bytes, 0));
    // The energy plot pauses with the world, so that its curve does not scroll away.
    energy.add(stats.energy, stats.tick !== lastTick);
    lastTick = stats.tick;
  });
  shown.watch((on) => {
    panel.hidden = !on;
  });
  onKey(["p"], () => {
    shown.value = !shown.value;
  });
  return { panel, shown };
}
