// Plays the frames of one kind of item back at any tick between them.
import type { Frame, Row } from "./wire/messages.ts";

interface Track<Item> {
  item: Item;
  /** Its row in the last frame that playback has passed. */
  passed: Row;
  passedTick: number;
  /** Its next row is after a teleport. */
  teleported?: boolean;
}

interface Queued<Item> {
  tick: number;
  partial: boolean;
  tracks: Track<Item>[];
  rows: Row[];
  /** Those that jump to their row, and do not glide there. */
  jumps?: Set<Track<Item>>;
}

/** Enough for the clock's longest delay at any usual rate; it bounds the memory of a client that never draws. */
const MAX_FRAMES = 160;

/** The work is in proportion to what moves: a frame holds nothing else, and only the next few are looked at. */
export class Playback<Item> {
  readonly #blend: (item: Item, from: Row, to: Row, t: number) => void;
  readonly #tracks = new Map<number, Track<Item>>();
  readonly #queue: Queued<Item>[] = [];
  /** That of the last frame passed that was not partial. What has had no row since was where it had been, then. */
  #certainTick = 0;
  /** Whether any track may have moved since the last `seek` without a queued frame to show for it. */
  #stale = false;

  constructor(blend: (item: Item, from: Row, to: Row, t: number) => void) {
    this.#blend = blend;
  }

  add(item: Item, row: Row): void {
    this.#tracks.set(row[0], { item, passed: row, passedTick: 0 });
  }

  /** The item still plays out the frames that it is in. */
  delete(id: number): void {
    this.#tracks.delete(id);
  }

  /** Moves an item that frames leave out from now on. */
  place(row: Row): void {
    const track = this.#tracks.get(row[0]);
    if (!track) return;
    track.passed = row;
    for (const { tracks, rows } of this.#queue) if (tracks.includes(track)) rows[tracks.indexOf(track)] = row;
    this.#stale = true;
  }

  teleport(id: number): void {
    const track = this.#tracks.get(id);
    if (track) track.teleported = true;
  }

  /** Queues a frame's rows, and hands each to `update` with its item. */
  push({ tick, partial = false }: Frame, rows: Row[], update: (item: Item, row: Row) => void): void {
    const frame: Queued<Item> = { tick, partial, tracks: [], rows: [] };
    for (const row of rows) {
      const track = this.#tracks.get(row[0]);
      if (!track) continue;
      update(track.item, row);
      frame.tracks.push(track);
      frame.rows.push(row);
      if (!track.teleported) continue;
      track.teleported = false;
      frame.jumps ??= new Set();
      frame.jumps.add(track);
    }
    this.#queue.push(frame);
    if (this.#queue.length > MAX_FRAMES) {
      this.#pass();
      this.#stale = true;
    }
  }

  /** Brings the items to `tick`, which must not go back, and returns those that moved. */
  seek(tick: number): Item[] {
    const arrived = new Set(this.#stale ? this.#tracks.values() : []);
    this.#stale = false;
    while (this.#queue.length > 0 && this.#queue[0].tick <= tick) for (const track of this.#pass()) arrived.add(track);

    const moved = new Set<Item>();
    for (const next of this.#queue) {
      next.tracks.forEach((track, index) => {
        if (moved.has(track.item)) return;
        const from = Math.max(track.passedTick, this.#certainTick);
        const t = Math.max((tick - from) / (next.tick - from), 0);
        this.#blend(track.item, track.passed, next.rows[index], next.jumps?.has(track) ? 0 : t);
        moved.add(track.item);
      });
      if (!next.partial) break;
    }
    for (const { item, passed } of arrived) {
      if (!moved.has(item)) this.#blend(item, passed, passed, 0);
      moved.add(item);
    }
    return [...moved];
  }

  #pass(): Track<Item>[] {
    const [{ tick, partial, tracks, rows }] = this.#queue.splice(0, 1);
    tracks.forEach((track, index) => {
      track.passed = rows[index];
      track.passedTick = tick;
    });
    if (!partial) this.#certainTick = tick;
    return tracks;
  }
}
