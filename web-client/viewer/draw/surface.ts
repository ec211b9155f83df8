// Turns a mesh into geometry that is shaded smooth, but for creases where its faces meet at a sharp angle.
import { BufferAttribute, BufferGeometry, Float32BufferAttribute, Triangle, Vector3 } from "three";
import type { Mesh } from "../../src/index.ts";

/** Crease angles, in radians. Faces whose normals differ by less are shaded as one smooth surface. */
export const CREASES = { flat: 0.02, curved: 0.65, solid: 1.2, rolling: Math.PI };

export interface Creased {
  /** For each vertex to draw, the given vertex that it is a copy of. */
  sources: number[];
  indices: Uint32Array;
}

function faceNormals({ vertices, triangles }: Mesh): Vector3[] {
  const face = new Triangle();
  return triangles.map(([a, b, c]) => {
    face.a.fromArray(vertices[a]);
    face.b.fromArray(vertices[b]);
    face.c.fromArray(vertices[c]);
    return face.getNormal(new Vector3());
  });
}

/** Marks the vertices that have a face turned further than `angle` from the mean of their faces. */
function findFolds({ vertices, triangles }: Mesh, normals: Vector3[], angle: number): Uint8Array {
  const means = vertices.map(() => new Vector3());
  const folded = new Uint8Array(vertices.length);
  for (const [face, corners] of triangles.entries()) for (const vertex of corners) means[vertex].add(normals[face]);
  for (const [face, corners] of triangles.entries()) {
    for (const vertex of corners) if (means[vertex].angleTo(normals[face]) > angle) folded[vertex] = 1;
  }
  return folded;
}

/** Splits each vertex on a fold into one copy for each group of its faces that have similar normals. */
export function crease(mesh: Mesh, angle: number): Creased {
  const normals = faceNormals(mesh);
  const folded = findFolds(mesh, normals, 0.8 * angle);
  const limit = Math.cos(angle);
  const sources: number[] = [];
  const facings: Vector3[] = [];
  const nextCopy: number[] = [];
  const firstCopy = new Int32Array(mesh.vertices.length).fill(-1);

  function copyFacing(normal: Vector3, vertex: number): number {
    for (let copy = firstCopy[vertex]; copy >= 0; copy = nextCopy[copy]) {
      if (!folded[vertex] || facings[copy].dot(normal) >= limit) return copy;
    }
    facings.push(normal);
    nextCopy.push(firstCopy[vertex]);
    firstCopy[vertex] = sources.push(vertex) - 1;
    return firstCopy[vertex];
  }

  const indices = new Uint32Array(3 * normals.length).map((_, corner) => {
    const face = Math.floor(corner / 3);
    return copyFacing(normals[face], mesh.triangles[face][corner % 3]);
  });
  return { sources, indices };
}

const geometries = new WeakMap<Mesh, BufferGeometry>();

/** The geometry is cached for as long as the mesh lives. */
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
