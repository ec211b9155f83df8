// PLY, as text or in either byte order. The loader of three.js drops faces of more than four corners.
import type { Mesh, Vector } from "../../../src/index.ts";
import { triangulate } from "./polygons.ts";

interface Element {
  name: string;
  count: number;
  /** A list has the type of its length too. */
  properties: { name: string; type: string; lengthType?: string }[];
}

type ReadNumber = (type: string) => number;

const TYPES = [
  ["char", "int8", 1, "getInt8"],
  ["uchar", "uint8", 1, "getUint8"],
  ["short", "int16", 2, "getInt16"],
  ["ushort", "uint16", 2, "getUint16"],
  ["int", "int32", 4, "getInt32"],
  ["uint", "uint32", 4, "getUint32"],
  ["float", "float32", 4, "getFloat32"],
  ["double", "float64", 8, "getFloat64"],
] as const;

const CUT_SHORT = "the file ends before all its vertices and faces";
const LONGEST_HEADER = 1 << 16;

function readHeader(header: string): Element[] {
  const elements: Element[] = [];
  for (const line of header.split(/[\r\n]+/)) {
    const [keyword, ...words] = line.trim().split(/\s+/);
    if (keyword === "element") elements.push({ name: words[0], count: Number(words[1]), properties: [] });
    if (keyword !== "property") continue;
    const [name, type, lengthType] = words.reverse();
    elements.at(-1)?.properties.push({ name, type, lengthType });
  }
  return elements.filter(({ properties }) => properties.length > 0);
}

function textReader(body: ArrayBuffer): ReadNumber {
  const words = new TextDecoder().decode(body).matchAll(/\S+/g);
  return () => {
    const { value } = words.next();
    if (!value) throw new Error(CUT_SHORT);
    return Number(value[0]);
  };
}

function binaryReader(body: ArrayBuffer, littleEndian: boolean): ReadNumber {
  const view = new DataView(body);
  let offset = 0;
  return (name) => {
    const type = TYPES.find(([old, sized]) => name === old || name === sized);
    if (!type) throw new Error(`"${name}" is not a PLY type`);
    const [, , size, get] = type;
    offset += size;
    if (offset > view.byteLength) throw new Error(CUT_SHORT);
    return view[get](offset - size, littleEndian);
  };
}

function readRecord({ properties }: Element, read: ReadNumber): Map<string, number[]> {
  const record = new Map<string, number[]>();
  for (const { name, type, lengthType } of properties) {
    const values: number[] = [];
    for (const length = lengthType ? read(lengthType) : 1; values.length < length; ) values.push(read(type));
    record.set(name, values);
  }
  return record;
}

export function readPly(bytes: ArrayBuffer): Mesh {
  const start = new TextDecoder("latin1").decode(bytes.slice(0, LONGEST_HEADER));
  // The header ends as its first line does, since binary data may begin with a byte that looks like a line's end.
  const lineEnd = /ply[ \t]*(\r\n?|\n)/.exec(start)?.[1];
  const header = lineEnd && new RegExp(`^.*?end_header[ \\t]*${lineEnd}`, "s").exec(start)?.[0];
  if (!header) throw new Error("the file has no PLY header");

  const body = bytes.slice(header.length);
  const read = /format\s+ascii/.test(header)
    ? textReader(body)
    : binaryReader(body, /format\s+binary_little/.test(header));
  const vertices: Vector[] = [];
  const faces: number[][] = [];
  for (const element of readHeader(header)) {
    for (let index = 0; index < element.count; index++) {
      const record = readRecord(element, read);
      if (element.name === "vertex")
        vertices.push(["x", "y", "z"].map((axis) => Number(record.get(axis)?.[0])) as Vector);
      if (element.name === "face") faces.push(record.get("vertex_indices") ?? record.get("vertex_index") ?? []);
    }
  }
  return triangulate(vertices, faces);
}
