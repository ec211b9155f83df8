// The cannon: a click fires a steel ball at the place clicked.
import { Vector3 } from "three";
import { attempt } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { onGesture } from "./gestures.ts";

const SPEED = 60;
const RADIUS = 0.16;
const MASS = 25;

export function startShooting({ world, stage, picture }: Viewer, signal: AbortSignal): void {
  function fire(event: PointerEvent): void {
    const ray = stage.ray(event);
    const muzzle = ray.at(1, new Vector3());
    const mark = picture.pick(ray)?.point ?? ray.at(stage.distance, new Vector3());
    const seconds = Math.min(mark.distanceTo(muzzle) / SPEED, 2);
    // Aiming high by half the speed that the ball gains in falling brings it down on the mark.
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
  onGesture(stage.canvas, signal, () => ({ tap: fire }));
}
