// What the player has done, by the tick that is to show it, so that any tick can be stepped again.
import type { Input } from "../wire/operations.ts";
import type { Command, Engine, Timeline } from "./engine.ts";

export interface Logged {
  command: Command;
  tick: number;
}

/** Seconds for which the server holds an input. */
const INPUT_LIFE = 1;

export class CommandLog {
  /** In the order of sending, which is also that of their ticks. */
  #entries: Logged[] = [];
  /** The last input that the confirmed world has passed. */
  #standing: Logged | undefined;
  /** The id of the body that the player has taken hold of. */
  held: number | undefined;
  lastHeld: number | undefined;

  add(command: Command, tick: number): Logged {
    const entry = { command, tick: Math.max(tick, this.#entries.at(-1)?.tick ?? 0) };
    this.#entries.push(entry);
    if (command.op === "grab") this.held = this.lastHeld = command.body;
    if (command.op === "release") this.held = undefined;
    return entry;
  }

  /** For one that the server refused. */
  delete(entry: Logged): void {
    this.#entries = this.#entries.filter((each) => each !== entry);
    if (entry.command.op === "grab" && entry.command.body === this.held) this.held = undefined;
  }

  /** Does what the server does before the step to `tick`. */
  apply(engine: Engine, timeline: Timeline, tick: number, rate: number, controlled: number[]): void {
    let latest = this.#standing;
    let jump = false;
    for (const entry of this.#entries) {
      if (entry.command.op !== "input" && entry.tick === tick) engine.handle(timeline, entry.command);
      if (entry.command.op !== "input" || entry.tick > tick) continue;
      latest = entry;
      jump ||= entry.tick === tick && entry.command.jump === true;
    }
    const input = latest && tick < latest.tick + Math.floor(INPUT_LIFE * rate) ? (latest.command as Input) : {};
    for (const id of controlled) engine.drive(timeline, id, { ...input, jump });
  }

  /** Drops what no step after `tick` needs. */
  forget(tick: number): void {
    for (const entry of this.#entries) if (entry.tick <= tick && entry.command.op === "input") this.#standing = entry;
    this.#entries = this.#entries.filter((entry) => entry.tick > tick);
  }
}
