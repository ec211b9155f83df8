// Draws a vehicle's wheels. Frames carry only the body's pose, so how they roll and steer is worked out from its motion.
import { Color, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { Pose, Wheel } from "../../src/index.ts";
import type { Batches } from "./batches.ts";
import type { Slot } from "./instances.ts";
import { CYLINDER } from "./primitives.ts";

const TYRE = new Color("#20252e");
const HUB = new Color("#c9d1dc");
/** In wheel radii: the width when none is given, the hub's radius, and the way over which the steering settles. */
const WIDTH = 0.7;
const HUB_RADIUS = 0.55;
const STEERING_WAY = 2;

const AXLE = new Matrix4().makeRotationZ(Math.PI / 2);
const matrix = new Matrix4();
const turn = new Matrix4();
const moved = new Vector3();
const size = new Vector3();
const rotation = new Quaternion();
const turned = new Quaternion();

interface DrawnWheel {
  wheel: Wheel;
  tyre: Slot;
  hub: Slot;
  angle: number;
  steer: number;
}

export class Wheels {
  readonly #wheels: DrawnWheel[];
  readonly #position = new Vector3();
  readonly #rotation = new Quaternion();

  constructor(wheels: Wheel[], pose: Pose, batches: Batches) {
    const slot = (color: Color) => {
      const added = batches.add(CYLINDER, "matte", "quarters");
      added.setColor(color);
      return added;
    };
    this.#wheels = wheels.map((wheel) => ({ wheel, tyre: slot(TYRE), hub: slot(HUB), angle: 0, steer: 0 }));
    this.#position.fromArray(pose.position);
    this.#rotation.fromArray(pose.rotation);
  }

  /** `placed` is the same pose as it is drawn. */
  update(pose: Pose, placed: Matrix4): void {
    rotation.fromArray(pose.rotation).invert();
    moved.fromArray(pose.position).sub(this.#position).applyQuaternion(rotation);
    turned.multiplyQuaternions(rotation, this.#rotation);
    const yaw = -2 * turned.y * Math.sign(turned.w);
    this.#position.fromArray(pose.position);
    this.#rotation.fromArray(pose.rotation);
    for (const drawn of this.#wheels) {
      follow(drawn, moved, yaw);
      draw(drawn, placed);
    }
  }

  remove(): void {
    for (const { tyre, hub } of this.#wheels) for (const slot of [tyre, hub]) slot.remove();
  }
}

/** A wheel that does not skid points the way that its hub goes. */
function follow(drawn: DrawnWheel, { x: left, z: forward }: Vector3, yaw: number): void {
  const { position, radius, steer = 0 } = drawn.wheel;
  const across = left + yaw * position[2];
  const along = forward - yaw * position[0];
  drawn.angle = (drawn.angle + along / radius) % (2 * Math.PI);
  if (along === 0) return;
  const wanted = MathUtils.clamp(Math.atan(across / along), -Math.abs(steer), Math.abs(steer));
  drawn.steer += (wanted - drawn.steer) * Math.min(Math.abs(along) / (STEERING_WAY * radius), 1);
}

function draw({ wheel, tyre, hub, angle, steer }: DrawnWheel, placed: Matrix4): void {
  const { position, radius, width = WIDTH * radius } = wheel;
  matrix
    .makeRotationY(steer)
    .setPosition(...position)
    .premultiply(placed);
  matrix.multiply(turn.makeRotationX(angle)).multiply(AXLE);
  tyre.setMatrix(matrix.scale(size.set(2 * radius, width, 2 * radius)));
  hub.setMatrix(matrix.scale(size.set(HUB_RADIUS, 1.05, HUB_RADIUS)));
}
