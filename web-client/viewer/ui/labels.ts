// Text that follows places in the scene: other people's pointers, and bodies' labels.
import { Box3, Color, Vector3 } from "three";
import type { Pointer } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import { Lines } from "../draw/lines.ts";
import type { Stage } from "../draw/stage.ts";
import { bodyHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";
import { element, fill } from "./dom.ts";
import { titleOf } from "./inspector.ts";

/** More than these would only hide the scene. */
const MOST_POINTERS = 32;
const MOST_LABELS = 64;
/** The share of its way that a pointer has left after a second. */
const LAG = 1e-6;

const box = new Box3();
const point = new Vector3();

function pin(tag: HTMLElement, place: Vector3, { camera }: Stage): void {
  const { x, y, z } = point.copy(place).project(camera);
  tag.hidden = Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1;
  tag.style.translate = `${(x + 1) * 50}vw ${(1 - y) * 50}dvh`;
}

export function createLabels(viewer: Viewer): HTMLElement {
  return element("div", "labels", createPointers(viewer), createBodyLabels(viewer));
}

function createPointers({ world, stage, picture }: Viewer): HTMLElement {
  const layer = element("div", "");
  const outlines = new Lines(stage, { onTop: true });
  let shown = new Map<number, { pointer: Pointer; tag: HTMLElement; place: Vector3 }>();

  function tagFor({ client, holding }: Pointer): HTMLElement {
    const held = world.body(holding ?? 0) ?? world.soft.get(holding ?? 0);
    const tag = element("div", "pointer", element("span", "", `Guest ${client}`, held && ` holds ${titleOf(held)}`));
    tag.style.color = colorOf(client);
    return tag;
  }

  function outlineHeld(): void {
    for (const { pointer } of shown.values()) {
      const held = picture.figures.get(pointer.holding ?? 0);
      if (held) outlines.box(held.bounds(box), new Color(colorOf(pointer.client)));
    }
  }

  world.on("pointers", ({ pointers }) => {
    const others = pointers.filter(({ client }) => client !== world.client);
    others.sort((a, b) => Number(!a.holding) - Number(!b.holding));
    shown = new Map(
      others.slice(0, MOST_POINTERS).map((pointer) => {
        const place = shown.get(pointer.client)?.place ?? new Vector3(...pointer.position);
        return [pointer.client, { pointer, place, tag: tagFor(pointer) }];
      }),
    );
    fill(layer, ...[...shown.values()].map(({ tag }) => tag));
    outlines.show(outlineHeld);
  });

  stage.everyFrame("overlay", (seconds) => {
    for (const { pointer, tag, place } of shown.values()) {
      pin(tag, place.lerp(point.fromArray(pointer.position), 1 - LAG ** seconds), stage);
    }
    if (picture.changed) outlines.show(outlineHeld);
  });
  return layer;
}

function createBodyLabels({ world, stage, picture }: Viewer): HTMLElement {
  const layer = element("div", "");
  const tags = new Map<number, HTMLElement>();

  function unlabel(id: number): void {
    tags.get(id)?.remove();
    tags.delete(id);
  }

  function label(id: number): void {
    const text = bodyHints(world.body(id)?.data).label;
    unlabel(id);
    if (text && tags.size < MOST_LABELS)
      tags.set(id, layer.appendChild(element("div", "label", element("span", "", text))));
  }

  for (const id of world.bodies.keys()) label(id);
  world.on("added", ({ bodies }) => bodies.map(({ id }) => label(id)));
  world.on("removed", ({ bodies }) => bodies.map(({ id }) => unlabel(id)));
  world.on("changed", ({ id }) => label(id));
  stage.everyFrame("overlay", () => {
    for (const [id, tag] of tags) {
      const bounds = picture.figures.get(id)?.bounds(box);
      if (bounds && !bounds.isEmpty()) pin(tag, bounds.getCenter(new Vector3()).setY(bounds.max.y), stage);
      else tag.hidden = true;
    }
  });
  return layer;
}
