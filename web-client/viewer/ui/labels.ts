// Text over bodies: their labels, and with the velocity arrows their masses and speeds.
import { Box3, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import { STILL } from "../draw/velocities.ts";
import { bodyHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";
import type { Watched } from "../watched.ts";
import { element } from "./dom.ts";
import { pin } from "./pin.ts";

/** More labels than these would hide the scene. */
const MAX_LABELS = 64;
const MAX_READINGS = 16;

const box = new Box3();
const top = new Vector3();

const canMove = ({ motion }: Body) => motion !== "static";

/** The stream's velocities are good to about 0.01 m/s, so a second decimal would flicker. */
function readingsOf({ mass, smooth }: Body): string[] {
  const speed = Math.hypot(...(smooth.velocity ?? [0]));
  const readings = [mass && `${Number(mass.toPrecision(3))} kg`, speed >= STILL && `${speed.toFixed(1)} m/s`];
  return readings.filter((reading) => typeof reading === "string");
}

/** Raises each label over those before it that it would cover. All are measured before any moves, for one layout. */
function spread(tags: HTMLElement[]): void {
  const placed: { left: number; right: number; top: number; bottom: number }[] = [];
  const boxes = tags.map((tag) => tag.children[0].getBoundingClientRect());
  tags.forEach((tag, index) => {
    const { left, right, height, bottom } = boxes[index];
    const natural = bottom - Number.parseFloat(tag.style.marginTop || "0");
    let foot = natural;
    for (const other of placed.sort((a, b) => b.bottom - a.bottom)) {
      if (left < other.right && right > other.left && foot > other.top && foot - height < other.bottom)
        foot = other.top;
    }
    tag.style.marginTop = `${foot - natural}px`;
    placed.push({ left, right, top: foot - height, bottom: foot });
  });
}

export function createLabels({ world, sceneView, worldRenderer }: Viewer, measuring: Watched<boolean>): HTMLElement {
  const layer = element("div", "");
  let tags = new Map<Body, HTMLElement>();
  let withReadings = false;
  let stale = true;

  function choose(): void {
    const bodies = [...world.bodies.values()];
    withReadings = measuring.value && bodies.filter(canMove).length <= MAX_READINGS;
    const labelled = bodies.filter((body) => bodyHints(body.data).label || (withReadings && canMove(body)));
    tags = new Map(labelled.slice(0, MAX_LABELS).map((body) => [body, element("div", "label", element("span", ""))]));
    layer.replaceChildren(...tags.values());
    stale = false;
  }

  function show(tag: HTMLElement, body: Body): void {
    const lines = [bodyHints(body.data).label, ...(withReadings ? readingsOf(body) : [])];
    const text = lines.filter(Boolean).join("\n");
    if (tag.textContent !== text) tag.children[0].textContent = text;
    if (!text || !worldRenderer.boundsOf(body.id, box)) tag.hidden = true;
    else pin(tag, box.getCenter(top).setY(box.max.y), sceneView);
  }

  const chooseAgain = () => {
    stale = true;
  };
  for (const type of ["added", "removed", "changed"] as const) world.on(type, chooseAgain);
  measuring.watch(chooseAgain);
  sceneView.everyFrame("overlay", () => {
    if (stale) choose();
    tags.forEach(show);
    spread([...tags.values()].filter((tag) => !tag.hidden));
  });
  return layer;
}
