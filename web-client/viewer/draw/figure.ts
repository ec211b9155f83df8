// What the viewer needs of anything that it draws for a body or soft body.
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

export interface Figure {
  /** Follows the item's smooth state. */
  update(): void;
  /** The box around it in the world's axes; empty for what has no end. */
  bounds(target: Box3): Box3;
  /** Where a ray first meets it. */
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
