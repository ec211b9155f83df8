// The viewer's readers of dropped model files.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near, volumeOf } from "./checks.mjs";
import { load } from "./load.mjs";
import { binaryPly, binaryStl, CORNERS, FACES, glb, obj, off, textPly, textStl, VOLUME } from "./model-files.mjs";

// The glTF loader reports progress with this class, which Node lacks.
globalThis.ProgressEvent ??= Event;

const { readModel, readTriangles } = await load("viewer/files/models/read-model.ts");
const { seeded } = await load("../demos/parts/kit.ts");

const file = (name, content) => Object.assign(new Blob([content]), { name });
const read = (name, content) => readTriangles(file(name, content), []);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

const FILES = {
  "plain.obj": obj(),
  "windows.OBJ": `\ufeff${obj().replaceAll("\n", "\r\n")}`,
  "utf-16.obj": utf16(obj()),
  "big-endian.obj": utf16(obj()).swap16(),
  "relative.obj": obj((corner) => `${corner - CORNERS.length}/1/1`),
  "continued.obj": obj().replaceAll("f ", "f \\\n"),
  "plain.off": off(),
  "joined.off": off().replace("OFF\n# counts\n", "OFF"),
  "text.ply": textPly(),
  "windows.ply": textPly().replaceAll("\n", "\r\n"),
  "little.ply": binaryPly(true),
  "big.ply": binaryPly(false),
  "text.stl": textStl(),
  "shouting.stl": textStl().toUpperCase(),
  "binary.stl": binaryStl("solid, though it is not text"),
  "plain.glb": glb([1, 1, 1]),
  "mirrored.glb": glb([-1, 1, 1]),
};

for (const [name, content] of Object.entries(FILES)) {
  test(`${name} reads as the L-shaped prism that it holds`, async () => {
    const mesh = await read(name, content);
    assert.equal(mesh.triangles.length, 20);
    near(volumeOf(mesh), VOLUME, 1e-9);
  });
}

test("no triangle of a concave face lies outside it", async () => {
  const { vertices, triangles } = await read(
    "cap.obj",
    `${obj().replace(/^f.*\n/gm, "")}f ${FACES[0].map((corner) => corner + 1).join(" ")}`,
  );
  const areas = triangles.map((corners) => volumeOf({ vertices, triangles: [corners] }) * 3);
  assert.ok(areas.every((area) => area >= 0));
  near(
    areas.reduce((sum, area) => sum + area),
    VOLUME,
    1e-9,
  );
});

test("a model is welded, centred and sized, and named after its content", async () => {
  const [first, again, other] = await Promise.all(
    [textStl(), textStl(), textStl().replaceAll(" 2", " 3")].map((text) => readModel(file("my part.stl", text), [])),
  );
  assert.equal(first.mesh.vertices.length, CORNERS.length);
  const xs = first.mesh.vertices.map(([x]) => x);
  near([Math.min(...xs), Math.max(...xs)], [-0.8, 0.8], 1e-9);
  assert.equal(first.name, again.name);
  assert.notEqual(first.name, other.name);
});

test("a damaged file is refused with its cause", async () => {
  const cases = [
    ["a.obj", "v 0 0 0\nv 1 x 0", /line 2.*"1 x 0"/],
    ["a.obj", "v 0 0 0\nf 1 2 3", /face 1 uses a vertex/],
    ["a.obj", "", /no triangles/],
    ["a.off", "OFF\n2000000000 1 0\n0 0 0", /ends before/],
    ["a.ply", binaryPly(true).subarray(0, -5), /ends before/],
    ["a.stl", binaryStl("").subarray(0, -5), /cut short/],
    ["a.gltf", '{"asset": {"version": "2.0"}, "extensionsRequired": ["EXT_meshopt_compression"]}', /compressed/],
    ["a.txt", "hello", /neither a scene/],
  ];
  for (const [name, content, cause] of cases) await assert.rejects(readModel(file(name, content), []), cause);
});

test("a file with random damage gives a sound mesh or a plain error", async (t) => {
  t.mock.method(console, "error", () => {});
  const random = seeded(31337);
  const below = (limit) => Math.floor(random() * limit);
  for (const [name, content] of Object.entries(FILES).filter(([name]) => !name.endsWith(".glb"))) {
    for (let round = 0; round < 150; round++) {
      const bytes = Buffer.from(content);
      for (let wound = below(3); wound >= 0; wound--)
        bytes[below(bytes.length)] = random() < 0.5 ? below(256) : 48 + below(10);
      const { mesh, error } = await readModel(file(name, bytes), []).catch((error) => ({ error }));
      if (error) assert.equal(error.constructor, Error, `${name}: ${error.stack}`);
      else
        assert.ok(
          mesh.triangles.flat().every((corner) => mesh.vertices[corner].every(Number.isFinite)),
          name,
        );
    }
  }
});
