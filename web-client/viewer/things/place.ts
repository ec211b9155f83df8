// Where new things appear, and in what colour.
import { MathUtils, Ray, Vector3 } from "three";
import type { Vector } from "../../src/index.ts";
import { COLORS } from "../colors.ts";
import { worldHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";

export interface ScreenPoint {
  clientX: number;
  clientY: number;
}

const DOWN = new Vector3(0, -1, 0);

/** Returns a point in the air above what is under the pointer, or else above the middle of the view. */
export function dropPoint({ world, sceneView, worldRenderer }: Viewer, place?: ScreenPoint): Vector {
  const pointed = place && worldRenderer.pick(sceneView.ray(place))?.point;
  const { drop, target } = worldHints(world.data);
  const looksAtTarget = target !== undefined && sceneView.focus.distanceTo(new Vector3(...target)) < 1;
  const scatter = new Vector3().randomDirection().setY(0).multiplyScalar(0.6);
  const point =
    pointed && pointed.distanceTo(sceneView.focus) < 3 * sceneView.distance
      ? pointed
      : scatter.add(drop && looksAtTarget ? new Vector3(...drop) : sceneView.focus);
  const height = MathUtils.clamp(sceneView.distance / 6, 1.5, 6);
  const top = worldRenderer.pick(new Ray(point.clone().setY(point.y + height), DOWN))?.point.y ?? point.y;
  return [point.x, Math.max(top, point.y) + height, point.z];
}

export const anyColor = (): string => COLORS[Math.floor(Math.random() * COLORS.length)];
