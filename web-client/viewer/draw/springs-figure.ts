// Masses and springs on the screen.
import { Color, type Ray, Vector3 } from "three";
import type { Soft } from "../../src/index.ts";
import { SLATE } from "../colors.ts";
import type { Batches } from "./batches.ts";
import type { Slot } from "./instances.ts";
import { PointsFigure, softColor } from "./points-figure.ts";
import { COIL, CYLINDER, SPHERE } from "./primitives.ts";
import { beadMatrix, rodMatrix } from "./rod.ts";
import type { Stage } from "./stage.ts";

/** More springs than this are drawn straight. */
const MOST_COILS = 64;

const from = new Vector3();
const to = new Vector3();

export class SpringsFigure extends PointsFigure {
  readonly #springs: number[][];
  readonly #beads: Slot[];
  readonly #wires: Slot[];
  readonly #beadWidth: number;
  readonly #wireWidth: number;

  constructor(soft: Soft, springs: number[][], stage: Stage, batches: Batches) {
    super(soft, stage);
    const lengths = springs.map(
      ([i, j, , , rest]) =>
        rest ?? from.fromArray(soft.smooth.points, 3 * i).distanceTo(to.fromArray(soft.smooth.points, 3 * j)),
    );
    const coiled = springs.length <= MOST_COILS;
    this.#springs = springs;
    this.#beadWidth = 0.2 * (lengths.reduce((sum, length) => sum + length, 0) / lengths.length || 1);
    this.#wireWidth = this.#beadWidth * (coiled ? 0.6 : 0.15);
    this.#beads = Array.from({ length: this.points.length / 3 }, () => batches.add(SPHERE, "gloss", "none"));
    this.#wires = springs.map(() => batches.add(coiled ? COIL : CYLINDER, "metal", "none"));
    const pinned = new Set(soft.pins?.map((pin) => (typeof pin === "number" ? pin : pin.point)));
    for (const [point, bead] of this.#beads.entries())
      bead.paint(new Color(pinned.has(point) ? SLATE : softColor(soft)));
    for (const wire of this.#wires) wire.paint(new Color(SLATE).multiplyScalar(3));
    this.update();
  }

  override update(): void {
    super.update();
    this.#beads.forEach((bead, point) => {
      bead.place(beadMatrix(from.fromArray(this.points, 3 * point), this.#beadWidth));
    });
    this.#springs.forEach(([i, j], spring) => {
      this.#wires[spring].place(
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
