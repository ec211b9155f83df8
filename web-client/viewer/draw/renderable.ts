// The interface of everything that draws a body or soft body, and helpers for picking.
import {
  type Box3,
  type BufferGeometry,
  DoubleSide,
  type Matrix4,
  Mesh,
  MeshBasicMaterial,
  type Ray,
  Raycaster,
  type Vector3,
} from "three";

export interface Renderable {
  /** Moves it to the item's interpolated state. */
  update(): void;
  /** Its axis-aligned bounding box in the world. That of a plane is empty. */
  bounds(target: Box3): Box3;
  /** The first point at which the ray hits it. */
  hit(ray: Ray): Vector3 | undefined;
  remove(): void;
}

const caster = new Raycaster();
const probe = new Mesh(undefined, new MeshBasicMaterial({ side: DoubleSide }));

export function hitGeometry(ray: Ray, geometry: BufferGeometry, matrix: Matrix4): Vector3 | undefined {
  caster.ray.copy(ray);
  probe.geometry = geometry;
  probe.matrixWorld.copy(matrix);
  return caster.intersectObject(probe, false).at(0)?.point;
}

export function nearest(ray: Ray, points: (Vector3 | undefined)[]): Vector3 | undefined {
  const distance = (point: Vector3) => point.distanceToSquared(ray.origin);
  return points
    .filter((point) => point !== undefined)
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}
