// An arrow on each moving body.
import { Box3, Color, Vector3 } from "three";
import { reloadWithVelocities, velocitiesInAddress } from "../address.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { Arrows } from "./arrows.ts";

/** An arrow reaches to where its body would be after this long. */
export const ARROW_SECONDS = 0.75;
/** In m/s. Anything slower is shown as at rest. */
export const STILL = 0.05;

const VELOCITY = new Color("#111826");

const box = new Box3();
const from = new Vector3();
const to = new Vector3();

export function drawVelocities({ world, hasVelocities, stage, picture }: Viewer): Watched<boolean> {
  const arrows = new Arrows(stage, VELOCITY);
  const on = new Watched(velocitiesInAddress());
  let drawnFrom = 0;

  function lay(): void {
    for (const { id, smooth } of world.bodies.values()) {
      if (!smooth.velocity || to.fromArray(smooth.velocity).length() < STILL) continue;
      if (!picture.boundsOf(id, box)) continue;
      arrows.add(box.getCenter(from), to.multiplyScalar(ARROW_SECONDS).clampLength(0, stage.distance / 2));
    }
  }

  function draw(): void {
    drawnFrom = stage.distance;
    arrows.show(() => on.value && lay());
  }

  on.watch((wanted) => (wanted && !hasVelocities ? reloadWithVelocities() : draw()));
  stage.everyFrame(
    "overlay",
    () => on.value && (picture.changed || Math.abs(drawnFrom / stage.distance - 1) > 0.01) && draw(),
  );
  return on;
}
