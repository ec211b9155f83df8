// One L-shaped prism, written in each model format. Its caps are concave hexagons.
import { gzipSync } from "node:zlib";

/** It starts at a corner from which a fan of triangles would leave the L. */
const OUTLINE = [
  [2, 0],
  [2, 1],
  [1, 1],
  [1, 2],
  [0, 2],
  [0, 0],
];
const CAP = [
  [0, 1, 2],
  [0, 2, 5],
  [2, 4, 5],
  [2, 3, 4],
];
const SIDES = OUTLINE.map((_, i) => [i, i + 6, ((i + 1) % 6) + 6, (i + 1) % 6]);

export const VOLUME = 3;
export const CORNERS = [1, 0].flatMap((z) => OUTLINE.map(([x, y]) => [x, y, z]));
export const FACES = [[0, 1, 2, 3, 4, 5], [11, 10, 9, 8, 7, 6], ...SIDES];

export const TRIANGLES = [
  ...CAP,
  ...CAP.map(([a, b, c]) => [c + 6, b + 6, a + 6]),
  ...SIDES.flatMap(([a, b, c, d]) => [
    [a, b, c],
    [a, c, d],
  ]),
];

const lines = (rows, prefix = "") => rows.map((row) => `${prefix}${row.join(" ")}\n`).join("");
const counted = FACES.map((face) => [face.length, ...face]);
const floats = (numbers) => Buffer.from(Float32Array.from(numbers).buffer);
const words = (numbers) => Buffer.from(Uint32Array.from(numbers).buffer);

export const obj = (spell = (corner) => corner + 1) =>
  `# An L\no prism\n${lines(CORNERS, "v ")}vt 0 0\nvn 0 0 1\n${lines(
    FACES.map((face) => face.map(spell)),
    "f ",
  )}`;

export const off = () => `OFF\n# counts\n12 8 18\n${lines(CORNERS)}${lines(counted)}`;

const plyHeader = (format) =>
  `ply\nformat ${format} 1.0\nelement vertex 12\n${lines([["x"], ["y"], ["z"]], "property float ")}` +
  "element face 8\nproperty list int int vertex_indices\nend_header\n";

export const textPly = () => plyHeader("ascii") + lines(CORNERS) + lines(counted);

export function binaryPly(little) {
  const body = Buffer.concat([floats(CORNERS.flat()), words(counted.flat())]);
  return Buffer.concat([
    Buffer.from(plyHeader(`binary_${little ? "little" : "big"}_endian`)),
    little ? body : body.swap32(),
  ]);
}

export function textStl() {
  const facet = (triangle) =>
    `facet normal 0 0 0\nouter loop\n${lines(
      triangle.map((corner) => CORNERS[corner]),
      "vertex ",
    )}endloop\nendfacet\n`;
  return `solid prism\n${TRIANGLES.map(facet).join("")}endsolid prism\n`;
}

export function binaryStl(header) {
  const facets = TRIANGLES.flatMap((triangle) => [
    floats([0, 0, 0, ...triangle.flatMap((corner) => CORNERS[corner])]),
    Buffer.alloc(2),
  ]);
  return Buffer.concat([Buffer.from(header.padEnd(80)), words([TRIANGLES.length]), ...facets]);
}

const COMPONENT_TYPES = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};
const WIDTHS = { SCALAR: 1, VEC3: 3, VEC4: 4, MAT4: 16 };
const padded = (bytes, filler = 0) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);

/**
 * A glTF document and its one buffer. Accessor and view 0 hold the prism's corners, and 1 its indices. Each of `extra`
 * is `[type, typed array, more keys]`, and adds an accessor and a view. `change` replaces top-level keys.
 */
export function gltfParts(change = {}, extra = []) {
  const arrays = [
    ["VEC3", Float32Array.from(CORNERS.flat()), { min: [0, 0, 0], max: [2, 2, 1] }],
    ["SCALAR", Uint16Array.from(TRIANGLES.flat())],
    ...extra,
  ];
  let data = Buffer.alloc(0);
  const bufferViews = arrays.map(([, array]) => {
    const view = { buffer: 0, byteOffset: data.length, byteLength: array.byteLength };
    data = Buffer.concat([data, padded(Buffer.from(array.buffer))]);
    return view;
  });
  const accessors = arrays.map(([type, array, keys], bufferView) => {
    const componentType = COMPONENT_TYPES[array.constructor.name];
    return { bufferView, type, componentType, count: array.length / WIDTHS[type], ...keys };
  });
  const document = {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors,
    bufferViews,
    buffers: [{ byteLength: data.length }],
    ...change,
  };
  return { document, data };
}

export function packGlb({ document, data }) {
  const json = padded(Buffer.from(JSON.stringify(document)), " ");
  const chunks = [words([json.length]), Buffer.from("JSON"), json, words([data.length]), Buffer.from("BIN\0"), data];
  return Buffer.concat([Buffer.from("glTF"), words([2, 28 + json.length + data.length]), ...chunks]);
}

export const glb = (change, extra) => packGlb(gltfParts(change, extra));

/** The text of a .gltf file. Without a `uri`, its buffer is inside it. */
export function gltf({ document, data }, uri = `data:application/octet-stream;base64,${data.toString("base64")}`) {
  return JSON.stringify({ ...document, buffers: [{ byteLength: data.length, uri }] });
}

/** A ZIP archive. A gzip stream has what an entry needs: the deflated bytes, then their CRC-32 and size. */
export function zip(files) {
  const shorts = (numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
  let entries = Buffer.alloc(0);
  const headers = Object.entries(files).map(([path, content]) => {
    const name = Buffer.from(path);
    const gzip = gzipSync(content);
    const deflated = gzip.subarray(10, -8);
    const sizes = [gzip.subarray(-8, -4), words([deflated.length]), gzip.subarray(-4), shorts([name.length, 0])];
    const shared = Buffer.concat([shorts([20, 0, 8, 0, 33]), ...sizes]);
    const header = [words([0x02014b50]), shorts([20]), shared, Buffer.alloc(10), words([entries.length]), name];
    entries = Buffer.concat([entries, words([0x04034b50]), shared, name, deflated]);
    return Buffer.concat(header);
  });
  const directory = Buffer.concat(headers);
  const counts = shorts([0, 0, headers.length, headers.length]);
  const end = [words([0x06054b50]), counts, words([directory.length, entries.length]), shorts([0])];
  return Buffer.concat([entries, directory, ...end]);
}

const SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing";

export const PRISM_OBJECT = `<object id="1" name="prism" pid="9" pindex="0"><mesh>
<vertices>${CORNERS.map(([x, y, z]) => `<vertex x="${x}" y="${y}" z="${z}"/>`).join("")}</vertices>
<triangles>${TRIANGLES.map(([a, b, c]) => `<triangle v1="${a}" v2="${b}" v3="${c}"/>`).join("")}</triangles>
</mesh></object>`;

export const modelXml = (objects = PRISM_OBJECT, build = '<item objectid="1"/>', required = "") =>
  `<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="${SCHEMAS}/core/2015/02" xmlns:p="${SCHEMAS}/production/2015/06"
 xmlns:m="${SCHEMAS}/material/2015/02" xmlns:b="${SCHEMAS}/beamlattice/2017/02" requiredextensions="${required}">
<resources><m:colorgroup id="9"><m:color color="#ff0000"/></m:colorgroup>${objects}</resources>
<build>${build}</build></model>`;

/** A 3MF file with a thumbnail. Its root part does not have the usual name. */
export const threeMf = (root = modelXml(), parts = {}) =>
  zip({
    "_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="a" Target="/thumbnail.png" Type="http://schemas.openxmlformats.org/package/2006/relationships/metadata/thumbnail"/>
<Relationship Id="b" Target="/3D/root.model" Type="${SCHEMAS}/2013/01/3dmodel"/></Relationships>`,
    "thumbnail.png": "not needed",
    "3D/root.model": root,
    ...parts,
  });
