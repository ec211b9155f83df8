// Reads a model file into triangles that are ready to send. The viewer loads this only when a file is dropped.
import { Box3, Vector3 } from "three";
import type { Mesh, Vector } from "../../../src/index.ts";
import { readGltf, readStl } from "./loaders.ts";
import { readPly } from "./ply.ts";
import { readObj, readOff } from "./text-formats.ts";

type Reader = (bytes: ArrayBuffer, companions: File[]) => Mesh | Promise<Mesh>;

const READERS = new Map<string, Reader>([
  ["obj", readObj],
  ["off", readOff],
  ["ply", readPly],
  ["stl", readStl],
  ["glb", readGltf],
  ["gltf", readGltf],
]);

/** Files come in any unit, so every model is made this many metres across. */
const SIZE = 1.6;
const MOST_BYTES = 256 << 20;

/** `companions` are the files that came with it, which a glTF file may refer to. */
export async function readTriangles(file: File, companions: File[]): Promise<Mesh> {
  const read = READERS.get(file.name.split(".").at(-1)?.toLowerCase() ?? "");
  if (!read) throw new Error("this is neither a scene (JSON) nor a model (OBJ, STL, PLY, OFF, glTF or GLB)");
  if (file.size > MOST_BYTES) throw new Error(`the file is larger than ${MOST_BYTES >> 20} MB`);
  return read(await file.arrayBuffer(), companions);
}

/** The name depends on the triangles, so that the same model dropped twice is one mesh. */
export async function readModel(file: File, companions: File[]): Promise<{ name: string; mesh: Mesh }> {
  const mesh = fit(weld(await readTriangles(file, companions)));
  const stem = file.name
    .replace(/\.\w+$/, "")
    .replace(/[^\w-]/g, "_")
    .slice(0, 32);
  return { name: `${stem}-${fingerprint(mesh)}`, mesh };
}

/** Merges equal vertices and drops unused ones, which makes an STL file a sixth of the size to send. */
function weld({ vertices, triangles }: Mesh): Mesh {
  const kept: Vector[] = [];
  const byPlace = new Map<string, number>();
  const renumbered: number[] = new Array(vertices.length);

  function keep(index: number): number {
    const vertex = vertices[index];
    if (!vertex?.every(Number.isFinite)) throw new Error(`vertex ${index} is missing or not a number`);
    const key = vertex.join();
    if (!byPlace.has(key)) byPlace.set(key, kept.push(vertex) - 1);
    return byPlace.get(key) as number;
  }

  const renumber = (index: number) => {
    renumbered[index] ??= keep(index);
    return renumbered[index];
  };
  const welded = triangles.map(([a, b, c]): Vector => [renumber(a), renumber(b), renumber(c)]);
  return { vertices: kept, triangles: welded.filter(([a, b, c]) => a !== b && b !== c && c !== a) };
}

function fit({ vertices, triangles }: Mesh): Mesh {
  if (triangles.length === 0) throw new Error("the file has no triangles");
  const point = new Vector3();
  const bounds = new Box3();
  for (const vertex of vertices) bounds.expandByPoint(point.fromArray(vertex));
  const centre = bounds.getCenter(new Vector3());
  const scale = SIZE / Math.max(...bounds.getSize(point));
  return {
    triangles,
    vertices: vertices.map((vertex) => point.fromArray(vertex).sub(centre).multiplyScalar(scale).toArray()),
  };
}

/** FNV-1a, over the numbers rather than their bytes. */
function fingerprint({ vertices, triangles }: Mesh): string {
  let hash = 0x811c9dc5;
  for (const row of [...vertices, ...triangles])
    for (const number of row) hash = Math.imul(hash ^ (number * 1e6), 0x01000193);
  return (hash >>> 0).toString(16);
}
