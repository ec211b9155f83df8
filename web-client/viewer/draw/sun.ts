// The light that casts shadows, with its shadow map centred on the camera's focus.
import { DirectionalLight, Matrix4, Object3D, Quaternion, Vector3 } from "three";

const DIRECTION = new Vector3(-0.42, 0.8, 0.46).normalize();
const TEXELS = 2048;
/** The area that the shadow map covers changes by this factor at a time. */
const SIZE_STEP = 1.25;
const LIGHT_TO_WORLD = new Quaternion().setFromRotationMatrix(
  new Matrix4().lookAt(DIRECTION, new Vector3(), Object3D.DEFAULT_UP),
);
const WORLD_TO_LIGHT = LIGHT_TO_WORLD.clone().invert();

export class Sun extends DirectionalLight {
  constructor() {
    super("#fff1dc", 2.3);
    this.castShadow = true;
    this.shadow.mapSize.setScalar(TEXELS);
    this.shadow.radius = 2;
    this.shadow.bias = -0.0002;
  }

  /** The shadow map moves by whole texels and grows in steps, or the edges of shadows would crawl. */
  follow(focus: Vector3, radius: number): void {
    const half = SIZE_STEP ** Math.ceil(Math.log(radius) / Math.log(SIZE_STEP));
    const texel = (2 * half) / TEXELS;
    const centre = this.target.position.copy(focus);
    centre.applyQuaternion(WORLD_TO_LIGHT).divideScalar(texel).round().multiplyScalar(texel);
    centre.applyQuaternion(LIGHT_TO_WORLD);
    this.target.updateMatrixWorld();
    this.position.copy(centre).addScaledVector(DIRECTION, 3 * half);
    this.shadow.normalBias = 1.5 * texel;
    Object.assign(this.shadow.camera, { left: -half, right: half, bottom: -half, top: half, near: 0, far: 6 * half });
    this.shadow.camera.updateProjectionMatrix();
  }
}
