// Plots one reading of a body or a joint against the world's time, and saves it as a table.
import type { BodyState, JointState, Vector, World } from "../../src/index.ts";
import type { Subject } from "../edits.ts";
import { saveFile } from "../files/choose.ts";
import { button, element, fill } from "./dom.ts";
import { ignore } from "./notices.ts";
import { Plot } from "./plots.ts";

const POLL_MS = 40;
/** About an hour. */
const MAX_SAMPLES = 100_000;

const ZERO: Vector = [0, 0, 0];
const size = (vector: Vector = ZERO) => Math.hypot(...vector);

type Readings<State> = Record<string, (state: State) => number>;

const parts = <State>(name: string, unit: string, read: (state: State) => Vector | undefined): Readings<State> =>
  Object.fromEntries(
    [0, 1, 2].map((axis) => [`${name} ${"xyz"[axis]} (${unit})`, (state) => read(state)?.[axis] ?? 0]),
  );

const OF_BODY: Readings<BodyState> = {
  ...parts("Position", "m", (body) => body.position),
  ...parts("Velocity", "m/s", (body) => body.velocity),
  "Speed (m/s)": ({ velocity }) => size(velocity),
  ...parts("Spin", "rad/s", (body) => body.angular_velocity),
  ...parts("Momentum", "N·s", ({ mass = 0, velocity = ZERO }) => velocity.map((part) => mass * part) as Vector),
  "Energy of translation (J)": ({ mass = 0, velocity }) => (mass * size(velocity) ** 2) / 2,
};

const OF_JOINT: Readings<JointState> = {
  "Angle or length (rad or m)": ({ position }) => position,
  "Its rate (rad/s or m/s)": ({ speed }) => speed,
  "Force (N)": ({ force }) => size(force),
  ...parts("Force", "N", (joint) => joint.force),
  "Torque (N·m)": ({ torque }) => size(torque),
};

async function measure(world: World, subject: Subject): Promise<{ tick: number; values: number[] }> {
  if ("body" in subject) {
    const { tick, body } = await world.get(subject);
    return { tick, values: Object.values(OF_BODY).map((read) => read(body)) };
  }
  const { tick, joint } = await world.get(subject);
  return { tick, values: Object.values(OF_JOINT).map((read) => read(joint)) };
}

/** It records every reading from when one is first chosen, until the signal aborts. */
export function createReadings(world: World, subject: Subject, title: string, signal: AbortSignal): HTMLElement {
  const names = Object.keys("body" in subject ? OF_BODY : OF_JOINT);
  const options = [new Option("Plot a reading…", ""), ...names.map((name) => new Option(name))];
  const choice = element("select", { ariaLabel: `Plot a reading of ${title}` }, ...options);
  const plot = new Plot("", "#e5173f", (value) => String(Number(value.toPrecision(4))));
  const shown = element("div", "plots");
  /** Each is a time, and then the readings. */
  const rows: number[][] = [];
  let isRecording = false;

  async function record(): Promise<void> {
    const { tick, values } = await measure(world, subject);
    const time = world.time + (tick - world.tick) / world.rate;
    // What a rewind or a reset has taken back is no part of the run.
    while (rows.length > 0 && rows[rows.length - 1][0] > time - 0.5 / world.rate) rows.pop();
    if (rows.push([time, ...values]) > MAX_SAMPLES) rows.shift();
    plot.show(rows.slice(-Plot.SAMPLES * 2).map((row) => [row[0], row[choice.selectedIndex] ?? 0]));
  }

  function poll(): void {
    if (!signal.aborted) ignore(record().finally(() => setTimeout(poll, POLL_MS)));
  }

  function save(): void {
    const lines = [["Time (s)", ...names], ...rows].map((row) => `${row.join()}\r\n`);
    // The mark tells a spreadsheet that the units are in UTF-8.
    saveFile(`${title}.csv`, new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  }

  choice.onchange = () => {
    fill(shown, ...(choice.value ? [plot.renderable, button("Download CSV", save)] : []));
    shown.scrollIntoView({ block: "nearest" });
    if (!isRecording) poll();
    isRecording = true;
  };
  return element("div", "", element("div", "property", choice), shown);
}
