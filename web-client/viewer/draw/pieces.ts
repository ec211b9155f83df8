// Splits each type of shape into the geometries that draw it.
import { BufferGeometry, Matrix4, Quaternion, Vector3 } from "three";
import type { Mesh, Pose, Shape } from "../../src/index.ts";
import type { Pattern } from "./materials.ts";
import { BOX, CYLINDER, type Primitive, SPHERE } from "./primitives.ts";
import { CREASES, geometryOf } from "./surface.ts";

export interface Piece {
  geometry: Primitive | BufferGeometry;
  pattern: Pattern;
  /** Transforms from the geometry's frame to the body's. */
  matrix: Matrix4;
  /** Whether it is a sensor, if its part says. */
  sensor?: boolean;
}

/** A hull with more vertices than this probably approximates a round shape, and is shaded smooth. */
const FACETED_HULL = 100;

const ONE = new Vector3(1, 1, 1);
const position = new Vector3();
const rotation = new Quaternion();

export function poseMatrix(pose: Partial<Pose>, target = new Matrix4()): Matrix4 {
  return target.compose(
    position.fromArray(pose.position ?? [0, 0, 0]),
    rotation.fromArray(pose.rotation ?? [0, 0, 0, 1]),
    ONE,
  );
}

export const geometryOfPiece = ({ geometry }: Piece): BufferGeometry =>
  geometry instanceof BufferGeometry ? geometry : geometry.lods[geometry.lods.length - 1];

function primitive(geometry: Primitive, width: number, height: number, depth = width, y = 0): Piece {
  return {
    geometry,
    pattern: geometry.pattern,
    matrix: new Matrix4().makeScale(width, height, depth).setPosition(0, y, 0),
  };
}

/** A plane has no pieces, because GroundRenderable draws it. Any other type is drawn from the mesh that it names. */
export function piecesOf(shape: Shape, meshes: ReadonlyMap<string, Mesh>): Piece[] {
  switch (shape.type) {
    case "box":
      return [primitive(BOX, ...shape.size)];
    case "sphere":
      return [primitive(SPHERE, 2 * shape.radius, 2 * shape.radius)];
    case "cylinder":
      return [primitive(CYLINDER, 2 * shape.radius, shape.height)];
    case "capsule": {
      const width = 2 * shape.radius;
      const caps = [-0.5, 0.5].map((end) => primitive(SPHERE, width, width, width, end * shape.length));
      return shape.length > 0 ? [primitive(CYLINDER, width, shape.length), ...caps] : caps;
    }
    case "compound":
      return shape.parts.flatMap((part) =>
        piecesOf(part.shape, meshes).map((piece) => ({
          ...piece,
          sensor: piece.sensor ?? part.sensor,
          matrix: poseMatrix(part).multiply(piece.matrix),
        })),
      );
    case "plane":
      return [];
    default:
      return surfaceOf(shape, meshes.get(shape.mesh ?? ""));
  }
}

function surfaceOf(shape: Shape, mesh: Mesh | undefined): Piece[] {
  if (!mesh) return [];
  if (shape.type === "heightfield") {
    return [{ geometry: geometryOf(mesh, CREASES.rolling), pattern: "terrain", matrix: new Matrix4() }];
  }
  const faceted = shape.type === "hull" && mesh.vertices.length <= FACETED_HULL;
  const scale = shape.type === "mesh" ? (shape.scale ?? 1) : 1;
  const geometry = geometryOf(mesh, faceted ? CREASES.flat : CREASES.curved);
  return [{ geometry, pattern: "none", matrix: new Matrix4().makeScale(scale, scale, scale) }];
}
