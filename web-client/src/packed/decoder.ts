// Decodes the `data` of packed frames, as docs/packed-stream.md specifies.
import { readPoint, readPose, startFrom, type Track, UNITS_PER_METRE, UNITS_PER_VELOCITY } from "./prediction.ts";
import { damaged, newModel, RangeDecoder } from "./range-decoder.ts";

/** What a plain frame has in these fields. */
export interface FrameRows {
  bodies: number[][];
  soft: number[][];
  partial?: boolean;
}

interface Tracks {
  bodies: Track[];
  soft: Track[];
}

interface DeltaStream {
  velocities: boolean;
  unitsPerMetre: number;
  model: Uint16Array;
  near: Tracks;
  far?: Tracks;
}

type List = "bodies" | "soft";

const MAX_ID = 2 ** 32 - 1;
const MAX_FINENESS = 6;
const MAX_COUNT = 2 ** 24;
/** A key frame's first number has these, and twice the fineness. */
const KIND = { velocities: 1, far: 16 };

function readStops(input: RangeDecoder, tracks: Track[]): Track[] {
  const stopped = new Set<number>();
  for (let left = input.count(tracks.length), next = 0; left > 0; left--) {
    next += input.count(tracks.length - 1 - next);
    stopped.add(next++);
  }
  return stopped.size === 0 ? tracks : tracks.filter((_, index) => !stopped.has(index));
}

function readStarts(input: RangeDecoder, stream: DeltaStream, list: List): Track[] {
  const bodyAxes = stream.velocities ? 12 : 6;
  let id = 0;
  return Array.from({ length: input.count(MAX_COUNT) }, () => {
    id += input.count(MAX_ID - id);
    const length = list === "soft" ? 3 * input.count(MAX_COUNT) : bodyAxes;
    return { id, isNew: true, axes: Array.from({ length }, () => ({ value: 0, speed: 0, last: 0, calm: 0 })) };
  });
}

function readBody(input: RangeDecoder, track: Track, previous: Track | undefined, units: number): number[] {
  const row = [track.id];
  if (track.isNew && previous) startFrom(track, 0, previous, 0);
  readPose(input, track, units, row);
  for (let first = 6; first < track.axes.length; first += 3) readPoint(input, track, first, UNITS_PER_VELOCITY, row);
  return row;
}

function readSoftBody(input: RangeDecoder, track: Track, units: number): number[] {
  const row = [track.id];
  for (let first = 0; first < track.axes.length; first += 3) {
    if (track.isNew && first > 0) startFrom(track, first, track, first - 3);
    readPoint(input, track, first, units, row);
  }
  return row;
}

function readList(input: RangeDecoder, stream: DeltaStream, lists: Tracks, list: List): number[][] {
  const kept = readStops(input, lists[list]);
  const started = readStarts(input, stream, list);
  const tracks = started.length === 0 ? kept : kept.concat(started).sort((a, b) => a.id - b.id);
  lists[list] = tracks;
  return tracks.map((track, index) => {
    const units = stream.unitsPerMetre;
    const row = list === "soft" ? readSoftBody(input, track, units) : readBody(input, track, tracks[index - 1], units);
    track.isNew = false;
    return row;
  });
}

function readUpdate(input: RangeDecoder, stream: DeltaStream, lists: Tracks): FrameRows {
  return { bodies: readList(input, stream, lists, "bodies"), soft: readList(input, stream, lists, "soft") };
}

function readFrame(input: RangeDecoder, stream: DeltaStream): FrameRows {
  const near = readUpdate(input, stream, stream.near);
  if (!stream.far) return near;
  if (input.raw(1) === 0) return { ...near, partial: true };
  const far = readUpdate(input, stream, stream.far);
  return { bodies: near.bodies.concat(far.bodies), soft: near.soft.concat(far.soft) };
}

function readTracks(input: RangeDecoder, stream: DeltaStream): Tracks {
  const read = (list: List) =>
    readStarts(input, stream, list).map(({ id, axes }) => ({
      id,
      isNew: false,
      axes: axes.map(() => ({
        value: input.plain(1),
        speed: input.plain(2),
        last: input.plain(3),
        calm: input.plain(4),
      })),
    }));
  return { bodies: read("bodies"), soft: read("soft") };
}

function readModel(input: RangeDecoder): Uint16Array {
  const model = newModel();
  for (let left = input.count(model.length), next = 0; left > 0; left--) {
    next += input.count(model.length - 1 - next);
    const probability = input.raw(15);
    if (probability === 0) throw damaged();
    model[next++] = probability;
  }
  return model;
}

/** One for each connection. It must see every frame, in order. */
export class PackedDecoder {
  private stream?: DeltaStream;

  decode(data: Uint8Array, key: boolean): FrameRows {
    if (key) return this.decodeKey(data);
    if (!this.stream) throw new Error("a packed stream must start with a key frame");
    return readFrame(new RangeDecoder(data, this.stream.model), this.stream);
  }

  private decodeKey(data: Uint8Array): FrameRows {
    const model = newModel();
    const input = new RangeDecoder(data, model);
    const kind = input.count(KIND.far + 2 * MAX_FINENESS + KIND.velocities);
    const fineness = (kind % KIND.far) >> 1;
    if (fineness > MAX_FINENESS) throw damaged();
    const velocities = (kind & KIND.velocities) !== 0;
    const fresh = { velocities, unitsPerMetre: UNITS_PER_METRE << fineness, model, near: { bodies: [], soft: [] } };
    const rows = readUpdate(input, fresh, fresh.near);
    const near = readTracks(input, fresh);
    const far = kind & KIND.far ? readTracks(input, fresh) : undefined;
    this.stream = { ...fresh, near, far, model: readModel(input) };
    return rows;
  }
}
