import type { Soft } from "../../src/index.ts";
import type { Batches } from "./batches.ts";
import type { Renderable } from "./renderable.ts";
import type { SceneView } from "./scene-view.ts";
import { SkinRenderable } from "./skin-renderable.ts";
import { clothSkin, solidSkin, tubeSkin } from "./skins.ts";
import { SpringsRenderable } from "./springs-renderable.ts";

export function createSoftRenderable(soft: Soft, sceneView: SceneView, batches: Batches): Renderable {
  switch (soft.type) {
    case "cloth":
      return new SkinRenderable(
        soft,
        sceneView,
        clothSkin(soft.resolution, Math.hypot(...soft.u), Math.hypot(...soft.v)),
      );
    case "solid":
      return new SkinRenderable(soft, sceneView, solidSkin(soft.points, soft.triangles ?? []));
    case "rope":
      return new SkinRenderable(
        soft,
        sceneView,
        tubeSkin(1, soft.segments + 1, 8, () => soft.radius ?? 0.02),
      );
    case "hair": {
      const root = (0.4 * soft.length) / Math.sqrt(Math.max(soft.strands, 400));
      return new SkinRenderable(
        soft,
        sceneView,
        tubeSkin(soft.strands, soft.segments + 1, 3, (along) => root * (1 - 0.85 * along ** 2)),
      );
    }
    default:
      return new SpringsRenderable(soft, (soft.springs ?? []) as number[][], sceneView, batches);
  }
}
