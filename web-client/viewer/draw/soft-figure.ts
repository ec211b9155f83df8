import type { Soft } from "../../src/index.ts";
import type { Batches } from "./batches.ts";
import type { Figure } from "./figure.ts";
import { SkinFigure } from "./skin-figure.ts";
import { clothSkin, solidSkin, tubeSkin } from "./skins.ts";
import { SpringsFigure } from "./springs-figure.ts";
import type { Stage } from "./stage.ts";

export function createSoftFigure(soft: Soft, stage: Stage, batches: Batches): Figure {
  switch (soft.type) {
    case "cloth":
      return new SkinFigure(soft, stage, clothSkin(soft.resolution, Math.hypot(...soft.u), Math.hypot(...soft.v)));
    case "solid":
      return new SkinFigure(soft, stage, solidSkin(soft.points, soft.triangles ?? []));
    case "rope":
      return new SkinFigure(
        soft,
        stage,
        tubeSkin(1, soft.segments + 1, 8, () => soft.radius ?? 0.02),
      );
    case "hair": {
      const root = (0.4 * soft.length) / Math.sqrt(Math.max(soft.strands, 400));
      return new SkinFigure(
        soft,
        stage,
        tubeSkin(soft.strands, soft.segments + 1, 3, (along) => root * (1 - 0.85 * along ** 2)),
      );
    }
    default:
      return new SpringsFigure(soft, (soft.springs ?? []) as number[][], stage, batches);
  }
}
