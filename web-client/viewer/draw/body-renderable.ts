// Draws a rigid body.
import { Box3, Color, Matrix4, type Ray, Vector3 } from "three";
import type { Body, Mesh, Shape } from "../../src/index.ts";
import { colorOf, SLATE, STONE } from "../colors.ts";
import { bodyHints } from "../hints.ts";
import type { Batches } from "./batches.ts";
import type { Slot } from "./instances.ts";
import { type Finish, isFinish } from "./materials.ts";
import { geometryOfPiece, type Piece, piecesOf, poseMatrix } from "./pieces.ts";
import { SPHERE } from "./primitives.ts";
import { hitGeometry, nearest, type Renderable } from "./renderable.ts";
import { Wheels } from "./wheels.ts";

const SENSOR = "#35d07f";
const WATER = "#1f8fd6";
const GRASS = "#86b96a";
/** In metres. */
const TALL_WALL = 2.5;
/** What is drawn for water in the shape of a plane. */
const SEA: Shape = { type: "box", size: [2000, 0.002, 2000] };

const pose = new Matrix4();
const placed = new Matrix4();
const box = new Box3();
const point = new Vector3();
const color = new Color();

/** A tall static wall with no colour probably encloses the scene. It is drawn as glass, so that it hides nothing. */
function isEnclosure({ shape, motion, color }: Body): boolean {
  if (motion !== "static" || color || shape.type !== "box") return false;
  const [width, height, depth] = shape.size;
  return height > TALL_WALL && Math.min(width, depth) < height / 2 && Math.max(width, depth) > height / 2;
}

function finishOf(body: Body): Finish {
  const { finish } = bodyHints(body.data);
  if (isFinish(finish)) return finish;
  if (body.water) return "tinted";
  if (body.sensor || isEnclosure(body)) return "glass";
  return body.motion === "static" ? "matte" : "gloss";
}

export function bodyColor(body: Body): string {
  if (body.color) return body.color;
  if (body.water) return WATER;
  if (body.sensor) return SENSOR;
  if (body.shape.type === "heightfield") return GRASS;
  if (body.motion === "static") return STONE;
  return body.motion === "kinematic" ? SLATE : colorOf(body.id);
}

export class BodyRenderable implements Renderable {
  /** The bounding box in the body's own frame. */
  readonly extent = new Box3();
  readonly #body: Body;
  readonly #origin: Vector3;
  readonly #pieces: Piece[];
  readonly #slots: Slot[];
  readonly #wheels: Wheels | undefined;
  readonly #boundingRadius: number;
  /** Clicks pass through water, and glass that cannot be moved. */
  readonly #pickable: boolean;

  constructor(body: Body, meshes: ReadonlyMap<string, Mesh>, batches: Batches, origin: Vector3) {
    const finish = finishOf(body);
    this.#body = body;
    this.#origin = origin;
    this.#pickable = !body.water && (finish !== "glass" || body.motion !== "static");
    this.#pieces = piecesOf(body.shape.type === "plane" ? SEA : body.shape, meshes);
    this.#slots = this.#pieces.map(({ geometry, pattern, sensor }) =>
      batches.add(
        geometry,
        sensor ? "glass" : finish,
        body.water || (pattern === "quarters" && finish !== "gloss") ? "none" : pattern,
      ),
    );
    this.#wheels = body.vehicle && new Wheels(body.vehicle.wheels, body.smooth, batches);
    color.set(bodyColor(body));
    for (const slot of this.#slots) slot.setColor(color);
    for (const piece of this.#pieces) this.extent.union(boundsOfPiece(piece, piece.matrix));
    this.#boundingRadius = this.extent.max.clone().max(this.extent.min.clone().negate()).length();
    this.update();
  }

  update(): void {
    poseMatrix(this.#body.smooth, pose).setPosition(point.fromArray(this.#body.smooth.position).sub(this.#origin));
    for (let index = 0; index < this.#slots.length; index++) {
      this.#slots[index].setMatrix(placed.multiplyMatrices(pose, this.#pieces[index].matrix));
    }
    this.#wheels?.update(this.#body.smooth, pose);
  }

  bounds(target: Box3): Box3 {
    poseMatrix(this.#body.smooth, pose);
    target.makeEmpty();
    if (this.#body.shape.type === "plane") return target;
    for (const piece of this.#pieces) target.union(boundsOfPiece(piece, placed.multiplyMatrices(pose, piece.matrix)));
    return target;
  }

  hit(ray: Ray): Vector3 | undefined {
    if (!this.#pickable || ray.distanceToPoint(point.fromArray(this.#body.smooth.position)) > this.#boundingRadius)
      return undefined;
    poseMatrix(this.#body.smooth, pose);
    const hitPiece = (piece: Piece) =>
      hitGeometry(ray, geometryOfPiece(piece), placed.multiplyMatrices(pose, piece.matrix));
    return nearest(ray, this.#pieces.map(hitPiece));
  }

  remove(): void {
    for (const slot of this.#slots) slot.remove();
    this.#wheels?.remove();
  }
}

function boundsOfPiece(piece: Piece, matrix: Matrix4): Box3 {
  if (piece.geometry === SPHERE) {
    box.min.copy(box.max.setFromMatrixPosition(matrix));
    return box.expandByScalar(matrix.getMaxScaleOnAxis() / 2);
  }
  const geometry = geometryOfPiece(piece);
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  return box.copy(geometry.boundingBox as Box3).applyMatrix4(matrix);
}
