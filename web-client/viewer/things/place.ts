// Where new things appear, and in what colour.
import { MathUtils, Ray, Vector3 } from "three";
import type { Vector } from "../../src/index.ts";
import { COLORS } from "../colors.ts";
import type { Viewer } from "../viewer.ts";

export interface ScreenPlace {
  clientX: number;
  clientY: number;
}

const DOWN = new Vector3(0, -1, 0);

/** In the air over a place in the window, or else over the middle of the view, and above whatever lies there. */
export function dropPoint({ stage, picture }: Viewer, place?: ScreenPlace): Vector {
  const pointed = place && picture.pick(stage.ray(place))?.point;
  const scatter = new Vector3().randomDirection().setY(0).multiplyScalar(0.6);
  const point = pointed && pointed.distanceTo(stage.focus) < 3 * stage.distance ? pointed : scatter.add(stage.focus);
  const height = MathUtils.clamp(stage.distance / 6, 1.5, 6);
  const top = picture.pick(new Ray(point.clone().setY(point.y + height), DOWN))?.point.y ?? point.y;
  return [point.x, Math.max(top, point.y) + height, point.z];
}

export const anyColor = (): string => COLORS[Math.floor(Math.random() * COLORS.length)];
