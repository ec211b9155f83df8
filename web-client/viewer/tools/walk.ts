// The walk tool: the user's own walker, with a first-person camera.
import { Euler, MathUtils, Vector2 } from "three";
import { colorOf } from "../colors.ts";
import { worldHints } from "../hints.ts";
import { onKey } from "../ui/keys.ts";
import type { Viewer } from "../viewer.ts";
import { Avatar, type Blueprint } from "./avatar.ts";
import { onGesture } from "./gestures.ts";
import { Steering } from "./steering.ts";

const RADIUS = 0.3;
const LENGTH = 1.2;
/** The eye is inside both the capsule's cylinder and its upper sphere, so back-face culling hides both. */
const EYE_HEIGHT = LENGTH / 2 - 0.01;
const WALKING_SPEED = 3;
const RUNNING_SPEED = 6;
const TURNING_SPEED = 2.2;
const RADIANS_PER_PIXEL = 0.003;
const FOCUS_DISTANCE = 12;

const walker =
  (color: string): Blueprint =>
  (name, [x, y, z]) => ({
    name,
    color,
    motion: "walker",
    shape: { type: "capsule", radius: RADIUS, length: LENGTH },
    position: [x, y + RADIUS + LENGTH / 2 + 0.05, z],
    mass: 80,
    speed: RUNNING_SPEED,
  });

export function startWalking(viewer: Viewer, signal: AbortSignal): void {
  const { world, sceneView, orbit } = viewer;
  const { camera } = sceneView;
  const avatar = new Avatar(viewer, walker(colorOf(world.client)), signal);
  const steering = new Steering(signal);
  const gaze = new Euler(0, 0, 0, "YXZ");
  const { start, heading = 0 } = worldHints(world.data);
  gaze.y = start ? heading : new Euler().setFromQuaternion(camera.quaternion, "YXZ").y;
  orbit.lend(signal);
  lookWithPointer(sceneView.canvas, gaze, signal);
  onKey(["e"], () => avatar.jump(), signal);

  function walk(seconds: number): void {
    const { body } = avatar;
    if (!body) return;
    gaze.y -= steering.turn * TURNING_SPEED * seconds;
    const { x, y } = steering.direction
      .clampLength(0, 1)
      .multiplyScalar(steering.boost ? 1 : WALKING_SPEED / RUNNING_SPEED);
    avatar.steer({ move: new Vector2(x, -y).rotateAround(new Vector2(), -gaze.y).toArray() });

    const before = [camera.position.clone(), camera.quaternion.clone()] as const;
    camera.fov = 68;
    camera.position.fromArray(body.smooth.position).y += EYE_HEIGHT;
    camera.quaternion.setFromEuler(gaze);
    camera.getWorldDirection(sceneView.focus).multiplyScalar(FOCUS_DISTANCE).add(camera.position);
    if (!camera.position.equals(before[0]) || !camera.quaternion.equals(before[1])) sceneView.redraw();
  }
  sceneView.everyFrame("camera", walk, signal);
}

/** Dragging turns the view. A mouse click locks the pointer, and after that any move turns it. */
function lookWithPointer(canvas: HTMLCanvasElement, gaze: Euler, signal: AbortSignal): void {
  const captured = () => document.pointerLockElement === canvas;
  const look = (right: number, down: number) => {
    gaze.y -= right * RADIANS_PER_PIXEL;
    gaze.x = MathUtils.clamp(gaze.x - down * RADIANS_PER_PIXEL, -1.4, 1.4);
  };
  onGesture(canvas, signal, (down) => {
    let last = down;
    return {
      // Where the browser refuses, dragging still works.
      tap: (event) => event.pointerType === "mouse" && Promise.resolve(canvas.requestPointerLock()).catch(() => {}),
      drag: (event) => {
        look(event.clientX - last.clientX, event.clientY - last.clientY);
        last = event;
      },
    };
  });
  addEventListener("mousemove", (event) => captured() && look(event.movementX, event.movementY), { signal });
  signal.addEventListener("abort", () => captured() && document.exitPointerLock());
}
