// Lines over the scene: contacts, bounding boxes, paths, and the box around the selected body.
import { Box3, Color, Vector3 } from "three";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { BodyFigure } from "./body-figure.ts";
import { Lines } from "./lines.ts";
import { poseMatrix } from "./pieces.ts";

const POINT = new Color("#e5173f");
const NORMAL = new Color("#0a58f5");
const BOUNDS = new Color("#0b8f5a");
const PATH = new Color("#7a3ff0");
const SELECTION = new Color("#111826");
const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

const box = new Box3();
const from = new Vector3();
const to = new Vector3();

/** Returns the switches, by their labels. */
export function createOverlays(viewer: Viewer): Record<string, Watched<boolean>> {
  drawSelection(viewer);
  return {
    "Contact points and normals": drawContacts(viewer),
    "Bounding boxes": drawWhileOn(viewer, (lines) => {
      for (const figure of viewer.picture.figures.values()) lines.box(figure.bounds(box), BOUNDS);
    }),
    Paths: drawWhileOn(viewer, (lines) => {
      for (const { path } of viewer.world.bodies.values()) {
        const stops = path?.keys.map((key) => new Vector3().fromArray(key.position ?? [0, 0, 0])) ?? [];
        for (let stop = 1; stop < stops.length; stop++) lines.segment(stops[stop - 1], stops[stop], PATH);
      }
    }),
  };
}

function drawWhileOn({ stage, picture }: Viewer, lay: (lines: Lines) => void): Watched<boolean> {
  const lines = new Lines(stage, { onTop: false });
  const on = new Watched(false);
  const draw = () => lines.show(() => on.value && lay(lines));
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
