import { ignore } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { isMovable } from "./grab.ts";
import { throttle } from "./throttle.ts";

const HOVER_MS = 80;

/** Shows the others where this pointer is, and this user what can be carried. */
export function sharePointer({ world, stage, picture }: Viewer): void {
  const share = throttle(HOVER_MS, (event: PointerEvent | undefined) => {
    if (world.role === "view" || stage.canvas.classList.contains("holding")) return;
    const hit = event && picture.pick(stage.ray(event));
    stage.canvas.classList.toggle("over-movable", hit !== undefined && isMovable(world, hit.id));
    const near = hit && hit.point.distanceTo(stage.focus) < 10 * stage.distance;
    ignore(world.pointer(near ? { position: hit.point.toArray() } : {}));
  });
  stage.canvas.addEventListener("pointermove", (event) => event.buttons === 0 && share(event));
  stage.canvas.addEventListener("pointerleave", () => share(undefined));
}
