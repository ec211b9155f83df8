// The drive tool: the user's own car, with a chase camera.
import { MathUtils, Quaternion, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import type { SceneView } from "../draw/scene-view.ts";
import { worldHints } from "../hints.ts";
import { car } from "../things/car.ts";
import { onKey } from "../ui/keys.ts";
import type { Viewer } from "../viewer.ts";
import { Avatar } from "./avatar.ts";
import { onGesture } from "./gestures.ts";
import { Steering } from "./steering.ts";

const CHASE_DISTANCE = 10;
const CHASE_HEIGHT = 4.2;
/** Exponential smoothing: the fraction of the camera's distance to its goal that remains after one second. */
const LAG = 0.03;
/** The share of the brakes that acts with no throttle. It holds the car on a slope of about 1 in 3. */
const ENGINE_BRAKE = 0.15;

export function startDriving(viewer: Viewer, signal: AbortSignal): void {
  const { world, sceneView, orbit } = viewer;
  const { heading } = worldHints(world.data);
  const avatar = new Avatar(viewer, (name, place) => car(name, place, colorOf(world.client), heading), signal);
  const steering = new Steering(signal);
  orbit.lend(signal);
  const setUpright = () => avatar.respawn(avatar.body?.position);
  onKey(["r"], setUpright, signal);
  onGesture(sceneView.canvas, signal, ({ pointerType }) =>
    pointerType === "touch" && isOverturned(avatar.body) ? { tap: setUpright } : {},
  );

  function drive(seconds: number): void {
    const chassis = avatar.body;
    if (!chassis) return;
    const { x, y: throttle } = steering.direction;
    const steer = MathUtils.clamp(x + steering.turn, -1, 1);
    avatar.steer({ throttle, steer, brake: throttle ? 0 : ENGINE_BRAKE });
    chase(sceneView, chassis, seconds);
  }
  sceneView.everyFrame("camera", drive, signal);
}

function isOverturned(chassis: Body | undefined): boolean {
  return chassis !== undefined && new Vector3(0, 1, 0).applyQuaternion(new Quaternion(...chassis.rotation)).y < 0.5;
}

function chase(sceneView: SceneView, { smooth }: Body, seconds: number): void {
  const { camera, focus } = sceneView;
  const behind = new Vector3(0, 0, -1).applyQuaternion(new Quaternion(...smooth.rotation)).setY(0);
  focus.fromArray(smooth.position).y += 1;
  const wanted = behind
    .setLength(CHASE_DISTANCE)
    .setY(CHASE_HEIGHT - 1)
    .add(focus);
  if (camera.position.distanceTo(wanted) > 1e-3) sceneView.redraw();
  camera.position.lerp(wanted, 1 - LAG ** seconds);
  camera.lookAt(focus);
}
