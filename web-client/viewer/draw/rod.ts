import { Matrix4, Object3D, Quaternion, Vector3 } from "three";

const matrix = new Matrix4();
const middle = new Vector3();
const along = new Vector3();
const size = new Vector3();
const rotation = new Quaternion();

/** Returns the matrix that stretches a primitive between two points. The next call overwrites it. */
export function rodMatrix(from: Vector3, to: Vector3, width: number): Matrix4 {
  const length = along.subVectors(to, from).length();
  rotation.setFromUnitVectors(Object3D.DEFAULT_UP, length > 0 ? along.divideScalar(length) : Object3D.DEFAULT_UP);
  return matrix.compose(middle.lerpVectors(from, to, 0.5), rotation, size.set(width, length || 1e-9, width));
}

/** The same for a ball at a point. */
export function beadMatrix(centre: Vector3, width: number): Matrix4 {
  return matrix.makeScale(width, width, width).setPosition(centre);
}
