// Triangles to geometry that is smooth where the surface curves and sharp where it folds.
import { BufferAttribute, BufferGeometry, Float32BufferAttribute, Triangle, Vector3 } from "three";
import type { Mesh } from "../../src/index.ts";

/** Faces that meet at a smaller angle than these are shaded as one surface. */
export const CREASES = { flat: 0.02, curved: 0.65, solid: 1.2, rolling: Math.PI };

export interface Creased {
  /** For each vertex to draw, the given vertex that it is a copy of. */
  sources: number[];
  indices: Uint32Array;
}

/** Splits each vertex into one copy for each group of its faces that look the same way. */
export function crease({ vertices, triangles }: Mesh, angle: number): Creased {
  const limit = Math.cos(angle);
  const sources: number[] = [];
  const facings: number[] = [];
  const nextCopy: number[] = [];
  const firstCopy = new Int32Array(vertices.length).fill(-1);
  const indices = new Uint32Array(3 * triangles.length);
  const face = new Triangle();
  const normal = new Vector3();
  const facing = new Vector3();

  function copyFacingNormal(vertex: number): number {
    for (let copy = firstCopy[vertex]; copy >= 0; copy = nextCopy[copy]) {
      if (facing.fromArray(facings, 3 * copy).dot(normal) >= limit) return copy;
    }
    facings.push(normal.x, normal.y, normal.z);
    nextCopy.push(firstCopy[vertex]);
    firstCopy[vertex] = sources.push(vertex) - 1;
    return firstCopy[vertex];
  }

  triangles.forEach((corners, index) => {
    face.a.fromArray(vertices[corners[0]]);
    face.b.fromArray(vertices[corners[1]]);
    face.c.fromArray(vertices[corners[2]]);
    face.getNormal(normal);
    for (let corner = 0; corner < 3; corner++) indices[3 * index + corner] = copyFacingNormal(corners[corner]);
  });
  return { sources, indices };
}

const geometries = new WeakMap<Mesh, BufferGeometry>();

/** Made once for each mesh, and forgotten with it. */
export function geometryOf(mesh: Mesh, angle: number): BufferGeometry {
  let geometry = geometries.get(mesh);
  if (!geometry) {
    const { sources, indices } = crease(mesh, angle);
    geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
    geometry.setAttribute(
      "position",
      new Float32BufferAttribute(
        sources.flatMap((source) => mesh.vertices[source]),
        3,
      ),
    );
    geometry.computeVertexNormals();
    geometries.set(mesh, geometry);
  }
  return geometry;
}
