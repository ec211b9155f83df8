// A row of dots behind each moving body, at equal times, as in a photograph under a strobe light.
import { Box3, Color, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { bodyColor } from "./body-figure.ts";
import { Instances, type Slot } from "./instances.ts";
import { SPHERE } from "./primitives.ts";
import { beadMatrix } from "./rod.ts";

const FLASH_SECONDS = 0.1;
const FLASHES = 50;
/** Of the bodies that move, the oldest leave trails. */
const MOST_TRAILS = 32;
/** As a share of the camera's distance. */
const DOT_WIDTH = 1 / 170;

const box = new Box3();

export function drawTrails({ world, stage, picture }: Viewer): Watched<boolean> {
  const dots = new Instances(stage.root, SPHERE, stage.materials.get("instances", "matte", "none"));
  const on = new Watched(false);
  const flashes: Slot[][] = [];
  let last: { tick: number; places: Map<Body, Vector3> } | undefined;

  function keepOnly(count: number): void {
    for (const dot of flashes.splice(0, Math.max(flashes.length - count, 0)).flat()) dot.remove();
  }

  function clear(): void {
    keepOnly(0);
    last = undefined;
    stage.redraw();
  }

  function measure(): Map<Body, Vector3> {
    const places = new Map<Body, Vector3>();
    for (const body of world.bodies.values()) {
      if (body.motion === "static" || !picture.boundsOf(body.id, box)) continue;
      places.set(body, box.getCenter(new Vector3()));
    }
    return places;
  }

  /** A flash falls between two pictures, a `share` of the way from the one to the other. */
  function flash(before: Map<Body, Vector3>, after: Map<Body, Vector3>, share: number): void {
    const moved = [...after].filter(([body, place]) => before.get(body)?.equals(place) === false);
    const marks = moved.slice(0, MOST_TRAILS).map(([body, place]) => {
      const dot = dots.add();
      const centre = place.clone().lerp(before.get(body) ?? place, 1 - share);
      dot.place(beadMatrix(centre.sub(stage.root.position), DOT_WIDTH * stage.distance));
      dot.paint(new Color(bodyColor(body)));
      return dot;
    });
    flashes.push(marks);
    keepOnly(FLASHES);
  }

  function follow(): void {
    const now = { tick: picture.tick, places: measure() };
    const period = FLASH_SECONDS * world.rate;
    if (last && now.tick - last.tick < FLASHES * period) {
      for (let tick = period * (Math.floor(last.tick / period) + 1); tick <= now.tick; tick += period) {
        flash(last.places, now.places, (tick - last.tick) / (now.tick - last.tick));
      }
    }
    last = now;
  }

  on.watch(clear);
  world.on("hello", clear);
  stage.everyFrame("overlay", () => on.value && picture.changed && follow());
  return on;
}
