// The base class of the renderables of soft bodies.
import { type Box3, type Ray, Vector3 } from "three";
import type { Soft } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import type { Renderable } from "./renderable.ts";
import type { SceneView } from "./scene-view.ts";

/** A ray picks a point that it misses by less than this angle, in radians, so that thin bodies can be clicked. */
const PICK_ANGLE = 0.012;

const from = new Vector3();

export const softColor = (soft: Soft): string => soft.color ?? colorOf(soft.id);

export abstract class PointsRenderable implements Renderable {
  protected readonly sceneView: SceneView;
  protected readonly soft: Soft;
  /** The points' coordinates, relative to the scene view's root. */
  protected readonly points: Float32Array;

  constructor(soft: Soft, sceneView: SceneView) {
    this.soft = soft;
    this.sceneView = sceneView;
    this.points = new Float32Array(soft.smooth.points.length);
  }

  update(): void {
    const origin = this.sceneView.root.position.toArray();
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
