// The shoot tool: a click fires a steel ball at the point clicked.
import { Vector3 } from "three";
import { attempt } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { onGesture } from "./gestures.ts";

/** In m/s, m and kg. */
const SPEED = 60;
const RADIUS = 0.16;
const MASS = 25;

export function startShooting({ world, sceneView, worldRenderer }: Viewer, signal: AbortSignal): void {
  function fire(event: PointerEvent): void {
    const ray = sceneView.ray(event);
    const muzzle = ray.at(1, new Vector3());
    const mark = worldRenderer.pick(ray)?.point ?? ray.at(sceneView.distance, new Vector3());
    const seconds = Math.min(mark.distanceTo(muzzle) / SPEED, 2);
    // The ball falls by g t² / 2 in its flight time t, so adding -g t / 2 to its velocity makes it hit the mark.
    const velocity = ray.direction.multiplyScalar(SPEED).addScaledVector(new Vector3(...world.gravity), -seconds / 2);
    const ball = {
      shape: { type: "sphere", radius: RADIUS } as const,
      position: muzzle.toArray(),
      velocity: velocity.toArray(),
      mass: MASS,
      restitution: 0.2,
      rolling_resistance: 0.1,
      color: "#aab3c0",
      data: { finish: "metal" },
    };
    attempt(world.spawn({ bodies: [ball] }));
  }
  onGesture(sceneView.canvas, signal, () => ({ tap: fire }));
}
