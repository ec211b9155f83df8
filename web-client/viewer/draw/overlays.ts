// Overlays: velocities, trails, contacts, bounding boxes, paths, and the box around the selected body.
import { Box3, Color, Vector3 } from "three";
import { worldHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { BodyRenderable } from "./body-renderable.ts";
import { drawForces } from "./forces.ts";
import { Lines } from "./lines.ts";
import { poseMatrix } from "./pieces.ts";
import { drawTrails } from "./trails.ts";
import { drawVelocities } from "./velocities.ts";

const POINT = new Color("#e5173f");
const NORMAL = new Color("#0a58f5");
const BOUNDS = new Color("#0b8f5a");
const PATH = new Color("#7a3ff0");
const SELECTION = new Color("#111826");
/** These two are fractions of the camera's distance. */
const CONTACT_SIZE = 1 / 250;
const SELECTION_MARGIN = 1 / 500;
const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

const box = new Box3();
const from = new Vector3();
const to = new Vector3();

/** Returns a switch for each overlay, under the name that it has in a scene's `show` hint. */
export function createOverlays(viewer: Viewer) {
  const switches = {
    velocities: drawVelocities(viewer),
    forces: drawForces(viewer),
    trails: drawTrails(viewer),
    contacts: drawContacts(viewer),
    boxes: drawWhileOn(viewer, addBoxes),
    paths: drawWhileOn(viewer, addPaths),
  };
  const shown = worldHints(viewer.world.data).show ?? [];
  for (const [name, on] of Object.entries(switches)) on.value ||= shown.includes(name);
  drawSelection(viewer);
  return switches;
}

function addBoxes(lines: Lines, { worldRenderer }: Viewer): void {
  for (const renderable of worldRenderer.renderables.values()) lines.box(renderable.bounds(box), BOUNDS);
}

function addPaths(lines: Lines, { world }: Viewer): void {
  for (const { path } of world.bodies.values()) {
    const stops = path?.keys.flatMap(({ position }) => (position ? [new Vector3(...position)] : [])) ?? [];
    for (let stop = 1; stop < stops.length; stop++) lines.segment(stops[stop - 1], stops[stop], PATH);
  }
}

function drawWhileOn(viewer: Viewer, build: (lines: Lines, viewer: Viewer) => void): Watched<boolean> {
  const { sceneView, worldRenderer } = viewer;
  const lines = new Lines(sceneView, { onTop: false });
  const on = new Watched(false);
  const draw = () => lines.show(() => on.value && build(lines, viewer));
  on.watch(draw);
  sceneView.everyFrame("overlay", () => worldRenderer.changed && draw());
  return on;
}

function drawContacts({ world, sceneView }: Viewer): Watched<boolean> {
  const lines = new Lines(sceneView, { onTop: true });
  const on = new Watched(false);
  let stop: (() => void) | undefined;

  function addContact(contact: number[]): void {
    const size = CONTACT_SIZE * sceneView.distance;
    for (const axis of AXES) {
      from.fromArray(contact).addScaledVector(axis, -size);
      lines.segment(from, to.copy(from).addScaledVector(axis, 2 * size), POINT);
    }
    lines.segment(
      from.fromArray(contact),
      to
        .fromArray(contact, 3)
        .multiplyScalar(6 * size)
        .add(from),
      NORMAL,
    );
  }

  on.watch((wanted) => {
    stop?.();
    lines.show(() => {});
    if (wanted) stop = world.on("contact_points", ({ points }) => lines.show(() => points.forEach(addContact)));
  });
  return on;
}

function drawSelection({ world, sceneView, worldRenderer, selected }: Viewer): void {
  const lines = new Lines(sceneView, { onTop: false });

  function build(): void {
    const renderable = worldRenderer.renderables.get(selected.value ?? 0);
    const body = world.body(selected.value ?? 0);
    const margin = SELECTION_MARGIN * sceneView.distance;
    if (renderable instanceof BodyRenderable && body) {
      lines.box(box.copy(renderable.extent).expandByScalar(margin), SELECTION, poseMatrix(body.smooth));
    } else if (renderable) {
      lines.box(renderable.bounds(box), SELECTION);
    }
  }

  selected.watch(() => lines.show(build));
  sceneView.everyFrame("overlay", () => worldRenderer.changed && lines.show(build));
}
