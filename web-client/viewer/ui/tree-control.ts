// Picks a bounding-volume tree for a body, and slides through its levels.
import type { Body, TreeKind, TreeLevel } from "../../src/index.ts";
import { drawTreeLevel } from "../draw/tree-level.ts";
import type { Viewer } from "../viewer.ts";
import { count, element } from "./dom.ts";
import { messageOf } from "./notices.ts";

const TREES: Record<TreeKind, string> = {
  octree: "Octree spheres",
  medial: "Medial spheres",
  aabb: "Aligned boxes",
  kdop: "k-DOPs",
  obb: "Oriented boxes",
};

/** Each level has up to 8 times the volumes of the last. A deeper medial tree would take long to build. */
const depthOf = (kind: TreeKind) => (kind === "medial" ? 3 : 4);

export function createTreeControl({ world, sceneView }: Viewer, body: Body, signal: AbortSignal): HTMLElement {
  const options = Object.entries(TREES).map(([kind, label]) => new Option(label, kind));
  const choice = element("select", { ariaLabel: "Tree" }, new Option("None", ""), ...options);
  const slider = element("input", { type: "range", ariaLabel: "Level", min: "0", value: "2", hidden: true });
  const caption = element("p", "numeric");
  let levels: TreeLevel[] = [];
  let drawn = new AbortController();

  function show(): void {
    const level = levels.at(slider.valueAsNumber);
    drawn.abort();
    drawn = new AbortController();
    slider.hidden = !level;
    caption.textContent = "";
    if (!level || signal.aborted) return;
    const volumes = level.spheres
      ? count(level.spheres.length, "sphere")
      : count(level.boxes?.length ?? 0, "box", "boxes");
    caption.textContent = `Level ${slider.value}: ${volumes}`;
    drawTreeLevel(sceneView, body, level, drawn.signal);
  }

  async function load(): Promise<void> {
    const kind = choice.value as TreeKind | "";
    levels = [];
    show();
    if (!kind) return;
    caption.textContent = "Building…";
    try {
      const built = await world.server.tree(world.name, body.id, kind, depthOf(kind));
      if (choice.value !== kind) return;
      levels = built;
      slider.max = String(levels.length - 1);
      show();
    } catch (error) {
      caption.textContent = messageOf(error);
    }
  }

  choice.onchange = load;
  slider.oninput = show;
  signal.addEventListener("abort", () => drawn.abort());
  return element("div", "", element("div", "property", element("span", "", "Tree"), choice), slider, caption);
}
