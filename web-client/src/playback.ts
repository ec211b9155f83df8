// Plays the frames of one kind of item back at any tick between them.
import type { Row } from "./wire/messages.ts";

interface Track<Item> {
  item: Item;
  /** Its row in the last frame that playback has passed. */
  passed: Row;
  /** Its next row is after a teleport. */
  teleported?: boolean;
}

interface Queued<Item> {
  tick: number;
  tracks: Track<Item>[];
  rows: Row[];
  /** Those that jump to their row, and do not glide there. */
  jumps?: Set<Track<Item>>;
}

/** Enough for the clock's longest delay at any usual rate; it bounds the memory of a client that never draws. */
const MAX_FRAMES = 160;

/** The work is in proportion to what moves: a frame holds nothing else, and only two frames are ever looked at. */
export class Playback<Item> {
  readonly #blend: (item: Item, from: Row, to: Row, t: number) => void;
  readonly #tracks = new Map<number, Track<Item>>();
  readonly #queue: Queued<Item>[] = [];
  #passedTick = 0;
  /** Whether any track may have moved since the last `seek` without a queued frame to show for it. */
  #stale = false;

  constructor(blend: (item: Item, from: Row, to: Row, t: number) => void) {
    this.#blend = blend;
  }

  add(item: Item, row: Row): void {
    this.#tracks.set(row[0], { item, passed: row });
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
  push(tick: number, rows: Row[], update: (item: Item, row: Row) => void): void {
    const frame: Queued<Item> = { tick, tracks: [], rows: [] };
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

    const moved: Item[] = [];
    const next = this.#queue.at(0);
    next?.tracks.forEach((track, index) => {
      const t = Math.max((tick - this.#passedTick) / (next.tick - this.#passedTick), 0);
      this.#blend(track.item, track.passed, next.rows[index], next.jumps?.has(track) ? 0 : t);
      arrived.delete(track);
      moved.push(track.item);
    });
    for (const { item, passed } of arrived) {
      this.#blend(item, passed, passed, 0);
      moved.push(item);
    }
    return moved;
  }

  #pass(): Track<Item>[] {
    const [{ tick, tracks, rows }] = this.#queue.splice(0, 1);
    tracks.forEach((track, index) => {
      track.passed = rows[index];
    });
    this.#passedTick = tick;
    return tracks;
  }
}
