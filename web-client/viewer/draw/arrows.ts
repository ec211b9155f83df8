// Solid arrows, drawn on top of everything and rebuilt whenever they change.
import { type Color, MeshBasicMaterial, Vector3 } from "three";
import { Instances, type Slot } from "./instances.ts";
import { CONE, CYLINDER } from "./primitives.ts";
import { rodMatrix } from "./rod.ts";
import type { SceneView } from "./scene-view.ts";

/** These are fractions of the camera's distance, so that an arrow keeps its size on the screen at any zoom. */
const SHAFT_WIDTH = 1 / 240;
const HEAD_LENGTH = 1 / 55;

const tail = new Vector3();
const neck = new Vector3();
const tip = new Vector3();

export class Arrows {
  readonly #sceneView: SceneView;
  readonly #color: Color;
  readonly #shafts: Instances;
  readonly #heads: Instances;
  readonly #arrows: [shaft: Slot, head: Slot][] = [];
  #count = 0;

  constructor(sceneView: SceneView, color: Color) {
    const material = new MeshBasicMaterial({ toneMapped: false, fog: false, transparent: true, depthTest: false });
    this.#sceneView = sceneView;
    this.#color = color;
    this.#shafts = new Instances(sceneView.root, CYLINDER, material);
    this.#heads = new Instances(sceneView.root, CONE, material);
  }

  /** Replaces the arrows with those that `build` adds. */
  show(build: () => void): void {
    this.#count = 0;
    build();
    if (this.#arrows.length > 0) this.#sceneView.redraw();
    for (const slot of this.#arrows.splice(this.#count).flat()) slot.remove();
  }

  add(start: Vector3, vector: Vector3): void {
    const { distance, root } = this.#sceneView;
    const [shaft, head] = this.#arrows[this.#count++] ?? this.#create();
    const length = vector.length();
    const headLength = Math.min(HEAD_LENGTH * distance, length / 2);
    tail.subVectors(start, root.position);
    tip.addVectors(tail, vector);
    neck.lerpVectors(tip, tail, headLength / length);
    shaft.setMatrix(rodMatrix(tail, neck, Math.min(SHAFT_WIDTH * distance, headLength / 3)));
    head.setMatrix(rodMatrix(neck, tip, 0.75 * headLength));
  }

  #create(): [Slot, Slot] {
    const arrow: [Slot, Slot] = [this.#shafts.add(), this.#heads.add()];
    for (const slot of arrow) slot.setColor(this.#color);
    this.#arrows.push(arrow);
    return arrow;
  }
}
