// Draws a plane as a grid. The grid moves with the camera by whole periods, so it looks endless.
import { type Box3, Mesh, Plane, PlaneGeometry, type Ray, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import { createGroundMaterial } from "./materials.ts";
import { poseMatrix } from "./pieces.ts";
import type { Renderable } from "./renderable.ts";
import type { SceneView } from "./scene-view.ts";

const GROUND = "#d5dce6";
/** Its size is in grid squares. They grow with the camera's distance, so the edge always lies beyond the fog. */
const SHEET = new PlaneGeometry(2000, 2000, 40, 40).rotateX(-Math.PI / 2);
const HEAVY_LINE_EVERY = 5;
/** When the camera is more squares away than this, the grid switches to squares that are five times as large. */
const MAX_SQUARES_AWAY = 45;

export class GroundRenderable implements Renderable {
  readonly #body: Body;
  readonly #sceneView: SceneView;
  readonly #sheet = new Mesh(SHEET, createGroundMaterial());
  readonly #alive = new AbortController();

  constructor(body: Body, sceneView: SceneView) {
    this.#body = body;
    this.#sceneView = sceneView;
    this.#sheet.material.color.set(body.color ?? GROUND);
    this.#sheet.receiveShadow = true;
    this.#sheet.visible = !body.sensor;
    sceneView.root.add(this.#sheet);
    sceneView.everyFrame("overlay", () => this.update(), this.#alive.signal);
  }

  update(): void {
    const { distance, focus, root } = this.#sceneView;
    const side = HEAVY_LINE_EVERY ** Math.ceil(Math.log(distance / MAX_SQUARES_AWAY) / Math.log(HEAVY_LINE_EVERY));
    const period = side * HEAVY_LINE_EVERY;
    const pose = poseMatrix(this.#body.smooth);
    const under = focus.clone().applyMatrix4(pose.clone().invert()).setY(0);
    under.divideScalar(period).round().multiplyScalar(period).applyMatrix4(pose);
    this.#sheet.position.subVectors(under, root.position);
    this.#sheet.quaternion.fromArray(this.#body.smooth.rotation);
    this.#sheet.scale.setScalar(side);
  }

  bounds(target: Box3): Box3 {
    return target.makeEmpty();
  }

  hit(ray: Ray): Vector3 | undefined {
    const plane = new Plane(new Vector3(0, 1, 0)).applyMatrix4(poseMatrix(this.#body.smooth));
    const seen = this.#sheet.visible && plane.distanceToPoint(ray.origin) > 0;
    return (seen && ray.intersectPlane(plane, new Vector3())) || undefined;
  }

  remove(): void {
    this.#alive.abort();
    this.#sheet.removeFromParent().material.dispose();
  }
}
