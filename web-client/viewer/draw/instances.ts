// Any number of copies of one primitive in one draw call.
import {
  type Color,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  type Matrix4,
  type Object3D,
} from "three";
import type { Primitive } from "./primitives.ts";

/** One drawn copy of a geometry. */
export interface Slot {
  /** `matrix` is relative to the scene view's root. */
  setMatrix(matrix: Matrix4): void;
  setColor(color: Color): void;
  remove(): void;
}

/** Above each of these instance counts, the next coarser level of detail is used. */
const LOD_THRESHOLDS = [100, 2000];
const INITIAL_CAPACITY = 64;

export class Instances {
  readonly #primitive: Primitive;
  /** These match the mesh's instances, which stay contiguous: the last one moves into the index of a removed one. */
  readonly #copies: { index: number }[] = [];
  #mesh: InstancedMesh;

  constructor(parent: Object3D, primitive: Primitive, material: Material) {
    this.#primitive = primitive;
    this.#mesh = this.#createMesh(material, INITIAL_CAPACITY);
    parent.add(this.#mesh);
    this.#recount();
  }

  add(): Slot {
    if (this.#copies.length === this.#mesh.instanceMatrix.count) this.#grow();
    const copy = { index: this.#copies.length };
    this.#copies.push(copy);
    this.#recount();
    return {
      setMatrix: (matrix) => {
        this.#mesh.setMatrixAt(copy.index, matrix);
        this.#mesh.instanceMatrix.needsUpdate = true;
      },
      setColor: (color) => {
        this.#mesh.setColorAt(copy.index, color);
        colorsOf(this.#mesh).needsUpdate = true;
      },
      remove: () => this.#remove(copy.index),
    };
  }

  #remove(index: number): void {
    const last = this.#copies.length - 1;
    for (const attribute of [this.#mesh.instanceMatrix, colorsOf(this.#mesh)]) {
      attribute.copyAt(index, attribute, last).needsUpdate = true;
    }
    this.#copies[index] = this.#copies[last];
    this.#copies[index].index = index;
    this.#copies.pop();
    this.#recount();
  }

  #recount(): void {
    const count = this.#copies.length;
    const { lods } = this.#primitive;
    this.#mesh.count = count;
    this.#mesh.visible = count > 0;
    this.#mesh.geometry =
      lods[Math.min(LOD_THRESHOLDS.filter((threshold) => count > threshold).length, lods.length - 1)];
  }

  #grow(): void {
    const old = this.#mesh;
    this.#mesh = this.#createMesh(old.material as Material, 2 * old.count);
    this.#mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    colorsOf(this.#mesh).array.set(colorsOf(old).array);
    old.parent?.add(this.#mesh).remove(old);
    old.dispose();
  }

  #createMesh(material: Material, capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(this.#primitive.lods[0], material, capacity);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
    mesh.frustumCulled = false;
    mesh.castShadow = mesh.receiveShadow = !material.transparent;
    return mesh;
  }
}

const colorsOf = (mesh: InstancedMesh) => mesh.instanceColor as InstancedBufferAttribute;
