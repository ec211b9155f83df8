// What the figures of all soft bodies share.
import { type Box3, type Ray, Vector3 } from "three";
import type { Soft } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import type { Figure } from "./figure.ts";
import type { Stage } from "./stage.ts";

/** Radians by which a ray may miss a point of a thin thing and still pick it. */
const PICK_ANGLE = 0.012;

const from = new Vector3();

export const softColor = (soft: Soft): string => soft.color ?? colorOf(soft.id);

export abstract class PointsFigure implements Figure {
  protected readonly stage: Stage;
  protected readonly soft: Soft;
  /** Relative to the stage's root. */
  protected readonly points: Float32Array;

  constructor(soft: Soft, stage: Stage) {
    this.soft = soft;
    this.stage = stage;
    this.points = new Float32Array(soft.smooth.points.length);
  }

  update(): void {
    const origin = this.stage.root.position.toArray();
    for (let i = 0; i < this.points.length; i++) this.points[i] = this.soft.smooth.points[i] - origin[i % 3];
  }

  bounds(target: Box3): Box3 {
    return target.setFromArray(this.soft.smooth.points);
  }

  hit(ray: Ray): Vector3 | undefined {
    return this.hitPoint(ray, 0);
  }

  protected hitPoint(ray: Ray, radius: number): Vector3 | undefined {
    let best: Vector3 | undefined;
    for (let i = 0; i < this.points.length; i += 3) {
      const distance = from.fromArray(this.soft.smooth.points, i).distanceTo(ray.origin);
      const near = ray.distanceToPoint(from) < radius + PICK_ANGLE * distance;
      if (near && (!best || distance < best.distanceTo(ray.origin))) best = from.clone();
    }
    return best;
  }

  abstract remove(): void;
}
