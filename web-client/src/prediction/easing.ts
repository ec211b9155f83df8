// Hides jumps: what a body is drawn at is its source's pose plus an error that dies away.
import type { Pose, Quaternion, Vector } from "../wire/scene.ts";

/** An error falls to 1/e of itself in this time. */
const EASING_MS = 80;
/** In metres, and in the sine of half an angle. */
const NEGLIGIBLE = 1e-4;

function product([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion): Quaternion {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

export const copyPose = ({ position, rotation }: Pose): Pose => ({ position: [...position], rotation: [...rotation] });

export class Easing {
  #shift: Vector = [0, 0, 0];
  #turn: Quaternion = [0, 0, 0, 1];

  get isOver(): boolean {
    return Math.hypot(...this.#shift, this.#turn[0], this.#turn[1], this.#turn[2]) < NEGLIGIBLE;
  }

  /** The source has jumped between two poses. */
  absorb(from: Pose, to: Pose): void {
    for (let axis = 0; axis < 3; axis++) this.#shift[axis] += from.position[axis] - to.position[axis];
    const [x, y, z, w] = to.rotation;
    this.#turn = product(this.#turn, product(from.rotation, [-x, -y, -z, w]));
  }

  decay(milliseconds: number): void {
    const left = Math.exp(-milliseconds / EASING_MS);
    this.#shift = this.#shift.map((value) => value * left) as Vector;
    const [x, y, z] = this.#turn.map((value) => value * (this.#turn[3] < 0 ? -left : left));
    this.#turn = [x, y, z, Math.sqrt(Math.max(0, 1 - x * x - y * y - z * z))];
  }

  /** Writes the source's pose with the error into `shown`. */
  show(source: Pose, shown: Pose): void {
    for (let axis = 0; axis < 3; axis++) shown.position[axis] = source.position[axis] + this.#shift[axis];
    Object.assign(shown.rotation, product(this.#turn, source.rotation));
  }
}
