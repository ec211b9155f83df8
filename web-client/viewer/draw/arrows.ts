// Solid arrows that show through everything, and are laid afresh whenever they change.
import { type Color, MeshBasicMaterial, Vector3 } from "three";
import { Instances, type Slot } from "./instances.ts";
import { CONE, CYLINDER } from "./primitives.ts";
import { rodMatrix } from "./rod.ts";
import type { Stage } from "./stage.ts";

/** As shares of the camera's distance, so that an arrow can be made out at any zoom. */
const SHAFT_WIDTH = 1 / 240;
const HEAD_LENGTH = 1 / 55;

const tail = new Vector3();
const neck = new Vector3();
const tip = new Vector3();

export class Arrows {
  readonly #stage: Stage;
  readonly #color: Color;
  readonly #shafts: Instances;
  readonly #heads: Instances;
  readonly #arrows: [shaft: Slot, head: Slot][] = [];
  #count = 0;

  constructor(stage: Stage, color: Color) {
    const material = new MeshBasicMaterial({ toneMapped: false, fog: false, transparent: true, depthTest: false });
    this.#stage = stage;
    this.#color = color;
    this.#shafts = new Instances(stage.root, CYLINDER, material);
    this.#heads = new Instances(stage.root, CONE, material);
  }

  /** Replaces the arrows with those that `lay` adds. */
  show(lay: () => void): void {
    this.#count = 0;
    lay();
    if (this.#arrows.length > 0) this.#stage.redraw();
    for (const slot of this.#arrows.splice(this.#count).flat()) slot.remove();
  }

  add(start: Vector3, vector: Vector3): void {
    const { distance, root } = this.#stage;
    const [shaft, head] = this.#arrows[this.#count++] ?? this.#create();
    const length = vector.length();
    const headLength = Math.min(HEAD_LENGTH * distance, length / 2);
    tail.subVectors(start, root.position);
    tip.addVectors(tail, vector);
    neck.lerpVectors(tip, tail, headLength / length);
    shaft.place(rodMatrix(tail, neck, Math.min(SHAFT_WIDTH * distance, headLength / 3)));
    head.place(rodMatrix(neck, tip, 0.75 * headLength));
  }

  #create(): [Slot, Slot] {
    const arrow: [Slot, Slot] = [this.#shafts.add(), this.#heads.add()];
    for (const slot of arrow) slot.paint(this.#color);
    this.#arrows.push(arrow);
    return arrow;
  }
}
