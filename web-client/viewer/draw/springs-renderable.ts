// Draws a mass-spring system as balls and coils.
import { Color, type Ray, Vector3 } from "three";
import type { Soft } from "../../src/index.ts";
import { SLATE } from "../colors.ts";
import type { Batches } from "./batches.ts";
import type { Slot } from "./instances.ts";
import { PointsRenderable, softColor } from "./points-renderable.ts";
import { COIL, CYLINDER, SPHERE } from "./primitives.ts";
import { beadMatrix, rodMatrix } from "./rod.ts";
import type { SceneView } from "./scene-view.ts";

/** More springs than this are drawn straight. */
const MAX_COILS = 64;

const from = new Vector3();
const to = new Vector3();

export class SpringsRenderable extends PointsRenderable {
  readonly #springs: number[][];
  readonly #beads: Slot[];
  readonly #wires: Slot[];
  readonly #beadWidth: number;
  readonly #wireWidth: number;

  constructor(soft: Soft, springs: number[][], sceneView: SceneView, batches: Batches) {
    super(soft, sceneView);
    const lengths = springs.map(
      ([i, j, , , rest]) =>
        rest ?? from.fromArray(soft.smooth.points, 3 * i).distanceTo(to.fromArray(soft.smooth.points, 3 * j)),
    );
    const coiled = springs.length <= MAX_COILS;
    this.#springs = springs;
    this.#beadWidth = 0.2 * (lengths.reduce((sum, length) => sum + length, 0) / lengths.length || 1);
    this.#wireWidth = this.#beadWidth * (coiled ? 0.6 : 0.15);
    this.#beads = Array.from({ length: this.points.length / 3 }, () => batches.add(SPHERE, "gloss", "none"));
    this.#wires = springs.map(() => batches.add(coiled ? COIL : CYLINDER, "metal", "none"));
    const pinned = new Set(soft.pins?.map((pin) => (typeof pin === "number" ? pin : pin.point)));
    for (const [point, bead] of this.#beads.entries())
      bead.setColor(new Color(pinned.has(point) ? SLATE : softColor(soft)));
    for (const wire of this.#wires) wire.setColor(new Color(SLATE).multiplyScalar(3));
    this.update();
  }

  override update(): void {
    super.update();
    this.#beads.forEach((bead, point) => {
      bead.setMatrix(beadMatrix(from.fromArray(this.points, 3 * point), this.#beadWidth));
    });
    this.#springs.forEach(([i, j], spring) => {
      this.#wires[spring].setMatrix(
        rodMatrix(from.fromArray(this.points, 3 * i), to.fromArray(this.points, 3 * j), this.#wireWidth),
      );
    });
  }

  override hit(ray: Ray): Vector3 | undefined {
    return this.hitPoint(ray, this.#beadWidth / 2);
  }

  remove(): void {
    for (const slot of [...this.#beads, ...this.#wires]) slot.remove();
  }
}
