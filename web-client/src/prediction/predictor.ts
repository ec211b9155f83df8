// Client-side prediction with server reconciliation. One world follows the server's frames, tick by tick, and is
// corrected where they differ from it. A copy runs ahead on the player's commands, and is made again after a correction.
import type { Body } from "../items.ts";
import type { Replica } from "../replica.ts";
import type { Frame } from "../wire/messages.ts";
import { CommandLog } from "./commands.ts";
import { AHEAD, CONFIRMED, type Command, type Engine, type Timeline } from "./engine.ts";
import { LeadClock } from "./lead-clock.ts";
import { Mirror } from "./mirror.ts";
import { neighbourhoodOf } from "./neighbourhood.ts";
import { Presenter, type States } from "./presenter.ts";

export interface Correction {
  tick: number;
  body: Body;
  /** Metres by which the prediction moved. It is eased out. */
  distance: number;
}

/** What a reply tells of the server's clock. */
interface Timing {
  tick: number;
  applies?: number;
}

interface PredictorHost {
  ask(operation: object): Promise<object>;
  corrected(correction: Correction): void;
}

/** Seconds: how far the prediction may run ahead of the server's word, and the longest silence that is stepped through. */
const MAX_LEAD = 2;
const MAX_GAP = 1.5;
/** Between the pings that keep the clock, with and without anything to predict. */
const PING_MS = 125;
const IDLE_PING_MS = 1000;
const SURVEY_MS = 200;
/** Corrections are replayed at most this often, since among many bodies every frame brings some. */
const REPLAY_MS = 100;

const NO_STATES: States[] = [new Map(), new Map()];

export class Predictor {
  readonly #engine: Engine;
  readonly #replica: Replica;
  readonly #host: PredictorHost;
  readonly #presenter = new Presenter();
  readonly #pinger = setInterval(() => this.#ping(), PING_MS);
  #mirror!: Mirror;
  readonly #commands = new CommandLog();
  #clock!: LeadClock;
  #own: Body[] = [];
  #confirmedTick = 0;
  #aheadTick = 0;
  /** At the last two ticks of the world that runs ahead. */
  #states = NO_STATES;
  /** When the copy must be made again by, and when the neighbourhood must be chosen again by. */
  #replayAt = 0;
  #surveyAt = 0;
  #replayedAt = 0;
  #idlePingAt = 0;
  readonly #teleported = new Set<number>();

  constructor(engine: Engine, replica: Replica, host: PredictorHost) {
    this.#engine = engine;
    this.#replica = replica;
    this.#host = host;
    this.restart();
    this.#ping();
  }

  stop(): void {
    clearInterval(this.#pinger);
  }

  /** For new settings, a pause or its end. */
  restart(tick: number = this.#replica.tick): void {
    this.#clock = new LeadClock(this.#replica.settings.rate * this.#replica.settings.speed);
    this.#empty(tick);
  }

  #empty(tick: number): void {
    this.#engine.start(tick, this.#replica.settings);
    this.#mirror = new Mirror(this.#engine, this.#replica);
    this.#confirmedTick = this.#aheadTick = tick;
    this.#states = NO_STATES;
    this.#own = [];
    this.#surveyAt = this.#replayAt = this.#idlePingAt = 0;
  }

  /** Sends the operation, and foresees `command`, which is the same with ids for names. */
  async send(operation: object, command: Command): Promise<object> {
    const sentAt = performance.now();
    const arrival = this.#replica.paused ? undefined : this.#clock.read(sentAt);
    // The tick after the one that is being drawn, so that nothing need be stepped again.
    const tick =
      arrival === undefined ? this.#confirmedTick + 1 : Math.max(this.#aheadTick, Math.floor(arrival) + 1) + 1;
    const clock = this.#clock;
    const entry = this.#commands.add(command, tick);
    const isTimed = command.op === "input" && arrival !== undefined;
    if (command.op === "grab") this.#survey(sentAt);
    try {
      const reply = (await this.#host.ask(isTimed ? { ...operation, tick: entry.tick } : operation)) as Timing;
      clock.observe(sentAt, reply.tick);
      const applies = reply.applies ?? reply.tick + 1;
      if (applies !== entry.tick) this.#replaySoon(command.op === "input");
      entry.tick = applies;
      return reply;
    } catch (error) {
      this.#commands.delete(entry);
      this.#replaySoon(true);
      throw error;
    }
  }

  /** Call it when the replica has taken a frame. */
  reconcile({ tick, bodies, partial }: Frame): void {
    this.#confirm(tick);
    if (tick !== this.#confirmedTick) return;
    const told = partial ? bodies.map(([id]) => id).filter((id) => this.#mirror.has(id)) : this.#mirror.moving;
    if (this.#mirror.correct(told, (body) => this.#isOwn(body))) this.#replaySoon(this.#teleported.size > 0);
    const now = performance.now();
    if (!partial && now >= this.#surveyAt) this.#survey(now);
  }

  /** Call it when things have come, gone or changed in the replica. Those in `stale` are made afresh. */
  revise(tick: number, stale: number[]): void {
    this.#confirm(tick);
    const had = stale.filter((id) => this.#mirror.has(id));
    for (const id of had) this.#mirror.remove(id);
    this.#surveyAt = 0;
    if (had.length > 0) this.#replaySoon(false);
  }

  teleport(ids: number[]): void {
    for (const id of ids) if (this.#mirror.has(id)) this.#teleported.add(id);
    this.#surveyAt = 0;
  }

  /** Call it after playback has set `smooth` for `interpolated`. Returns all the bodies that moved. */
  show(time: number, interpolated: Body[]): Body[] {
    if (this.#surveyAt === 0) this.#survey(time);
    const lead = this.#replica.paused || this.#mirror.moving.length === 0 ? undefined : this.#clock.read(time);
    if (lead === undefined) {
      this.#states = NO_STATES;
      this.#replayAt = 0;
      return this.#presenter.show(this.#replica.bodies, interpolated, NO_STATES, 0, time);
    }
    const limit = this.#confirmedTick + MAX_LEAD * this.#replica.settings.rate;
    const tick = Math.max(this.#confirmedTick, Math.min(lead, limit));
    if (time >= this.#replayAt || this.#aheadTick <= this.#confirmedTick) this.#replay(time);
    this.#runAhead(Math.floor(tick) + 1);
    const fraction = Math.max(0, tick + 1 - this.#aheadTick);
    return this.#presenter.show(this.#replica.bodies, interpolated, this.#states, fraction, time);
  }

  #isOwn({ id, controller }: Body): boolean {
    return id === this.#commands.held || (controller !== undefined && controller === this.#replica.settings.player);
  }

  #replaySoon(isUrgent: boolean): void {
    this.#replayAt = Math.min(this.#replayAt, isUrgent ? 0 : this.#replayedAt + REPLAY_MS);
  }

  #ping(): void {
    const [clock, sentAt] = [this.#clock, performance.now()];
    if (this.#replica.paused || !this.#replica.settings.player) return;
    if (this.#own.length === 0 && sentAt < this.#idlePingAt) return;
    this.#idlePingAt = sentAt + IDLE_PING_MS;
    this.#host.ask({ op: "ping" }).then(
      (reply) => {
        clock.observe(sentAt, (reply as Timing).tick);
        // A world at rest sends few frames, so this too must move the confirmed world on.
        if (clock === this.#clock) this.#confirm((reply as Timing).tick);
      },
      () => {}, // The next one will do.
    );
  }

  #survey(now: number): void {
    this.#own = [...this.#replica.bodies.values()].filter((body) => this.#isOwn(body));
    // What was just let go of, or thrown, is still the player's business while it moves.
    const thrown = this.#replica.bodies.get(this.#commands.lastHeld ?? 0);
    const foci = thrown?.velocity?.some(Boolean) ? [...this.#own, thrown] : this.#own;
    const chosen = this.#replica.paused
      ? new Set<Body>()
      : neighbourhoodOf(this.#replica, foci, (id) => this.#mirror.has(id));
    if (this.#mirror.hold(chosen)) this.#replaySoon(this.#states === NO_STATES || this.#commands.held !== undefined);
    this.#surveyAt = now + SURVEY_MS;
  }

  #step(timeline: Timeline, tick: number): void {
    const driven = this.#own
      .filter(({ controller }) => controller === this.#replica.settings.player)
      .map(({ id }) => id);
    this.#commands.apply(this.#engine, timeline, tick, this.#replica.settings.rate, driven);
    this.#engine.step(timeline);
  }

  #confirm(tick: number): void {
    if (tick - this.#confirmedTick > MAX_GAP * this.#replica.settings.rate) this.#empty(tick);
    while (this.#confirmedTick < tick) this.#step(CONFIRMED, ++this.#confirmedTick);
    this.#commands.forget(this.#confirmedTick);
  }

  /** Another player's body is in the engine to be run into, but is drawn where playback has it. */
  #read(): States {
    const isShown = (body: Body | undefined) => body && (body.controller === undefined || this.#isOwn(body));
    return this.#engine.read(
      AHEAD,
      this.#mirror.moving.filter((id) => isShown(this.#replica.bodies.get(id))),
    );
  }

  #runAhead(tick: number): void {
    while (this.#aheadTick < tick) {
      this.#step(AHEAD, ++this.#aheadTick);
      if (this.#aheadTick >= tick - 1) this.#states = [this.#states[1], this.#read()];
    }
  }

  #replay(time: number): void {
    const [tick, before] = [this.#aheadTick, this.#states[1]];
    this.#engine.rollBack();
    this.#aheadTick = this.#confirmedTick;
    this.#states = [new Map(), this.#read()];
    this.#runAhead(tick);
    this.#replayAt = Number.POSITIVE_INFINITY;
    this.#replayedAt = time;
    for (const [id, after] of tick === this.#aheadTick ? this.#states[1] : []) {
      const [body, was] = [this.#replica.bodies.get(id), before.get(id)];
      if (!body || !was) continue;
      if (this.#teleported.has(id)) this.#presenter.snap(body);
      else this.#presenter.absorb(body, was, after);
      const distance = Math.hypot(after[1] - was[1], after[2] - was[2], after[3] - was[3]);
      if (distance > 0) this.#host.corrected({ tick, body, distance });
    }
    this.#teleported.clear();
  }
}
