// `carom inspect` and `carom collide`, as a user calls them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { binary, temporaryFolder } from "./support/serve.mjs";

const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [bits & 1, (bits >> 1) & 1, bits >> 2]);
const quads = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];
const cube = [
  ...corners.map((corner) => `v ${corner.join(" ")}`),
  ...quads.map((quad) => `f ${quad.map((index) => index + 1).join(" ")}`),
].join("\n");

/** Runs carom in a folder that holds these files, and a unit cube. */
function carom(t, words, files = {}, input = "") {
  const cwd = temporaryFolder(t);
  for (const [name, content] of Object.entries({ "cube.obj": cube, ...files })) writeFileSync(join(cwd, name), content);
  const { status, stdout, stderr } = spawnSync(binary, words.split(" "), { cwd, input, encoding: "utf8" });
  const lines = stdout.split("\n").filter(Boolean);
  return { status, stderr, lines: lines.map((line) => JSON.parse(line)) };
}

const assertNear = (found, wanted) => assert.ok(Math.abs(found - wanted) < 1e-6, `${found} is not ${wanted}`);

/** A scene in which one cube stands twice, the second time stretched and mirrored under a moved parent. */
function gltf(change = {}) {
  const triangles = quads.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
  const data = Buffer.from(new Float32Array(triangles.flatMap((index) => corners[index])).buffer);
  return JSON.stringify({
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0 }, { translation: [0, 5, 0], children: [2] }, { mesh: 0, scale: [-2, 1, 1] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 36, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    buffers: [{ byteLength: data.length, uri: `data:application/octet-stream;base64,${data.toString("base64")}` }],
    ...change,
  });
}

test("inspect gives a cube's mass properties, and the levels of its tree", (t) => {
  const [found] = carom(t, "inspect cube.obj --tree octree --depth 1").lines;
  assert.deepEqual([found.triangles, found.closed, found.area], [12, true, 6]);
  assertNear(found.volume, 1);
  assertNear(found.inertia[1][1], 1 / 6);
  assert.deepEqual(
    found.tree.levels.map(({ count, spheres }) => [count, spheres.length]),
    [
      [1, 1],
      [8, 8],
    ],
  );
});

test("inspect applies the transforms of a glTF scene", (t) => {
  const [found] = carom(t, "inspect a.gltf", { "a.gltf": gltf() }).lines;
  assert.deepEqual(found.bounds.flat(), [-2, 0, 0, 1, 6, 1]);
  assertNear(found.volume, 3);
});

test("a file that is damaged or missing is refused by name", (t) => {
  const files = {
    "cut.gltf": gltf().slice(0, 300),
    "loop.gltf": gltf({ nodes: [{ children: [0] }] }),
    "bad.obj": "v 1",
  };
  for (const name of [...Object.keys(files), "missing.ply"]) {
    const { status, stderr, lines } = carom(t, `inspect ${name}`, files);
    assert.deepEqual([status, lines], [1, []]);
    assert.ok(stderr.includes(`carom: ${name}:`), stderr);
  }
});

test("collide answers poses and sweeps, line by line", (t) => {
  const poses = [
    '\ufeff{"position": [3, 0, 0]}',
    "// half a turn brings it back",
    '{"position": [1.5, 0.5, 1.5], "rotation": [0, 2, 0, 0]},',
    "",
    '{"from": {"position": [0, 3, 0]}, "to": {"position": [0, -5, 0]}}',
  ].join("\r\n");
  const { lines } = carom(t, "collide cube.obj cube.obj --poses - --query distance --budget 9999 --stats", {}, poses);
  const [apart, overlapping, swept, { stats }] = lines;
  assert.deepEqual([apart.hit, apart.distance, apart.certain], [false, 2, true]);
  assert.deepEqual([overlapping.hit, overlapping.distance, swept.hit], [true, 0, true]);
  assertNear(swept.time, 0.25);
  assert.deepEqual(Object.keys(stats), ["query_us", "build_ms"]);
});

test("collide takes the poses as one list too", (t) => {
  const poses = JSON.stringify([{ position: [0.5, 0.5, 0.5] }, { position: [0, 0, 9] }], null, 2);
  const { lines } = carom(t, "collide cube.obj cube.obj --poses -", {}, poses);
  assert.deepEqual([lines[0].hit, lines[1].hit], [true, false]);
});

test("a bad pose is refused by line, before any answer", (t) => {
  for (const [poses, message] of [
    ['{}\n{"postion": [0, 0, 0]}', /poses:2: postion: .*position/],
    ['{}\n\n{"from": {}}', /poses:3: .*to/],
    ['{"position": [0, 0]\n', /poses:1:\d+: /],
    ["\n", /poses: holds no pose/],
  ]) {
    const { status, stderr, lines } = carom(t, "collide cube.obj cube.obj --poses poses", { poses });
    assert.deepEqual([status, lines], [1, []]);
    assert.match(stderr, message);
  }
  assert.equal(carom(t, "collide cube.obj cube.obj").status, 2);
});
