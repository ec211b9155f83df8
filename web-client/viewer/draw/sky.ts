// The sky dome, and the environment map that glossy materials reflect: the same sky with three lamps.
import {
  BackSide,
  Color,
  Float32BufferAttribute,
  Mesh,
  MeshBasicMaterial,
  PMREMGenerator,
  Scene,
  SphereGeometry,
  type Texture,
  type WebGLRenderer,
} from "three";

export const HORIZON = new Color("#e6edf6");
const ZENITH = new Color("#86b2ea");
const EARTH = new Color("#14171d");
const LAMPS = [
  [4, 6, 3],
  [-6, 3, 4],
  [1, 3, -7],
];

/** A sphere of radius 1, to be seen from inside. */
export function createDome(nadir = HORIZON): Mesh<SphereGeometry, MeshBasicMaterial> {
  const geometry = new SphereGeometry(1, 16, 24);
  const { position } = geometry.attributes;
  const colors = Array.from({ length: position.count }, (_, vertex) => {
    const height = position.getY(vertex);
    return HORIZON.clone()
      .lerp(height > 0 ? ZENITH : nadir, Math.abs(height) ** 0.45)
      .toArray();
  });
  geometry.setAttribute("color", new Float32BufferAttribute(colors.flat(), 3));
  const look = { side: BackSide, vertexColors: true, fog: false, toneMapped: false, depthWrite: false };
  return new Mesh(geometry, new MeshBasicMaterial(look));
}

export function createReflections(renderer: WebGLRenderer): Texture {
  const dome = createDome(EARTH);
  dome.scale.setScalar(20);
  dome.material.color.setScalar(0.62);
  const studio = new Scene().add(dome);
  for (const place of LAMPS) {
    const lamp = new Mesh(new SphereGeometry(1.5, 12, 8), new MeshBasicMaterial({ color: new Color(7, 6.6, 6) }));
    lamp.position.fromArray(place);
    studio.add(lamp);
  }
  const generator = new PMREMGenerator(renderer);
  const { texture } = generator.fromScene(studio, 0, 0.1, 100, { size: 64 });
  generator.dispose();
  return texture;
}
