// The camera that circles a point.
import { type Box3, MathUtils, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { World } from "../../src/index.ts";
import type { SceneView } from "../draw/scene-view.ts";
import type { WorldRenderer } from "../draw/world-renderer.ts";
import type { WorldHints } from "../hints.ts";
import { onKey } from "../ui/keys.ts";

/** From the focus to the camera, in a scene with no `camera` hint. */
const DEFAULT_DIRECTION = new Vector3(0.45, 0.42, 0.79);
/** The least height of the camera over the floor, as a fraction of its distance. */
const FLOOR_CLEARANCE = 0.02;
const ZOOM_STEP = 1.2;
/** The fraction of the camera's orbiting speed that remains after one second. */
const DAMPING = 1e-5;

export class Orbit {
  readonly #sceneView: SceneView;
  readonly #controls: OrbitControls;
  /** Whether a tool controls the camera. */
  #lent = false;
  /** The height of a level floor that has no end, below which there is nothing to see. */
  #floor = Number.NEGATIVE_INFINITY;

  constructor(sceneView: SceneView) {
    const controls = new OrbitControls(sceneView.camera, sceneView.canvas);
    this.#sceneView = sceneView;
    this.#controls = controls;
    controls.target = sceneView.focus;
    controls.enableDamping = true;
    controls.keyPanSpeed = 30;
    controls.keyRotateSpeed = 12;
    controls.minDistance = 0.02;
    controls.maxDistance = 5000;
    sceneView.canvas.tabIndex = 0;
    sceneView.canvas.addEventListener("pointerdown", () => sceneView.canvas.focus(), { capture: true });
    controls.listenToKeyEvents(sceneView.canvas);
    controls.addEventListener("change", () => sceneView.redraw());
    onKey(["+", "="], () => this.#zoom(1 / ZOOM_STEP));
    onKey(["-"], () => this.#zoom(ZOOM_STEP));
    sceneView.everyFrame("camera", (seconds) => {
      controls.dampingFactor = 1 - DAMPING ** seconds;
      if (this.#lent) return;
      const { camera, focus, distance } = sceneView;
      const sunk = Math.max(0, this.#floor - focus.y);
      focus.y += sunk;
      camera.position.y += sunk;
      controls.maxPolarAngle = Math.acos(MathUtils.clamp((this.#floor - focus.y) / distance + FLOOR_CLEARANCE, -1, 1));
      controls.update();
    });
    onKey(["h", "home"], () => this.reset());
  }

  /** Ignores the pointer and keys until the signal aborts. */
  hold(signal: AbortSignal): void {
    this.#controls.enabled = false;
    signal.addEventListener("abort", () => {
      this.#controls.enabled = !this.#lent;
    });
  }

  /** Leaves the camera to the caller until the signal aborts, and then goes back to where it was. */
  lend(signal: AbortSignal): void {
    const { camera, focus } = this.#sceneView;
    const before = { eye: camera.position.clone(), focus: focus.clone(), fov: camera.fov };
    this.#lent = true;
    signal.addEventListener("abort", () => {
      this.#lent = false;
      camera.position.copy(before.eye);
      camera.fov = before.fov;
      focus.copy(before.focus);
      this.#sceneView.redraw();
    });
    this.hold(signal);
  }

  /** Uses the scene's camera hints, or else frames all that can move. */
  frameWorld({ camera, target }: WorldHints, world: World, worldRenderer: WorldRenderer): void {
    const moving = worldRenderer.bounds((id) => world.body(id)?.motion !== "static");
    const all = worldRenderer.bounds(() => true);
    const size = (box: Box3) => box.getSize(new Vector3()).length();
    const box = moving.isEmpty() || size(all) < 4 * size(moving) ? all : moving;
    // Bodies that start above a floor will fall to it, so the view includes the floor.
    const floor = [...world.bodies.values()].find((body) => body.shape.type === "plane");
    if (floor && !box.isEmpty()) box.expandByPoint(box.min.clone().setY(floor.position[1]));
    this.#sceneView.camera.position.copy(this.#sceneView.focus).add(DEFAULT_DIRECTION);
    this.frame(box);
    if (target) this.#sceneView.focus.fromArray(target);
    if (camera) this.#sceneView.camera.position.fromArray(camera);
    if (floor && floor.rotation[0] === 0 && floor.rotation[2] === 0) this.#floor = floor.position[1];
    this.#controls.saveState();
  }

  /** Goes back to the first view. */
  reset(): void {
    if (this.#lent) return;
    this.#sceneView.focus.copy(this.#controls.target0);
    this.#sceneView.camera.position.copy(this.#controls.position0);
    this.#sceneView.redraw();
  }

  /** Looks at a box from the present direction. */
  frame(box: Box3): void {
    const { camera, focus } = this.#sceneView;
    const { center, radius } = box.isEmpty()
      ? new Sphere(new Vector3(0, 1, 0), 4)
      : box.getBoundingSphere(new Sphere());
    camera.position
      .sub(focus)
      .setLength(3 * radius)
      .add(center);
    focus.copy(center);
    this.#sceneView.redraw();
  }

  #zoom(factor: number): void {
    if (!this.#lent) this.#sceneView.camera.position.lerp(this.#sceneView.focus, 1 - factor);
  }
}
