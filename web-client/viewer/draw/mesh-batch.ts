// Any number of different meshes in one draw call, such as the pieces of a shattered wall.
import { BatchedMesh, type BufferGeometry, type Material, type Object3D } from "three";
import type { Slot } from "./instances.ts";

export class MeshBatch {
  readonly #batch: BatchedMesh;
  readonly #held = new Map<BufferGeometry, { id: number; users: number }>();
  #vertexCapacity = 1 << 12;
  #indexCapacity = 1 << 13;

  constructor(parent: Object3D, material: Material) {
    this.#batch = new BatchedMesh(64, this.#vertexCapacity, this.#indexCapacity, material);
    this.#batch.frustumCulled = this.#batch.perObjectFrustumCulled = this.#batch.sortObjects = false;
    this.#batch.castShadow = this.#batch.receiveShadow = !material.transparent;
    parent.add(this.#batch);
  }

  add(geometry: BufferGeometry): Slot {
    const batch = this.#batch;
    const held = this.#held.get(geometry) ?? this.#hold(geometry);
    if (batch.instanceCount === batch.maxInstanceCount) batch.setInstanceCount(2 * batch.maxInstanceCount);
    const instance = batch.addInstance(held.id);
    held.users++;
    batch.visible = true;
    return {
      setMatrix: (matrix) => batch.setMatrixAt(instance, matrix),
      setColor: (color) => batch.setColorAt(instance, color),
      remove: () => {
        batch.deleteInstance(instance);
        batch.visible = batch.instanceCount > 0;
        if (--held.users > 0) return;
        batch.deleteGeometry(held.id);
        this.#held.delete(geometry);
      },
    };
  }

  /** Adds a geometry. If the buffers are full, they are compacted, and grown until they are at least half empty. */
  #hold(geometry: BufferGeometry): { id: number; users: number } {
    const batch = this.#batch;
    const vertices = geometry.attributes.position.count;
    const indices = geometry.index?.count ?? 0;
    if (vertices > batch.unusedVertexCount || indices > batch.unusedIndexCount) {
      if (this.#held.size > 0 || batch.unusedVertexCount < this.#vertexCapacity) batch.optimize();
      this.#vertexCapacity = Math.max(
        this.#vertexCapacity,
        2 * (this.#vertexCapacity - batch.unusedVertexCount) + vertices,
      );
      this.#indexCapacity = Math.max(this.#indexCapacity, 2 * (this.#indexCapacity - batch.unusedIndexCount) + indices);
      batch.setGeometrySize(this.#vertexCapacity, this.#indexCapacity);
    }
    const held = { id: batch.addGeometry(geometry), users: 0 };
    this.#held.set(geometry, held);
    return held;
  }
}
