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

type Task = (seconds: number, time: number) => void;

export class Stage {
  readonly camera = new PerspectiveCamera(42);
  /** What the camera looks at. Shadows, haze and clipping are sized by its distance. */
  readonly focus = new Vector3();
  /** Holds all that is drawn. It stands near the scene, so that 32-bit coordinates within it stay small. */
  readonly root = new Group();
  readonly materials: Materials;
  /** For a slow computer: no shadows, reflections or smoothing, and a pixel for each point of the screen. */
  readonly plain: boolean;
  readonly #renderer: WebGLRenderer;
  readonly #haze = new Fog(HORIZON);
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
    this.#scene.fog = this.#haze;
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

  /** Nothing is drawn until something asks for it, so a world at rest costs no battery. */
  redraw(): void {
    this.#dirty = true;
  }

  everyFrame(phase: (typeof PHASES)[number], task: Task, signal?: AbortSignal): void {
    this.#tasks[phase].add(task);
    signal?.addEventListener("abort", () => this.#tasks[phase].delete(task));
  }

  /** The ray through a place in the window. */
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
    // A tall screen sees wider rather than losing the sides of the scene.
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
    this.#haze.near = 2.5 * distance;
    this.#haze.far = 14 * distance;
    camera.near = distance / 200;
    camera.far = 20 * distance;
    camera.updateProjectionMatrix();
    this.#dome.position.copy(camera.position);
    this.#dome.scale.setScalar(19 * distance);
    this.#sun.follow(this.focus, 1.1 * distance);
    this.#renderer.render(this.#scene, camera);
  }
}
