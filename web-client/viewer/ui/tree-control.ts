// Picks a bounding-volume tree for a body, and slides through its levels.
import type { Body, TreeKind, TreeLevel } from "../../src/index.ts";
import { drawTreeLevel } from "../draw/tree-figure.ts";
import type { Viewer } from "../viewer.ts";
import { count, element } from "./dom.ts";
import { messageOf } from "./notices.ts";

/** A sphere has 8 children and a box 2, so both reach some hundreds of volumes. */
const TREES: Record<TreeKind, { label: string; depth: number }> = {
  octree: { label: "Octree spheres", depth: 3 },
  medial: { label: "Medial spheres", depth: 3 },
  aabb: { label: "Aligned boxes", depth: 8 },
  kdop: { label: "k-DOPs", depth: 8 },
  obb: { label: "Oriented boxes", depth: 8 },
};

export function createTreeControl({ world, stage }: Viewer, body: Body, signal: AbortSignal): HTMLElement {
  const options = Object.entries(TREES).map(([kind, { label }]) => new Option(label, kind));
  const choice = element("select", { ariaLabel: "Tree" }, new Option("None", ""), ...options);
  const slider = element("input", { type: "range", ariaLabel: "Level", min: "0", value: "2", hidden: true });
  const caption = element("p", "figures");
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
    drawTreeLevel(stage, body, level, drawn.signal);
  }

  async function load(): Promise<void> {
    const kind = choice.value as TreeKind | "";
    levels = [];
    show();
    if (!kind) return;
    caption.textContent = "Building…";
    try {
      const built = await world.server.tree(world.name, body.id, kind, TREES[kind].depth);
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
