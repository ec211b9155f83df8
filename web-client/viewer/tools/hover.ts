import { ignore } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { isMovable } from "./grab.ts";
import { throttle } from "./throttle.ts";

const HOVER_MS = 80;

/** Sends the pointer's position to other viewers, and changes the cursor over a body that can be dragged. */
export function sharePointer({ world, sceneView, worldRenderer }: Viewer): void {
  const share = throttle(HOVER_MS, (event: PointerEvent | undefined) => {
    if (world.role === "view" || sceneView.canvas.classList.contains("holding")) return;
    const hit = event && worldRenderer.pick(sceneView.ray(event));
    sceneView.canvas.classList.toggle("over-movable", hit !== undefined && isMovable(world, hit.id));
    const near = hit && hit.point.distanceTo(sceneView.focus) < 10 * sceneView.distance;
    ignore(world.pointer(near ? { position: hit.point.toArray() } : {}));
  });
  sceneView.canvas.addEventListener("pointermove", (event) => event.buttons === 0 && share(event));
  sceneView.canvas.addEventListener("pointerleave", () => share(undefined));
}
