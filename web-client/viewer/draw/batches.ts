// Sorts all that is drawn into one batch for each kind of geometry and material.
import { BufferGeometry } from "three";
import { Instances, type Slot } from "./instances.ts";
import type { Finish, Pattern } from "./materials.ts";
import { MeshBatch } from "./mesh-batch.ts";
import type { Primitive } from "./primitives.ts";
import type { Stage } from "./stage.ts";

function remember<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class Batches {
  readonly #stage: Stage;
  readonly #instances = new Map<string, Instances>();
  readonly #meshes = new Map<string, MeshBatch>();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  add(form: Primitive | BufferGeometry, finish: Finish, pattern: Pattern): Slot {
    const { root, materials } = this.#stage;
    if (form instanceof BufferGeometry) {
      const create = () => new MeshBatch(root, materials.get("meshes", finish, pattern));
      return remember(this.#meshes, `${finish} ${pattern}`, create).add(form);
    }
    const create = () => new Instances(root, form, materials.get("instances", finish, pattern));
    return remember(this.#instances, `${form.details[0].id} ${finish} ${pattern}`, create).add();
  }
}
