// Groups everything that is drawn into one batch, and so one draw call, for each geometry and material.
import { BufferGeometry } from "three";
import { Instances, type Slot } from "./instances.ts";
import type { Finish, Pattern } from "./materials.ts";
import { MeshBatch } from "./mesh-batch.ts";
import type { Primitive } from "./primitives.ts";
import type { SceneView } from "./scene-view.ts";

function remember<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class Batches {
  readonly #sceneView: SceneView;
  readonly #instances = new Map<string, Instances>();
  readonly #meshes = new Map<string, MeshBatch>();

  constructor(sceneView: SceneView) {
    this.#sceneView = sceneView;
  }

  add(geometry: Primitive | BufferGeometry, finish: Finish, pattern: Pattern): Slot {
    const { root, materials } = this.#sceneView;
    if (geometry instanceof BufferGeometry) {
      const create = () => new MeshBatch(root, materials.get("meshes", finish, pattern));
      return remember(this.#meshes, `${finish} ${pattern}`, create).add(geometry);
    }
    const create = () => new Instances(root, geometry, materials.get("instances", finish, pattern));
    return remember(this.#instances, `${geometry.lods[0].id} ${finish} ${pattern}`, create).add();
  }
}
