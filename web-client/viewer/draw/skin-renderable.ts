// Draws rope, hair, cloth or a soft solid as a surface over its points.
import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DynamicDrawUsage,
  Float32BufferAttribute,
  Mesh,
  type Ray,
  Uint32BufferAttribute,
  type Vector3,
} from "three";
import type { Soft } from "../../src/index.ts";
import { PointsRenderable, softColor } from "./points-renderable.ts";
import { hitGeometry } from "./renderable.ts";
import type { SceneView } from "./scene-view.ts";
import type { Skin } from "./skins.ts";

/** The reciprocal of the plastic number. Its multiples, modulo 1, spread evenly and do not repeat. */
const SHADE_STEP = 0.7548777;

export class SkinRenderable extends PointsRenderable {
  readonly #skin: Skin;
  readonly #mesh: Mesh;

  constructor(soft: Soft, sceneView: SceneView, skin: Skin) {
    super(soft, sceneView);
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
    this.#mesh = new Mesh(geometry, sceneView.materials.get("soft", finish, skin.uvs ? "weave" : "none"));
    this.#mesh.castShadow = this.#mesh.receiveShadow = true;
    this.#mesh.frustumCulled = false;
    sceneView.root.add(this.#mesh);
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
    const shade = 1 - 0.5 * ((Math.floor(vertex / strandSize) * SHADE_STEP) % 1);
    return [color.r * shade, color.g * shade, color.b * shade];
  }).flat();
}
