// OBJ and OFF. The OBJ loader of three.js fans out concave faces and reads no UTF-16, and it has none for OFF.
import type { Mesh, Vector } from "../../../src/index.ts";
import { triangulate } from "./polygons.ts";

interface Line {
  number: number;
  words: string[];
}

/** UTF-16 is known by its byte-order mark, or else by the zero byte of its first character. */
export function decodeText(bytes: ArrayBuffer): string {
  const [first, second] = new Uint8Array(bytes);
  const big = first === 0xfe || first === 0;
  return new TextDecoder(big ? "utf-16be" : first === 0xff || second === 0 ? "utf-16le" : "utf-8").decode(bytes);
}

/** The lines that say something. One that ends in a backslash goes on in the next. */
function* linesOf(bytes: ArrayBuffer): Generator<Line, undefined> {
  let carried = "";
  for (const [index, raw] of decodeText(bytes)
    .split(/\r\n?|\n/)
    .entries()) {
    const text = `${carried} ${raw.replace(/#.*/, "")}`.trim();
    carried = text.endsWith("\\") ? text.slice(0, -1) : "";
    if (text && !carried) yield { number: index + 1, words: text.split(/\s+/) };
  }
}

function numbersOf({ number, words }: Line, first: number, count: number): number[] {
  const numbers = words.slice(first, first + count).map(Number);
  if (numbers.length === count && numbers.every(Number.isFinite)) return numbers;
  throw new Error(
    `line ${number}: expected ${count} numbers, but found "${words.slice(first).join(" ").slice(0, 60)}"`,
  );
}

export function readObj(bytes: ArrayBuffer): Mesh {
  const vertices: Vector[] = [];
  const faces: number[][] = [];
  for (const line of linesOf(bytes)) {
    if (line.words[0] === "v") vertices.push(numbersOf(line, 1, 3) as Vector);
    if (line.words[0] !== "f") continue;
    const words = line.words.map((word) => word.split("/")[0]);
    const corners = numbersOf({ ...line, words }, 1, Math.max(words.length - 1, 3));
    faces.push(corners.map((corner) => (corner < 0 ? vertices.length + corner : corner - 1)));
  }
  return triangulate(vertices, faces);
}

export function readOff(bytes: ArrayBuffer): Mesh {
  const lines = linesOf(bytes);
  const next = (): Line => {
    const { value } = lines.next();
    if (!value) throw new Error("the file ends before all its vertices and faces");
    return value;
  };
  const header = next();
  // The counts may follow the keyword on its own line, even with no space between.
  const words = header.words
    .join(" ")
    .replace(/^[A-Z]*OFF\s*/, "")
    .split(" ");
  const [vertexCount, faceCount] = numbersOf(words[0] ? { ...header, words } : next(), 0, 2);
  const vertices: Vector[] = [];
  const faces: number[][] = [];
  while (vertices.length < vertexCount) vertices.push(numbersOf(next(), 0, 3) as Vector);
  while (faces.length < faceCount) {
    const line = next();
    faces.push(numbersOf(line, 1, numbersOf(line, 0, 1)[0]));
  }
  return triangulate(vertices, faces);
}
