// Faces with any number of corners, convex or not, to triangles.
import { ShapeUtils, Vector2, Vector3 } from "three";
import type { Mesh, Vector } from "../../../src/index.ts";

export function triangulate(vertices: Vector[], faces: number[][]): Mesh {
  const triangles = faces.flatMap((face, index) => {
    const stray = face.find((corner) => !vertices[corner]);
    if (stray !== undefined) throw new Error(`face ${index + 1} uses a vertex that the file does not have`);
    return face.length === 3 ? [face as Vector] : clipEars(vertices, face);
  });
  return { vertices, triangles };
}

/** Works in the face's own plane, found by Newell's method, where its corners run anticlockwise. */
function clipEars(vertices: Vector[], face: number[]): Vector[] {
  if (face.length < 3) return [];
  const first = new Vector3(...vertices[face[0]]);
  const corners = face.map((corner) => new Vector3(...vertices[corner]).sub(first));
  const normal = new Vector3();
  for (const [index, corner] of corners.entries())
    normal.add(corner.clone().cross(corners[(index + 1) % corners.length]));
  normal.normalize();
  const across = (Math.abs(normal.x) < 0.5 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0)).cross(normal).normalize();
  const up = normal.clone().cross(across);
  const flat = corners.map((corner) => new Vector2(corner.dot(across), corner.dot(up)));
  return ShapeUtils.triangulateShape(flat, []).map(([a, b, c]) => [face[a], face[b], face[c]]);
}
