// An arrow on each moving body.
import { Box3, Color, Vector3 } from "three";
import { reloadWithVelocities, velocitiesInAddress } from "../address.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { Arrows } from "./arrows.ts";

/** An arrow ends where its body would be after this many seconds. */
export const ARROW_SECONDS = 0.75;
/** In m/s. Anything slower is shown as at rest. */
export const STILL = 0.05;

const VELOCITY = new Color("#111826");

const box = new Box3();
const from = new Vector3();
const to = new Vector3();

export function drawVelocities({ world, hasVelocities, sceneView, worldRenderer }: Viewer): Watched<boolean> {
  const arrows = new Arrows(sceneView, VELOCITY);
  const on = new Watched(velocitiesInAddress());
  let drawnFrom = 0;

  function build(): void {
    for (const { id, smooth } of world.bodies.values()) {
      if (!smooth.velocity || to.fromArray(smooth.velocity).length() < STILL) continue;
      if (!worldRenderer.boundsOf(id, box)) continue;
      arrows.add(box.getCenter(from), to.multiplyScalar(ARROW_SECONDS).clampLength(0, sceneView.distance / 2));
    }
  }

  function draw(): void {
    drawnFrom = sceneView.distance;
    arrows.show(() => on.value && build());
  }

  on.watch((wanted) => (wanted && !hasVelocities ? reloadWithVelocities() : draw()));
  sceneView.everyFrame(
    "overlay",
    () => on.value && (worldRenderer.changed || Math.abs(drawnFrom / sceneView.distance - 1) > 0.01) && draw(),
  );
  return on;
}
