// A plane: a ruled sheet that slides along under the camera, so that it never ends.
import { type Box3, Mesh, Plane, PlaneGeometry, type Ray, Vector3 } from "three";
import type { Body } from "../../src/index.ts";
import type { Figure } from "./figure.ts";
import { createGroundMaterial } from "./materials.ts";
import { poseMatrix } from "./pieces.ts";
import type { Stage } from "./stage.ts";

const GROUND = "#d5dce6";
/** In squares of the grid: past the haze at any distance of the camera. */
const SHEET = new PlaneGeometry(2000, 2000, 40, 40).rotateX(-Math.PI / 2);
const HEAVY_LINE_EVERY = 5;
/** When the camera backs further off than this, the heavy lines become the light ones. */
const MOST_SQUARES_AWAY = 45;

export class GroundFigure implements Figure {
  readonly #body: Body;
  readonly #stage: Stage;
  readonly #sheet = new Mesh(SHEET, createGroundMaterial());
  readonly #alive = new AbortController();

  constructor(body: Body, stage: Stage) {
    this.#body = body;
    this.#stage = stage;
    this.#sheet.material.color.set(body.color ?? GROUND);
    this.#sheet.receiveShadow = true;
    this.#sheet.visible = !body.sensor;
    stage.root.add(this.#sheet);
    stage.everyFrame("overlay", () => this.update(), this.#alive.signal);
  }

  update(): void {
    const { distance, focus, root } = this.#stage;
    const side = HEAVY_LINE_EVERY ** Math.ceil(Math.log(distance / MOST_SQUARES_AWAY) / Math.log(HEAVY_LINE_EVERY));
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
