// Keeps the engine's confirmed world like a part of the replica: the same things, in the same states.
import type { Body, Joint } from "../items.ts";
import type { Replica } from "../replica.ts";
import type { Row } from "../wire/messages.ts";
import type { Mesh, Shape } from "../wire/scene.ts";
import { CONFIRMED, type Engine, FIELD } from "./engine.ts";

/**
 * A frame is rounded to 1 mm, 0.5° and 0.008 m/s or rad/s. A state within a little more than that of a frame's is left
 * alone, as the engine's own is then the more exact. The rotation's is the distance between two quaternions.
 */
const TOLERANCE = { position: 0.0015, rotation: 0.005, velocity: 0.012 };

/** What the engine has no use for. Nothing breaks in it, as only the server can number the pieces. */
const LEFT_OUT = [
  "smooth",
  "name",
  "data",
  "private_data",
  "visible_to",
  "break_impulse",
  "break_force",
  "break_torque",
];

const STILL = [0, 0, 0];

function differs(row: Row, state: Float64Array, first: number, count: number, tolerance: number, sign = 1): boolean {
  for (let i = first; i < first + count; i++) if (Math.abs(row[i] - sign * state[i]) > tolerance) return true;
  return false;
}

function wrongFields(row: Row, state: Float64Array): number {
  const turned = differs(row, state, 4, 4, TOLERANCE.rotation) && differs(row, state, 4, 4, TOLERANCE.rotation, -1);
  return (
    (differs(row, state, 1, 3, TOLERANCE.position) ? FIELD.position : 0) |
    (turned ? FIELD.rotation : 0) |
    (differs(row, state, 8, 3, TOLERANCE.velocity) ? FIELD.velocity : 0) |
    (differs(row, state, 11, 3, TOLERANCE.velocity) ? FIELD.angularVelocity : 0)
  );
}

export class Mirror {
  readonly #engine: Engine;
  readonly #replica: Replica;
  readonly #things = new Map<number, Body | Joint>();
  /** What the engine could not make, which is then interpolated. */
  readonly #refused = new WeakSet<Body | Joint>();
  /** The ids of its bodies that can move. */
  moving: number[] = [];

  constructor(engine: Engine, replica: Replica) {
    this.#engine = engine;
    this.#replica = replica;
  }

  has(id: number): boolean {
    return this.#things.has(id);
  }

  /** A body's joints go with it. */
  remove(id: number): void {
    if (!this.#things.delete(id)) return;
    this.#engine.remove(id);
    this.moving = this.moving.filter((each) => each !== id);
    for (const [joint, thing] of this.#things)
      if ("a" in thing && (thing.a === id || thing.b === id)) this.remove(joint);
  }

  /** Makes it hold just these bodies, and the joints among them. Returns whether anything changed. */
  hold(bodies: Set<Body>): boolean {
    const stale = [...this.#things.values()].filter((thing) => "shape" in thing && !bodies.has(thing));
    for (const { id } of stale) this.remove(id);
    const count = this.#things.size;
    for (const body of bodies) this.#add(body);
    for (const joint of this.#replica.joints.values()) {
      if (this.has(joint.a) && (!joint.b || this.has(joint.b))) this.#add(joint);
    }
    return stale.length > 0 || this.#things.size > count;
  }

  /** For bodies that the replica has as they are at the engine's tick. Returns whether any was wrong. */
  correct(ids: number[], isOwn: (body: Body) => boolean): boolean {
    let wasWrong = false;
    for (const [id, state] of this.#engine.read(CONFIRMED, ids)) {
      const body = this.#things.get(id) as Body;
      const row = [id, ...body.position, ...body.rotation, ...(body.velocity ?? STILL)];
      row.push(...(body.angular_velocity ?? STILL));
      const fields = body.path ? 0 : wrongFields(row, state);
      if (!fields) continue;
      // Another player's inputs are unknown, so their walker is taken to go on as it goes.
      const walk = body.motion === "walker" && body.controller && !isOwn(body) ? FIELD.walk : 0;
      this.#engine.correct(row, fields | walk);
      wasWrong = true;
    }
    return wasWrong;
  }

  #add(thing: Body | Joint): void {
    if (this.has(thing.id) || this.#refused.has(thing)) return;
    const meshes: Record<string, Mesh> = {};
    const definition = Object.fromEntries(Object.entries(thing).filter(([key]) => !LEFT_OUT.includes(key)));
    if ("shape" in thing) definition.shape = this.#translate(thing.shape, meshes);
    if (this.#engine.add({ meshes, ["shape" in thing ? "bodies" : "joints"]: [definition] })) {
      this.#refused.add(thing);
      return;
    }
    this.#things.set(thing.id, thing);
    if ("shape" in thing && thing.motion !== "static") this.moving.push(thing.id);
  }

  /** Drops the names of drawings, and adds to `meshes` those that the engine lacks. */
  #translate(shape: Shape, meshes: Record<string, Mesh>): Shape {
    if (shape.type === "compound") {
      return { ...shape, parts: shape.parts.map((part) => ({ ...part, shape: this.#translate(part.shape, meshes) })) };
    }
    if (shape.type !== "mesh") return { ...shape, mesh: undefined } as Shape;
    const mesh = this.#replica.meshes.get(shape.mesh) as Mesh;
    if (!this.#engine.hasMesh(mesh)) meshes[this.#engine.nameMesh(mesh)] = mesh;
    return { ...shape, mesh: this.#engine.nameMesh(mesh) };
  }
}
