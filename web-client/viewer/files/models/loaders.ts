// STL and glTF, by the loaders of three.js.
import {
  type BufferGeometry,
  InstancedMesh,
  LoadingManager,
  Matrix4,
  MeshBasicMaterial,
  Mesh as Model,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { STLLoader } from "three/addons/loaders/STLLoader.js";
import type { Mesh } from "../../../src/index.ts";
import { decodeText } from "./text-formats.ts";

const STL_HEADER = 84;
const STL_FACE = 50;

/** A mirroring matrix would turn the faces inside out, so it swaps their corners too. */
function append(mesh: Mesh, { attributes: { position }, index }: BufferGeometry, matrix: Matrix4): Mesh {
  const first = mesh.vertices.length;
  const point = new Vector3();
  const corner = (at: number) => first + (index ? index.getX(at) : at);
  const [second, third] = matrix.determinant() < 0 ? [2, 1] : [1, 2];
  for (let at = 0; at < position.count; at++)
    mesh.vertices.push(point.fromBufferAttribute(position, at).applyMatrix4(matrix).toArray());
  for (let at = 0; at + 2 < (index ?? position).count; at += 3)
    mesh.triangles.push([corner(at), corner(at + second), corner(at + third)]);
  return mesh;
}

/** The loader trusts a binary file's count of faces, so that is checked against its length first. */
export function readStl(bytes: ArrayBuffer): Mesh {
  const faces = bytes.byteLength >= STL_HEADER ? new DataView(bytes).getUint32(STL_HEADER - 4, true) : Number.NaN;
  const binary = STL_HEADER + faces * STL_FACE <= bytes.byteLength;
  const text = binary ? "" : decodeText(bytes).trim().toLowerCase();
  if (!binary && !/^solid.*endsolid/s.test(text)) throw new Error("the file is cut short, or is not STL");
  // A binary file's header may start with "solid" too.
  const source = binary ? new Uint8Array(bytes).fill(0, 0, 16).buffer : text.padEnd(STL_HEADER);
  return append({ vertices: [], triangles: [] }, new STLLoader().parse(source), new Matrix4());
}

/** Only the shape is wanted, so materials and their images are never loaded. Nothing is fetched from elsewhere. */
export async function readGltf(bytes: ArrayBuffer, companions: File[]): Promise<Mesh> {
  const urls = new Map(companions.map((file) => [file.name, URL.createObjectURL(file)]));
  const manager = new LoadingManager().setURLModifier((url) => {
    const name = decodeURIComponent(url.split(/[/\\]/).at(-1) ?? "");
    const found = url.startsWith("data:") ? url : urls.get(name);
    if (!found) throw new Error(`it needs ${name}; drop both files together`);
    return found;
  });
  const loader = new GLTFLoader(manager).register((parser) => ({
    name: "shape_only",
    beforeRoot: () => {
      if (parser.json.extensionsRequired?.some((name: string) => /draco|meshopt/.test(name))) {
        throw new Error("its meshes are compressed; export it without Draco or meshopt");
      }
      parser.loadMaterial = async () => new MeshBasicMaterial();
      return null;
    },
  }));
  try {
    const { scene } = await loader.parseAsync(bytes, "");
    const mesh: Mesh = { vertices: [], triangles: [] };
    scene.updateMatrixWorld();
    scene.traverse((node) => {
      if (node instanceof Model) for (const matrix of placesOf(node)) append(mesh, node.geometry, matrix);
    });
    return mesh;
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

function placesOf(node: Model): Matrix4[] {
  if (!(node instanceof InstancedMesh)) return [node.matrixWorld];
  const place = (_: unknown, copy: number) =>
    new Matrix4().fromArray(node.instanceMatrix.array, 16 * copy).premultiply(node.matrixWorld);
  return Array.from({ length: node.count }, place);
}
