// The surfaces that are stretched over a soft body's points.
import { Vector3 } from "three";
import type { Mesh } from "../../src/index.ts";
import { CREASES, crease } from "./surface.ts";

export interface Skin {
  vertexCount: number;
  indices: ArrayLike<number>;
  uvs?: number[];
  /** Writes the vertices from the points, both as x, y, z, x, y, z… It says if it also wrote the normals. */
  stretch(points: Float32Array, positions: Float32Array, normals: Float32Array): "with normals" | undefined;
}

const centre = new Vector3();
const tangent = new Vector3();
const across = new Vector3();
const other = new Vector3();
const normal = new Vector3();

/** Two triangles for each cell of a grid whose points go row by row. */
function gridIndices(columns: number, rows: number, first = 0): number[] {
  const indices: number[] = [];
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const corner = first + row * columns + column;
      indices.push(corner, corner + 1, corner + columns + 1, corner, corner + columns + 1, corner + columns);
    }
  }
  return indices;
}

/** `width` and `height` are in metres, and so are the uvs. */
export function clothSkin([columns, rows]: [number, number], width: number, height: number): Skin {
  const vertexCount = columns * rows;
  const uvs = Array.from({ length: vertexCount }, (_, point) => [
    ((point % columns) / (columns - 1)) * width,
    (Math.floor(point / columns) / (rows - 1)) * height,
  ]).flat();
  return {
    vertexCount,
    uvs,
    indices: gridIndices(columns, rows),
    stretch: (points, positions) => void positions.set(points),
  };
}

export function solidSkin(shape: Float64Array, triangles: Mesh["triangles"]): Skin {
  const vertices = Array.from({ length: shape.length / 3 }, (_, point) => centre.fromArray(shape, 3 * point).toArray());
  const { sources, indices } = crease({ vertices, triangles }, CREASES.solid);
  return {
    vertexCount: sources.length,
    indices,
    stretch(points, positions) {
      for (let i = 0; i < positions.length; i++) positions[i] = points[3 * sources[Math.floor(i / 3)] + (i % 3)];
      return undefined;
    },
  };
}

/** A tube around each of `strands` runs of `length` points. `radius` takes the position along a strand, from 0 to 1. */
export function tubeSkin(strands: number, length: number, sides: number, radius: (along: number) => number): Skin {
  const ring = Array.from({ length: sides + 1 }, (_, side) => (2 * Math.PI * side) / sides);
  const [cosines, sines] = [ring.map(Math.cos), ring.map(Math.sin)];
  const tubes = Array.from({ length: strands }, (_, strand) =>
    gridIndices(ring.length, length, strand * length * ring.length),
  );

  function stretch(points: Float32Array, positions: Float32Array, normals: Float32Array): "with normals" {
    for (let point = 0; point < strands * length; point++) {
      const step = point % length;
      tangent.fromArray(points, 3 * (point + Number(step < length - 1)));
      tangent.sub(other.fromArray(points, 3 * (point - Number(step > 0)))).normalize();
      // Parallel transport: each ring's frame is the previous one projected across the tangent, so the tube does not
      // twist.
      // The first frame is an arbitrary direction that no strand is likely to follow.
      if (step === 0) across.set(0.53, 0.28, 0.8);
      across.addScaledVector(tangent, -across.dot(tangent)).normalize();
      other.crossVectors(tangent, across);
      const size = radius(step / (length - 1));
      for (let side = 0; side < ring.length; side++) {
        const offset = 3 * (point * ring.length + side);
        normal.copy(across).multiplyScalar(cosines[side]).addScaledVector(other, sines[side]).toArray(normals, offset);
        centre
          .fromArray(points, 3 * point)
          .addScaledVector(normal, size)
          .toArray(positions, offset);
      }
    }
    return "with normals";
  }
  return { vertexCount: strands * length * ring.length, indices: tubes.flat(), stretch };
}
