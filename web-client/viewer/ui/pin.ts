import { Vector3 } from "three";
import type { SceneView } from "../draw/scene-view.ts";

const point = new Vector3();

/** Puts an element over a place in the scene, or hides it if that is out of view. */
export function pin(tag: HTMLElement, place: Vector3, { camera }: SceneView): void {
  const { x, y, z } = point.copy(place).project(camera);
  tag.hidden = ![x, y, z].every((part) => Math.abs(part) <= 1);
  tag.style.setProperty("--x", `${(x + 1) * 50}vw`);
  tag.style.setProperty("--y", `${(1 - y) * 50}dvh`);
}
