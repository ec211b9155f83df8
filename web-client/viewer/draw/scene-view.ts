// The canvas, the camera, the lights and the loop that draws them.
import {
  Fog,
  Group,
  HemisphereLight,
  NeutralToneMapping,
  PerspectiveCamera,
  type Ray,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { Materials } from "./materials.ts";
import { createDome, createReflections, HORIZON } from "./sky.ts";
import { Sun } from "./sun.ts";

/** Each frame runs its tasks in this order: the world moves, the camera follows, and overlays follow both. */
const PHASES = ["world", "camera", "overlay"] as const;

/** Vertical, in degrees. */
const FIELD_OF_VIEW = 42;
/** These are multiples of the camera's distance from its focus, so that a scene of any scale looks the same. */
const NEAR_PLANE = 1 / 200;
const SHADOW_RADIUS = 1.1;
const FOG_START = 2.5;
const FOG_END = 14;
const DOME_RADIUS = 19;
const FAR_PLANE = 20;

type Task = (seconds: number, time: number) => void;

export class SceneView {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  /**
   * The point that the camera looks at. Its distance sets the range of the shadows, the fog and the clipping planes.
   */
  readonly focus = new Vector3();
  /**
   * The parent of all that is drawn. It is a floating origin near the scene, which keeps 32-bit coordinates precise.
   */
  readonly root = new Group();
  readonly materials: Materials;
  /**
   * Plain graphics, for a slow computer, have no shadows, reflections or antialiasing, and one pixel for each CSS
   * pixel.
   */
  readonly plain: boolean;
  readonly #renderer: WebGLRenderer;
  readonly #fog = new Fog(HORIZON);
  readonly #sun = new Sun();
  readonly #dome = createDome();
  readonly #scene = new Scene();
  readonly #tasks = { world: new Set<Task>(), camera: new Set<Task>(), overlay: new Set<Task>() };
  #dirty = true;
  #lastTime = 0;

  constructor(plain: boolean) {
    this.plain = plain;
    this.#renderer = new WebGLRenderer({ antialias: !plain, powerPreference: "high-performance" });
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = !plain;
    this.materials = new Materials(plain ? undefined : createReflections(this.#renderer));
    this.#scene.fog = this.#fog;
    this.#scene.add(this.root, this.#sun, this.#dome, new HemisphereLight("#dfeaff", "#c9c0b4", 1.75));
    this.#dome.renderOrder = 1;

    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", () => {
      if (!plain) this.materials.reflect(createReflections(this.#renderer));
      this.redraw();
    });
    this.#renderer.setAnimationLoop((time) => this.#frame(time));
  }

  get canvas(): HTMLCanvasElement {
    return this.#renderer.domElement;
  }

  get distance(): number {
    return Math.max(this.camera.position.distanceTo(this.focus), 0.01);
  }

  /** Asks for the next frame to be drawn. No other frames are, so a world at rest uses no power. */
  redraw(): void {
    this.#dirty = true;
  }

  everyFrame(phase: (typeof PHASES)[number], task: Task, signal?: AbortSignal): void {
    this.#tasks[phase].add(task);
    signal?.addEventListener("abort", () => this.#tasks[phase].delete(task));
  }

  /** The ray through a point of the window. */
  ray({ clientX, clientY }: { clientX: number; clientY: number }): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const place = new Vector2(((clientX - left) / width) * 2 - 1, 1 - ((clientY - top) / height) * 2);
    const caster = new Raycaster();
    caster.setFromCamera(place, this.camera);
    return caster.ray;
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, this.plain ? 1 : 2));
    this.#renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight;
    // On a portrait screen the camera zooms out, so that the sides of the scene stay in view.
    this.camera.zoom = Math.min(Math.max(this.camera.aspect / 1.25, 0.4), 1);
    if (this.#lastTime > 0) this.#draw(); // Resizing clears the canvas, and the next frame would be too late.
  }

  #frame(time: number): void {
    const seconds = Math.min((time - this.#lastTime) / 1000, 1);
    this.#lastTime = time;
    for (const phase of PHASES) {
      for (const task of this.#tasks[phase]) task(seconds, time);
      this.camera.updateMatrixWorld();
    }
    if (this.#dirty) this.#draw();
  }

  #draw(): void {
    const { camera, distance } = this;
    this.#dirty = false;
    this.#fog.near = FOG_START * distance;
    this.#fog.far = FOG_END * distance;
    camera.near = NEAR_PLANE * distance;
    camera.far = FAR_PLANE * distance;
    camera.updateProjectionMatrix();
    this.#dome.position.copy(camera.position);
    this.#dome.scale.setScalar(DOME_RADIUS * distance);
    this.#sun.follow(this.focus, SHADOW_RADIUS * distance);
    this.#renderer.render(this.#scene, camera);
  }
}
