// Marks over the scene: velocities, trails, contacts, bounding boxes, paths, and the box around the selected body.
import { Box3, Color, Vector3 } from "three";
import { worldHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { BodyFigure } from "./body-figure.ts";
import { Lines } from "./lines.ts";
import { poseMatrix } from "./pieces.ts";
import { drawTrails } from "./trails.ts";
import { drawVelocities } from "./velocities.ts";

const POINT = new Color("#e5173f");
const NORMAL = new Color("#0a58f5");
const BOUNDS = new Color("#0b8f5a");
const PATH = new Color("#7a3ff0");
const SELECTION = new Color("#111826");
const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

const box = new Box3();
const from = new Vector3();
const to = new Vector3();

/** Returns the switches, by the names that a scene's `show` has for them. */
export function createOverlays(viewer: Viewer) {
  const switches = {
    velocities: drawVelocities(viewer),
    trails: drawTrails(viewer),
    contacts: drawContacts(viewer),
    boxes: drawWhileOn(viewer, layBoxes),
    paths: drawWhileOn(viewer, layPaths),
  };
  const shown = worldHints(viewer.world.data).show ?? [];
  for (const [name, on] of Object.entries(switches)) on.value ||= shown.includes(name);
  drawSelection(viewer);
  return switches;
}

function layBoxes(lines: Lines, { picture }: Viewer): void {
  for (const figure of picture.figures.values()) lines.box(figure.bounds(box), BOUNDS);
}

function layPaths(lines: Lines, { world }: Viewer): void {
  for (const { path } of world.bodies.values()) {
    const stops = path?.keys.flatMap(({ position }) => (position ? [new Vector3(...position)] : [])) ?? [];
    for (let stop = 1; stop < stops.length; stop++) lines.segment(stops[stop - 1], stops[stop], PATH);
  }
}

function drawWhileOn(viewer: Viewer, lay: (lines: Lines, viewer: Viewer) => void): Watched<boolean> {
  const { stage, picture } = viewer;
  const lines = new Lines(stage, { onTop: false });
  const on = new Watched(false);
  const draw = () => lines.show(() => on.value && lay(lines, viewer));
  on.watch(draw);
  stage.everyFrame("overlay", () => picture.changed && draw());
  return on;
}

function drawContacts({ world, stage }: Viewer): Watched<boolean> {
  const lines = new Lines(stage, { onTop: true });
  const on = new Watched(false);
  let stop: (() => void) | undefined;

  function layContact(contact: number[]): void {
    const size = stage.distance / 250;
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
    if (wanted) stop = world.on("contact_points", ({ points }) => lines.show(() => points.forEach(layContact)));
  });
  return on;
}

function drawSelection({ world, stage, picture, selected }: Viewer): void {
  const lines = new Lines(stage, { onTop: false });

  function lay(): void {
    const figure = picture.figures.get(selected.value ?? 0);
    const body = world.body(selected.value ?? 0);
    const margin = stage.distance / 500;
    if (figure instanceof BodyFigure && body) {
      lines.box(box.copy(figure.extent).expandByScalar(margin), SELECTION, poseMatrix(body.smooth));
    } else if (figure) {
      lines.box(figure.bounds(box), SELECTION);
    }
  }

  selected.watch(() => lines.show(lay));
  stage.everyFrame("overlay", () => picture.changed && lines.show(lay));
}
