// The things that one click drops into the world.
import { chooseFiles } from "../files/choose.ts";
import { MODEL_FILES, openFiles } from "../files/open.ts";
import { CATALOG, type Thing } from "../things/catalog.ts";
import { anyColor, dropPoint, type ScreenPoint } from "../things/place.ts";
import type { Viewer } from "../viewer.ts";
import { element, iconButton } from "./dom.ts";
import type { Icon } from "./icons.ts";
import { onKey } from "./keys.ts";
import { attempt } from "./notices.ts";

const KEYS = "1234567890";

function labelled(icon: Icon, label: string, action: () => void, key?: string): HTMLButtonElement {
  const made = iconButton(icon, label, action, key);
  made.append(element("span", "", label));
  return made;
}

export function createPalette(viewer: Viewer): HTMLElement {
  const { world, sceneView, role } = viewer;
  let pointer: ScreenPoint | undefined;
  sceneView.canvas.addEventListener("pointermove", (event) => {
    pointer = event;
  });
  sceneView.canvas.addEventListener("pointerleave", () => {
    pointer = undefined;
  });

  function spawn(thing: Thing, place?: ScreenPoint): void {
    const name = `${thing.label.toLowerCase()}-${Math.random().toString(36).slice(2, 8)}`;
    attempt(viewer.edits.spawn(thing.make(dropPoint(viewer, place), anyColor(), name)));
  }

  const things = CATALOG.map((thing, index) => {
    const key = KEYS.at(index);
    if (key) onKey([key], () => spawn(thing, pointer));
    return labelled(thing.icon, thing.label, () => spawn(thing), key);
  });
  const model = labelled("upload", "Model", async () =>
    openFiles(await chooseFiles(MODEL_FILES), world.server, viewer),
  );
  const palette = element("nav", { className: "palette panel", ariaLabel: "Palette" }, ...things, model);
  role.watch((now) => {
    palette.hidden = now === "view";
  });
  return palette;
}
