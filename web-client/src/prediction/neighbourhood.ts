// Chooses the bodies that are predicted, and those that they may run into.
import type { Body } from "../items.ts";
import type { Replica } from "../replica.ts";
import type { Mesh, Shape, Vector } from "../wire/scene.ts";

/** A body is chosen if it is within this many metres of a focus, and what their speeds could close in these seconds. */
const REACH = 6;
const HORIZON = 0.75;
/** One that was chosen stays so this much farther, so that it does not flicker at the edge. */
const HYSTERESIS = 1.25;
/** The nearest this many are kept, which bounds the time of a frame. */
const MAX_MOVING = 256;

const radii = new WeakMap<Shape, number>();
const lengthOf = ([x, y, z]: Vector = [0, 0, 0]) => Math.sqrt(x * x + y * y + z * z);

/** Of a sphere about the body's origin that holds the shape. */
function measure(shape: Shape, meshes: ReadonlyMap<string, Mesh>): number {
  switch (shape.type) {
    case "sphere":
      return shape.radius;
    case "box":
      return lengthOf(shape.size) / 2;
    case "capsule":
      return shape.radius + shape.length / 2;
    case "cylinder":
      return Math.hypot(shape.radius, shape.height / 2);
    case "plane":
      return Number.POSITIVE_INFINITY;
    case "compound":
      return Math.max(...shape.parts.map((part) => lengthOf(part.position) + measure(part.shape, meshes)));
    default: {
      const vertices = meshes.get(shape.mesh ?? "")?.vertices ?? [];
      const scale = shape.type === "mesh" ? (shape.scale ?? 1) : 1;
      return scale * vertices.reduce((most, vertex) => Math.max(most, lengthOf(vertex)), 0);
    }
  }
}

function radiusOf({ shape }: Body, meshes: ReadonlyMap<string, Mesh>): number {
  const radius = radii.get(shape) ?? measure(shape, meshes);
  radii.set(shape, radius);
  return radius;
}

/** Half of a mechanism would fall apart, so all that is jointed to a moving body comes with it. */
function includeJointed(replica: Replica, chosen: Set<Body>): void {
  const linked = new Map<number, number[]>();
  const link = (from: number, to: number) => linked.get(from)?.push(to) ?? linked.set(from, [to]);
  for (const { a, b } of replica.joints.values()) {
    if (!b) continue;
    link(a, b);
    link(b, a);
  }
  const most = chosen.size + MAX_MOVING;
  for (const body of chosen) {
    for (const id of (body.motion !== "static" && linked.get(body.id)) || []) {
      const other = replica.bodies.get(id);
      if (other && chosen.size < most) chosen.add(other);
    }
  }
}

export function neighbourhoodOf(replica: Replica, foci: Body[], had: (id: number) => boolean): Set<Body> {
  const chosen = new Set(foci);
  const moving: { body: Body; gap: number }[] = [];
  for (const focus of foci) {
    const [x, y, z] = focus.position;
    const reach = REACH + radiusOf(focus, replica.meshes) + HORIZON * lengthOf(focus.velocity);
    for (const body of replica.bodies.values()) {
      const [bx, by, bz] = body.position;
      const gap = lengthOf([bx - x, by - y, bz - z]) - radiusOf(body, replica.meshes);
      if (gap > (reach + HORIZON * lengthOf(body.velocity)) * (had(body.id) ? HYSTERESIS : 1)) continue;
      if (body.motion === "static") chosen.add(body);
      else moving.push({ body, gap });
    }
  }
  for (const { body } of moving.sort((a, b) => a.gap - b.gap).slice(0, MAX_MOVING)) chosen.add(body);
  includeJointed(replica, chosen);
  return chosen;
}
