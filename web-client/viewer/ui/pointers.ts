// Other people's pointers, and what they hold.
import { Box3, Color, Vector3 } from "three";
import type { Pointer } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import { Lines } from "../draw/lines.ts";
import type { Viewer } from "../viewer.ts";
import { element, fill } from "./dom.ts";
import { titleOf } from "./inspector.ts";
import { pin } from "./pin.ts";

/** More pointers than this would hide the scene. */
const MAX_POINTERS = 32;
/** Exponential smoothing: the fraction of a pointer's distance to its latest position that remains after one second. */
const LAG = 1e-6;

const box = new Box3();
const point = new Vector3();

export function createPointers({ world, sceneView, worldRenderer }: Viewer): HTMLElement {
  const layer = element("div", "");
  const outlines = new Lines(sceneView, { onTop: true });
  let shown = new Map<number, { pointer: Pointer; tag: HTMLElement; place: Vector3 }>();

  function tagFor({ client, holding }: Pointer): HTMLElement {
    const held = world.body(holding ?? 0) ?? world.soft.get(holding ?? 0);
    const tag = element("div", "pointer", element("span", "", `Guest ${client}`, held && ` holds ${titleOf(held)}`));
    tag.style.color = colorOf(client);
    return tag;
  }

  function outlineHeld(): void {
    for (const { pointer } of shown.values()) {
      const held = worldRenderer.renderables.get(pointer.holding ?? 0);
      if (held) outlines.box(held.bounds(box), new Color(colorOf(pointer.client)));
    }
  }

  world.on("pointers", ({ pointers }) => {
    const others = pointers.filter(({ client }) => client !== world.client);
    others.sort((a, b) => Number(!a.holding) - Number(!b.holding));
    shown = new Map(
      others.slice(0, MAX_POINTERS).map((pointer) => {
        const place = shown.get(pointer.client)?.place ?? new Vector3(...pointer.position);
        return [pointer.client, { pointer, place, tag: tagFor(pointer) }];
      }),
    );
    fill(layer, ...[...shown.values()].map(({ tag }) => tag));
    outlines.show(outlineHeld);
  });

  sceneView.everyFrame("overlay", (seconds) => {
    for (const { pointer, tag, place } of shown.values()) {
      pin(tag, place.lerp(point.fromArray(pointer.position), 1 - LAG ** seconds), sceneView);
    }
    if (worldRenderer.changed) outlines.show(outlineHeld);
  });
  return layer;
}
