// The grab tool: click to inspect, drag to carry, let go to throw.
import { Plane, Vector3 } from "three";
import type { Body, World } from "../../src/index.ts";
import { poseMatrix } from "../draw/pieces.ts";
import { ARROW_SECONDS } from "../draw/velocities.ts";
import type { Hit } from "../draw/world-renderer.ts";
import { attempt, ignore } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { onGesture } from "./gestures.ts";
import { keepAboveGround } from "./ground.ts";
import { throttle } from "./throttle.ts";

const AXES = ["x", "y", "z"] as const;
const DRAG_MS = 25;
/** Each pixel of the wheel changes a held body's distance from the camera by this fraction. */
const WHEEL_RATE = 0.0008;

/** In a paused world any body can be dragged but a static one, which is usually scenery. */
export function isMovable(world: World, id: number): boolean {
  const motion = world.body(id)?.motion ?? "dynamic";
  return world.role !== "view" && (motion === "dynamic" || (world.paused && motion !== "static"));
}

export function startGrabbing(viewer: Viewer, signal: AbortSignal): void {
  const { world, sceneView, worldRenderer, selected } = viewer;
  onGesture(sceneView.canvas, signal, (down, ended) => {
    if (viewer.isOnHandle(down)) return {};
    const hit = worldRenderer.pick(sceneView.ray(down));
    const tap = () => {
      selected.value = world.body(hit?.id ?? 0)?.shape.type === "plane" ? undefined : hit?.id;
    };
    return hit && isMovable(world, hit.id) ? { tap, drag: carry(viewer, hit, down.shiftKey, ended) } : { tap };
  });
}

/**
 * Returns the handler of pointer moves. The body is grabbed only at the first move, so that a click disturbs nothing.
 */
function carry(viewer: Viewer, hit: Hit, aiming: boolean, ended: AbortSignal): (event: MouseEvent) => void {
  const { world, sceneView, orbit } = viewer;
  const body = world.body(hit.id);
  const facing = sceneView.camera.getWorldDirection(new Vector3());
  const plane = new Plane().setFromNormalAndCoplanarPoint(dragNormal(body, facing), hit.point);
  const pull = world.paused && body ? arrange(viewer, body, hit.point, aiming) : hold(world, hit, ended);
  const follow = (event: MouseEvent) => {
    const target = sceneView.ray(event).intersectPlane(plane, new Vector3());
    if (target) pull(target);
  };
  const push = (event: WheelEvent) => {
    const depth = -plane.distanceToPoint(sceneView.camera.position);
    plane.constant -= depth * Math.expm1(-event.deltaY * WHEEL_RATE);
    follow(event);
  };

  orbit.hold(ended);
  addEventListener("wheel", push, { signal: ended });
  sceneView.canvas.classList.add("holding");
  ended.addEventListener("abort", () => sceneView.canvas.classList.remove("holding"));
  return follow;
}

/** 1 along each axis that a body may move on, and 0 along those that are locked. */
const freedomOf = (body: Body | undefined) => new Vector3(...AXES.map((axis) => Number(!body?.lock?.includes(axis))));

/**
 * A drag is parallel to the screen. For a body that is locked to a plane it follows that plane, unless that is seen
 * edge on.
 */
function dragNormal(body: Body | undefined, facing: Vector3): Vector3 {
  const free = freedomOf(body);
  const locked = facing.clone().sub(facing.clone().multiply(free));
  return free.manhattanLength() === 2 && locked.length() > 0.2 ? locked.normalize() : facing;
}

function hold(world: World, { id, point }: Hit, ended: AbortSignal): (target: Vector3) => void {
  const body = world.body(id);
  // The drawn pose differs from the latest one, so the picked point is carried over in the body's own frame.
  const local = body && point.clone().applyMatrix4(poseMatrix(body.smooth).invert());
  const drag = throttle(DRAG_MS, (target: Vector3) => ignore(world.drag({ target: target.toArray() })));
  let holding = false;
  return (target) => {
    if (!holding) {
      holding = true;
      const where = (local ? local.applyMatrix4(poseMatrix(body)) : point).toArray();
      attempt(world.grab(body ? { body: id, point: where } : { soft: id, point: where }));
      ended.addEventListener("abort", () => {
        drag.flush();
        ignore(world.release());
      });
    }
    drag(target);
  };
}

/** No force acts in a paused world, so a drag sets the position, or with `aiming` the velocity. */
function arrange(viewer: Viewer, body: Body, point: Vector3, aiming: boolean): (target: Vector3) => void {
  const start = new Vector3().fromArray(body.position);
  const lift = keepAboveGround(viewer, body.id);
  let isRemembered = false;
  return throttle(2 * DRAG_MS, (target) => {
    if (!isRemembered) attempt(viewer.edits.remember({ body: body.id }, [aiming ? "velocity" : "position"]));
    isRemembered = true;
    const offset = target.sub(point).multiply(freedomOf(body));
    const change = aiming
      ? { velocity: offset.divideScalar(ARROW_SECONDS).toArray() }
      : { position: lift(offset.add(start)).toArray() };
    attempt(viewer.edits.continue({ body: body.id }, change));
  });
}
