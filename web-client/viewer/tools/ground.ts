// No force acts in a paused world, so nothing else keeps a body that is placed by hand out of the floor.
import { Box3, Ray, Vector3 } from "three";
import type { Viewer } from "../viewer.ts";

const DOWN = new Vector3(0, -1, 0);

/** Returns a function that raises a position of the body, in place, until the body is on whatever is static below. */
export function keepAboveGround({ world, worldRenderer }: Viewer, id: number): (position: Vector3) => Vector3 {
  const start = new Vector3().fromArray(world.body(id)?.smooth.position ?? [0, 0, 0]);
  const box = worldRenderer.boundsOf(id, new Box3()) ?? new Box3(start.clone(), start.clone());
  const isGround = (other: number) =>
    other !== id && world.body(other)?.motion === "static" && !world.body(other)?.sensor;
  const groundAt = ({ x, z }: Vector3, height: number) =>
    worldRenderer.pick(new Ray(new Vector3(x, height + box.max.y - start.y, z), DOWN), isGround)?.point.y;
  // One that has sunk in already is not lifted by being touched.
  const clearance = Math.min(start.y - box.min.y, start.y - (groundAt(start, start.y) ?? box.min.y));
  return (position) => {
    const ground = groundAt(position, Math.max(start.y, position.y)) ?? Number.NEGATIVE_INFINITY;
    return position.setY(Math.max(position.y, ground + clearance));
  };
}
