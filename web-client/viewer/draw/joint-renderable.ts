// Draws a joint: a ball at the anchor, a rod to each body that does not contain it, and a bar or spring between
// anchors.
import { type Box3, Color, Matrix4, Vector3 } from "three";
import type { Body, Joint, Pose } from "../../src/index.ts";
import type { Batches } from "./batches.ts";
import type { Slot } from "./instances.ts";
import { poseMatrix } from "./pieces.ts";
import { COIL, CYLINDER, type Primitive, SPHERE } from "./primitives.ts";
import { beadMatrix, rodMatrix } from "./rod.ts";

/** One of the joint's bodies, with its bounding box in its own frame. */
export interface Joined {
  body: Body;
  extent: Box3;
}

/** A point that is fixed to a body, or else to the world. */
interface Attachment {
  body: Body | undefined;
  local: Vector3;
}

interface Segment {
  slot: Slot;
  from: Attachment;
  to: Attachment | undefined;
  width: number;
}

const ROD_WIDTH_FRACTION = 0.025;
const MAX_ROD_WIDTH = 0.06;
const STEEL = new Color("#8792a3");
const pose = new Matrix4();
const from = new Vector3();
const to = new Vector3();

const attach = (joined: Joined | undefined, frame: Partial<Pose> | undefined): Attachment => ({
  body: joined?.body,
  local: new Vector3().fromArray(frame?.position ?? [0, 0, 0]),
});

/** A rod's width is a fraction of the smaller body's diagonal, up to a limit in metres. */
function rodWidth(ends: (Joined | undefined)[]): number {
  const sizes = ends.map((end) => end?.extent.getSize(new Vector3()).length() || Number.POSITIVE_INFINITY);
  return Math.min(ROD_WIDTH_FRACTION * Math.min(...sizes), MAX_ROD_WIDTH);
}

export class JointRenderable {
  readonly #segments: Segment[] = [];
  readonly #batches: Batches;
  readonly #origin: Vector3;

  constructor(joint: Joint, a: Joined | undefined, b: Joined | undefined, batches: Batches, origin: Vector3) {
    this.#batches = batches;
    this.#origin = origin;
    const width = rodWidth([a, b]);
    const onA = attach(a, joint.frame_a);
    const onB = attach(b, joint.frame_b);
    if (joint.type === "gear") return;
    this.#addRodToBody(a, onA, width);
    this.#addRodToBody(b, onB, width);
    if (joint.type === "distance" && joint.stiffness) this.#add(COIL, onA, onB, 7 * width);
    else if (joint.type === "distance" || joint.type === "slider") this.#add(CYLINDER, onA, onB, width);
    if (joint.type === "pulley") {
      const overA = attach(undefined, { position: joint.pulley_a ?? [0, 0, 0] });
      const overB = attach(undefined, { position: joint.pulley_b ?? [0, 0, 0] });
      this.#add(CYLINDER, onA, overA, width);
      this.#add(CYLINDER, overA, overB, width);
      this.#add(CYLINDER, overB, onB, width);
      for (const wheel of [overA, overB]) this.#add(SPHERE, wheel, undefined, 5 * width);
    }
    this.#add(SPHERE, onB, undefined, 2.5 * width);
    this.update();
  }

  update(): void {
    for (const segment of this.#segments) {
      this.#locate(segment.from, from);
      const { slot, width } = segment;
      slot.setMatrix(segment.to ? rodMatrix(from, this.#locate(segment.to, to), width) : beadMatrix(from, width));
    }
  }

  remove(): void {
    for (const { slot } of this.#segments) slot.remove();
  }

  #addRodToBody(joined: Joined | undefined, anchor: Attachment, width: number): void {
    if (!joined || joined.extent.isEmpty() || joined.extent.distanceToPoint(anchor.local) < width) return;
    this.#add(CYLINDER, { body: joined.body, local: joined.extent.getCenter(new Vector3()) }, anchor, width);
  }

  #add(geometry: Primitive, from: Attachment, to: Attachment | undefined, width: number): void {
    const slot = this.#batches.add(geometry, "metal", "none");
    slot.setColor(STEEL);
    this.#segments.push({ slot, from, to, width });
  }

  #locate({ body, local }: Attachment, target: Vector3): Vector3 {
    target.copy(local);
    if (body) target.applyMatrix4(poseMatrix(body.smooth, pose));
    return target.sub(this.#origin);
  }
}
