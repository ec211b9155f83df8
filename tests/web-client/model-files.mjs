// One L-shaped prism, written in each model format. Its caps are concave hexagons.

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

const TRIANGLES = [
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

/** Its material has a texture that does not exist, which must not matter. */
export function glb(scale) {
  const data = floats(TRIANGLES.flat().flatMap((corner) => CORNERS[corner]));
  const text = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [
      { scale, children: [1] },
      { mesh: 0, translation: [5, 0, 0] },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: "missing.png" }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 60, type: "VEC3", min: [0, 0, 0], max: [2, 2, 1] }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    buffers: [{ byteLength: data.length }],
  });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const chunks = [words([json.length]), Buffer.from("JSON"), json, words([data.length]), Buffer.from("BIN\0"), data];
  return Buffer.concat([Buffer.from("glTF"), words([2, 28 + json.length + data.length]), ...chunks]);
}
