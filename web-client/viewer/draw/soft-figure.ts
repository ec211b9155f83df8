// A soft body on the screen.
import {
  type Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  DynamicDrawUsage,
  Float32BufferAttribute,
  Mesh,
  type Ray,
  Uint32BufferAttribute,
  Vector3,
} from "three";
import type { Soft } from "../../src/index.ts";
import { colorOf, SLATE } from "../colors.ts";
import type { Batches } from "./batches.ts";
import { type Figure, hitGeometry } from "./figure.ts";
import type { Slot } from "./instances.ts";
import { COIL, CYLINDER, SPHERE } from "./primitives.ts";
import { beadMatrix, rodMatrix } from "./rod.ts";
import { clothSkin, type Skin, solidSkin, tubeSkin } from "./skins.ts";
import type { Stage } from "./stage.ts";

/** Radians by which a ray may miss a point of a thin thing and still pick it. */
const PICK_ANGLE = 0.012;
/** More springs than this are drawn straight. */
const MOST_COILS = 64;

const from = new Vector3();
const to = new Vector3();

export const softColor = (soft: Soft): string => soft.color ?? colorOf(soft.id);

export function createSoftFigure(soft: Soft, stage: Stage, batches: Batches): Figure {
  switch (soft.type) {
    case "cloth":
      return new SkinFigure(soft, stage, clothSkin(soft.resolution, Math.hypot(...soft.u), Math.hypot(...soft.v)));
    case "solid":
      return new SkinFigure(soft, stage, solidSkin(soft.points ?? [], soft.triangles ?? []));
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

abstract class PointsFigure implements Figure {
  protected readonly stage: Stage;
  protected readonly soft: Soft;
  /** Relative to the stage's root. */
  protected readonly points: Float32Array;

  constructor(soft: Soft, stage: Stage) {
    this.soft = soft;
    this.stage = stage;
    this.points = new Float32Array(soft.smooth.length);
  }

  update(): void {
    const origin = this.stage.root.position.toArray();
    for (let i = 0; i < this.points.length; i++) this.points[i] = this.soft.smooth[i] - origin[i % 3];
  }

  bounds(target: Box3): Box3 {
    return target.setFromArray(this.soft.smooth);
  }

  hit(ray: Ray): Vector3 | undefined {
    return this.hitPoint(ray, 0);
  }

  protected hitPoint(ray: Ray, radius: number): Vector3 | undefined {
    let best: Vector3 | undefined;
    for (let i = 0; i < this.points.length; i += 3) {
      const distance = from.fromArray(this.soft.smooth, i).distanceTo(ray.origin);
      const near = ray.distanceToPoint(from) < radius + PICK_ANGLE * distance;
      if (near && (!best || distance < best.distanceTo(ray.origin))) best = from.clone();
    }
    return best;
  }

  abstract remove(): void;
}

class SkinFigure extends PointsFigure {
  readonly #skin: Skin;
  readonly #mesh: Mesh;

  constructor(soft: Soft, stage: Stage, skin: Skin) {
    super(soft, stage);
    const geometry = new BufferGeometry().setIndex(new Uint32BufferAttribute(skin.indices, 1));
    for (const name of ["position", "normal"]) {
      geometry.setAttribute(
        name,
        new BufferAttribute(new Float32Array(3 * skin.vertexCount), 3).setUsage(DynamicDrawUsage),
      );
    }
    geometry.setAttribute("color", new Float32BufferAttribute(vertexColors(soft, skin.vertexCount), 3));
    if (skin.uvs) geometry.setAttribute("uv", new Float32BufferAttribute(skin.uvs, 2));
    const finish = soft.type === "solid" || soft.type === "hair" ? "gloss" : "matte";
    this.#skin = skin;
    this.#mesh = new Mesh(geometry, stage.materials.get("soft", finish, skin.uvs ? "weave" : "none"));
    this.#mesh.castShadow = this.#mesh.receiveShadow = true;
    this.#mesh.frustumCulled = false;
    stage.root.add(this.#mesh);
    this.update();
  }

  override update(): void {
    super.update();
    const { geometry } = this.#mesh;
    const { position, normal } = geometry.attributes;
    if (!this.#skin.stretch(this.points, position.array as Float32Array, normal.array as Float32Array)) {
      geometry.computeVertexNormals();
    }
    position.needsUpdate = normal.needsUpdate = true;
  }

  override hit(ray: Ray): Vector3 | undefined {
    if (this.soft.type === "hair") return super.hit(ray);
    const { geometry, matrixWorld } = this.#mesh;
    geometry.computeBoundingSphere();
    return hitGeometry(ray, geometry, matrixWorld) ?? (this.soft.type === "rope" ? super.hit(ray) : undefined);
  }

  remove(): void {
    this.#mesh.removeFromParent().geometry.dispose();
  }
}

/** Strands of hair differ a little in shade, or they would merge into one mass. */
function vertexColors(soft: Soft, count: number): number[] {
  const color = new Color(softColor(soft));
  const strandSize = soft.type === "hair" ? count / soft.strands : count;
  return Array.from({ length: count }, (_, vertex) => {
    const shade = 1 - 0.5 * ((Math.floor(vertex / strandSize) * 0.7548777) % 1);
    return [color.r * shade, color.g * shade, color.b * shade];
  }).flat();
}

class SpringsFigure extends PointsFigure {
  readonly #springs: number[][];
  readonly #beads: Slot[];
  readonly #wires: Slot[];
  readonly #beadWidth: number;
  readonly #wireWidth: number;

  constructor(soft: Soft, springs: number[][], stage: Stage, batches: Batches) {
    super(soft, stage);
    const lengths = springs.map(
      ([i, j, , , rest]) => rest ?? from.fromArray(soft.smooth, 3 * i).distanceTo(to.fromArray(soft.smooth, 3 * j)),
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
