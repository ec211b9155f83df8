// A row of dots behind each moving body, at equal times, as in a photograph under a strobe light.
import { Box3, Color, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { bodyColor } from "./body-renderable.ts";
import { Instances, type Slot } from "./instances.ts";
import { SPHERE } from "./primitives.ts";
import { beadMatrix } from "./rod.ts";

const FLASH_SECONDS = 0.1;
const FLASHES = 50;
/** Only this many moving bodies leave trails: the oldest. */
const MAX_TRAILS = 32;
/** A fraction of the camera's distance. */
const DOT_WIDTH = 1 / 170;

const box = new Box3();

export function drawTrails({ world, sceneView, worldRenderer }: Viewer): Watched<boolean> {
  const dots = new Instances(sceneView.root, SPHERE, sceneView.materials.get("instances", "matte", "none"));
  const on = new Watched(false);
  const flashes: Slot[][] = [];
  let last: { tick: number; positions: Map<Body, Vector3> } | undefined;

  function keepOnly(count: number): void {
    for (const dot of flashes.splice(0, Math.max(flashes.length - count, 0)).flat()) dot.remove();
  }

  function clear(): void {
    keepOnly(0);
    last = undefined;
    sceneView.redraw();
  }

  function measure(): Map<Body, Vector3> {
    const positions = new Map<Body, Vector3>();
    for (const body of world.bodies.values()) {
      if (body.motion === "static" || !worldRenderer.boundsOf(body.id, box)) continue;
      positions.set(body, box.getCenter(new Vector3()));
    }
    return positions;
  }

  /** Adds the dots of one flash, which falls at the fraction `share` of the time between two frames. */
  function flash(before: Map<Body, Vector3>, after: Map<Body, Vector3>, share: number): void {
    const moved = [...after].filter(([body, place]) => before.get(body)?.equals(place) === false);
    const marks = moved.slice(0, MAX_TRAILS).map(([body, place]) => {
      const dot = dots.add();
      const centre = place.clone().lerp(before.get(body) ?? place, 1 - share);
      dot.setMatrix(beadMatrix(centre.sub(sceneView.root.position), DOT_WIDTH * sceneView.distance));
      dot.setColor(new Color(bodyColor(body)));
      return dot;
    });
    flashes.push(marks);
    keepOnly(FLASHES);
  }

  function follow(): void {
    const now = { tick: worldRenderer.tick, positions: measure() };
    const period = FLASH_SECONDS * world.rate;
    if (last && now.tick - last.tick < FLASHES * period) {
      for (let tick = period * (Math.floor(last.tick / period) + 1); tick <= now.tick; tick += period) {
        flash(last.positions, now.positions, (tick - last.tick) / (now.tick - last.tick));
      }
    }
    last = now;
  }

  on.watch(clear);
  world.on("hello", clear);
  sceneView.everyFrame("overlay", () => on.value && worldRenderer.changed && follow());
  return on;
}
