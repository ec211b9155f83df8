// Sets `smooth` for the bodies that are predicted, and takes a body between prediction and interpolation with no jump.
import { type Body, blendBody } from "../items.ts";
import type { Row } from "../wire/messages.ts";
import type { Pose } from "../wire/scene.ts";
import { copyPose, Easing } from "./easing.ts";

/** The predicted bodies' rows at one tick, by id. */
export type States = Map<number, Float64Array>;

interface Shown {
  easing: Easing;
  isPredicted: boolean;
  /** Where playback has it, and where it was last drawn. */
  interpolated: Pose;
  drawn: Pose;
}

export const poseOf = (row: Float64Array): Pose => ({
  position: [row[1], row[2], row[3]],
  rotation: [row[4], row[5], row[6], row[7]],
});

const isSame = (a: Pose, b: Pose) =>
  a.position.every((value, axis) => value === b.position[axis]) &&
  a.rotation.every((value, axis) => value === b.rotation[axis]);

export class Presenter {
  readonly #shown = new Map<Body, Shown>();
  #time = 0;

  /** Going back and stepping again has moved the body. */
  absorb(body: Body, from: Float64Array, to: Float64Array): void {
    this.#shown.get(body)?.easing.absorb(poseOf(from), poseOf(to));
  }

  /** Its next pose is shown as it is. */
  snap(body: Body): void {
    const shown = this.#shown.get(body);
    if (shown) shown.easing = new Easing();
  }

  /**
   * `interpolated` are the bodies whose `smooth` playback has just set. Those in `after` are shown a fraction of the way
   * there from `before`. Returns all that may have moved.
   */
  show(
    bodies: ReadonlyMap<number, Body>,
    interpolated: Body[],
    [before, after]: States[],
    fraction: number,
    time: number,
  ): Body[] {
    for (const body of interpolated) {
      const shown = this.#shown.get(body);
      if (shown) shown.interpolated = copyPose(body.smooth);
    }
    for (const id of after.keys()) {
      const body = bodies.get(id);
      if (!body || this.#shown.has(body)) continue;
      const pose = copyPose(body.smooth);
      this.#shown.set(body, { easing: new Easing(), isPredicted: false, interpolated: pose, drawn: pose });
    }
    const moved = new Set(interpolated);
    for (const [body, shown] of this.#shown) {
      const row = after.get(body.id) as Row | undefined;
      if (row) blendBody(body, (before.get(body.id) as Row | undefined) ?? row, row, fraction);
      const source = row ? copyPose(body.smooth) : shown.interpolated;
      if (shown.isPredicted !== !!row) {
        shown.easing = new Easing();
        shown.easing.absorb(shown.drawn, source);
      }
      shown.isPredicted = !!row;
      shown.easing.decay(Math.max(0, time - this.#time));
      shown.easing.show(source, body.smooth);
      const drawn = copyPose(body.smooth);
      if (!isSame(drawn, shown.drawn)) moved.add(body);
      shown.drawn = drawn;
      if (bodies.get(body.id) !== body || (!row && shown.easing.isOver)) this.#shown.delete(body);
    }
    this.#time = time;
    return [...moved];
  }
}
