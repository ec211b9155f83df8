// Coloured line segments in one draw call, rebuilt whenever they change.
import {
  type Box3,
  BufferAttribute,
  BufferGeometry,
  type Color,
  LineBasicMaterial,
  LineSegments,
  type Matrix4,
  Vector3,
} from "three";
import type { SceneView } from "./scene-view.ts";

/** The corners at the ends of a box's edges. A corner's three bits choose between the low and high x, y and z. */
const EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

const point = new Vector3();

export class Lines {
  readonly #sceneView: SceneView;
  readonly #lines: LineSegments;
  #positions = new Float32Array(0);
  #colors = new Float32Array(0);
  #count = 0;

  constructor(sceneView: SceneView, { onTop }: { onTop: boolean }) {
    const look = { vertexColors: true, toneMapped: false, fog: false, transparent: true, depthTest: !onTop };
    this.#sceneView = sceneView;
    this.#lines = new LineSegments(new BufferGeometry(), new LineBasicMaterial(look));
    this.#lines.frustumCulled = this.#lines.visible = false;
    sceneView.root.add(this.#lines);
  }

  /** Replaces the lines with those that `build` adds. */
  show(build: () => void): void {
    this.#count = 0;
    build();
    if (this.#count === 0 && !this.#lines.visible) return;
    const { geometry } = this.#lines;
    geometry.setDrawRange(0, this.#count);
    geometry.attributes.position.needsUpdate = geometry.attributes.color.needsUpdate = true;
    this.#lines.visible = this.#count > 0;
    this.#sceneView.redraw();
  }

  segment(from: Vector3, to: Vector3, color: Color): void {
    this.#vertex(point.copy(from), color);
    this.#vertex(point.copy(to), color);
  }

  box({ min, max }: Box3, color: Color, matrix?: Matrix4): void {
    if (min.x > max.x) return;
    for (const corner of EDGES) {
      point.set((corner & 1 ? max : min).x, (corner & 2 ? max : min).y, (corner & 4 ? max : min).z);
      this.#vertex(matrix ? point.applyMatrix4(matrix) : point, color);
    }
  }

  #vertex(place: Vector3, color: Color): void {
    const offset = 3 * this.#count++;
    if (offset === this.#positions.length) this.#grow();
    place.sub(this.#sceneView.root.position).toArray(this.#positions, offset);
    color.toArray(this.#colors, offset);
  }

  #grow(): void {
    const doubled = (old: Float32Array) => {
      const larger = new Float32Array(2 * old.length || 3 * 256);
      larger.set(old);
      return larger;
    };
    this.#positions = doubled(this.#positions);
    this.#colors = doubled(this.#colors);
    this.#lines.geometry.dispose();
    this.#lines.geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(this.#positions, 3))
      .setAttribute("color", new BufferAttribute(this.#colors, 3));
  }
}
