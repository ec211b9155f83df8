// The camera that circles a point.
import { type Box3, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { World } from "../../src/index.ts";
import type { Picture } from "../draw/picture.ts";
import type { Stage } from "../draw/stage.ts";
import type { WorldHints } from "../hints.ts";
import { onKey } from "../ui/keys.ts";

const OUTLOOK = new Vector3(0.45, 0.42, 0.79);
const ZOOM_STEP = 1.2;
/** The share of the camera's swing that is left after a second. */
const LINGER = 1e-5;

export class Orbit {
  readonly #stage: Stage;
  readonly #controls: OrbitControls;
  /** Whether another camera has taken over. */
  #away = false;

  constructor(stage: Stage) {
    const controls = new OrbitControls(stage.camera, stage.canvas);
    this.#stage = stage;
    this.#controls = controls;
    controls.target = stage.focus;
    controls.enableDamping = true;
    controls.keyPanSpeed = 30;
    controls.keyRotateSpeed = 12;
    controls.minDistance = 0.02;
    controls.maxDistance = 5000;
    stage.canvas.tabIndex = 0;
    stage.canvas.addEventListener("pointerdown", () => stage.canvas.focus(), { capture: true });
    controls.listenToKeyEvents(stage.canvas);
    controls.addEventListener("change", () => stage.redraw());
    onKey(["+", "="], () => this.#zoom(1 / ZOOM_STEP));
    onKey(["-"], () => this.#zoom(ZOOM_STEP));
    stage.everyFrame("camera", (seconds) => {
      controls.dampingFactor = 1 - LINGER ** seconds;
      if (!this.#away) controls.update();
    });
  }

  /** Ignores the pointer and keys until the signal aborts. */
  hold(signal: AbortSignal): void {
    this.#controls.enabled = false;
    signal.addEventListener("abort", () => {
      this.#controls.enabled = !this.#away;
    });
  }

  /** Leaves the camera to the caller until the signal aborts, and then goes back to where it was. */
  lend(signal: AbortSignal): void {
    const { camera, focus } = this.#stage;
    const before = { eye: camera.position.clone(), focus: focus.clone(), fov: camera.fov };
    this.#away = true;
    signal.addEventListener("abort", () => {
      this.#away = false;
      camera.position.copy(before.eye);
      camera.fov = before.fov;
      focus.copy(before.focus);
      this.#stage.redraw();
    });
    this.hold(signal);
  }

  /** Takes the scene's own view, or else one of all that can move. */
  frameWorld({ camera, target }: WorldHints, world: World, picture: Picture): void {
    const moving = picture.bounds((id) => world.body(id)?.motion !== "static");
    const all = picture.bounds(() => true);
    const size = (box: Box3) => box.getSize(new Vector3()).length();
    const box = moving.isEmpty() || size(all) < 4 * size(moving) ? all : moving;
    // What starts above a floor is going to fall to it.
    const floor = [...world.bodies.values()].find((body) => body.shape.type === "plane");
    if (floor && !box.isEmpty()) box.expandByPoint(box.min.clone().setY(floor.position[1]));
    this.#stage.camera.position.copy(this.#stage.focus).add(OUTLOOK);
    this.frame(box);
    if (target) this.#stage.focus.fromArray(target);
    if (camera) this.#stage.camera.position.fromArray(camera);
  }

  /** Looks at a box from the present direction. */
  frame(box: Box3): void {
    const { camera, focus } = this.#stage;
    const { center, radius } = box.isEmpty()
      ? new Sphere(new Vector3(0, 1, 0), 4)
      : box.getBoundingSphere(new Sphere());
    camera.position
      .sub(focus)
      .setLength(3 * radius)
      .add(center);
    focus.copy(center);
    this.#stage.redraw();
  }

  #zoom(factor: number): void {
    if (!this.#away) this.#stage.camera.position.lerp(this.#stage.focus, 1 - factor);
  }
}
