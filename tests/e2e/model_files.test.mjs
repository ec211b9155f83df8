// Model files in every format. Each is read from disk by `carom inspect` and uploaded in a spawn, and both must agree.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";
import { near, volumeOf } from "../web-client/checks.mjs";
import { join } from "./support/client.mjs";
import * as models from "./support/model-files.mjs";
import { binary, serve, temporaryFolder } from "./support/serve.mjs";

const { CORNERS, glb, gltf, gltfParts, modelXml, PRISM_OBJECT, packGlb, TRIANGLES, threeMf, VOLUME } = models;

const server = await serve({ after }, { w: {} });
const world = await join({ after }, server.url, "w");
const folder = temporaryFolder({ after });

/** The model is the first of `files`. */
function inspect(files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(joinPath(folder, name), content);
  return spawnSync(binary, ["inspect", Object.keys(files)[0]], { cwd: folder, encoding: "utf8" });
}

async function upload(files) {
  const [name] = Object.keys(files);
  const upload = Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]));
  await world.spawn({
    meshes: { [name]: { upload } },
    bodies: [{ motion: "static", shape: { type: "mesh", mesh: name } }],
  });
  return world.meshes.get(name);
}

/** Has one of Debian's tools save a GLB file again. */
function saveWith(tool, flags, source) {
  writeFileSync(joinPath(folder, "in.glb"), source);
  execFileSync(tool, ["-i", "in.glb", "-o", "out.glb", ...flags], { cwd: folder, stdio: "pipe" });
  return readFileSync(joinPath(folder, "out.glb"));
}

const primitives = (...list) => ({ meshes: [{ primitives: list }] });
const indexed = (keys) => ({ attributes: { POSITION: 0 }, indices: 1, ...keys });
const edited = (parts, edit) => {
  edit(parts.document);
  return packGlb(parts);
};
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const QUARTER_TURN = [0, 0, Math.SQRT1_2, Math.SQRT1_2]; // About z.
const PRISM = { copies: 1, bounds: [0, 0, 0, 2, 2, 1] };

/** The prism, and a copy that is turned, doubled along its own z, and moved. */
const PAIR = { copies: 2, volume: 3 * VOLUME, bounds: [0, 0, 0, 10, 2, 2] };
const pair = glb({
  scenes: [{ nodes: [0, 1] }],
  nodes: [{ mesh: 0 }, { mesh: 0, translation: [10, 0, 0], rotation: QUARTER_TURN, scale: [1, 1, 2] }],
});

/** One joint, bound at x = 1, now stands at x = 6. The transform of the skinned node itself does not count. */
const SKINNED = { copies: 1, bounds: [5, 0, 0, 7, 2, 1] };
const skinned = glb(
  {
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0, skin: 0, translation: [0, 50, 0] }, { translation: [6, 0, 0] }],
    skins: [{ joints: [1], inverseBindMatrices: 4 }],
    ...primitives(indexed({ attributes: { POSITION: 0, JOINTS_0: 2, WEIGHTS_0: 3 } })),
  },
  [
    ["VEC4", new Uint8Array(4 * CORNERS.length)],
    ["VEC4", Float32Array.from(CORNERS.flatMap(() => [1, 0, 0, 0]))],
    ["MAT4", Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1)],
  ],
);

/** A prism a tenth of the size, mirrored twice, lies inside the first. Wound the same way, it is no cavity. */
const nested = glb({
  scenes: [{ nodes: [0, 1] }],
  nodes: [{ mesh: 0 }, { mesh: 0, matrix: [-0.1, 0, 0, 0, 0, 0.1, 0, 0, 0, 0, 0.1, 0, 0.5, 0.3, 0.3, 1] }],
});

const sparse = (base) =>
  edited(
    gltfParts({}, [
      ["SCALAR", Uint8Array.of(0, 1, 2, 3, 4, 5)],
      ["VEC3", Float32Array.from(CORNERS.slice(0, 6).flatMap(([x, y]) => [x, y, 3]))],
      ["SCALAR", Uint8Array.from(CORNERS.keys())],
    ]),
    ({ accessors }) => {
      const [count, indices, values] = base ? [6, 2, 3] : [12, 4, 0];
      accessors[0].bufferView = base ? 0 : undefined;
      accessors[0].sparse = {
        count,
        indices: { bufferView: indices, componentType: 5121 },
        values: { bufferView: values },
      };
    },
  );

const components = (id, ...list) => `<object id="${id}"><components>${list.join("")}</components></object>`;
const parts = gltfParts();

/** Each is the files, what they hold, and any extension that a tool must have used for the case to mean something. */
const READABLE = [
  [{ "plain.obj": models.obj() }, PRISM],
  [{ "utf-16.obj": utf16(models.obj()) }, PRISM],
  [{ "big-endian.obj": utf16(models.obj()).swap16() }, PRISM],
  [{ "plain.off": models.off() }, PRISM],
  [{ "text.ply": models.textPly() }, PRISM],
  [{ "big-endian.ply": models.binaryPly(false) }, PRISM],
  [{ "commas.stl": models.textStl().replace(/ (\d)/g, " $1,0") }, PRISM],
  [{ "binary.stl": Buffer.concat([models.binaryStl("A\0\0\0"), Buffer.from("\n")]) }, PRISM],
  [{ "glb.vrm": glb() }, PRISM],
  [{ "data-uri.gltf": `\ufeff${gltf(parts)}` }, PRISM],
  [{ "escaped.gltf": gltf(parts, "./my%20mod%C3%A8le+100%.bin"), "my modèle+100%.bin": parts.data }, PRISM],
  [{ "textured.glb": glb({ images: [{ uri: "missing.png" }], extensionsRequired: ["KHR_texture_basisu"] }) }, PRISM],
  [
    {
      "second-scene.glb": glb({
        scene: 1,
        scenes: [{ nodes: [0] }, { nodes: [1] }],
        nodes: [{ mesh: 0, scale: [9, 9, 9] }, { mesh: 0 }],
      }),
    },
    PRISM,
  ],
  [{ "with-lines.glb": glb(primitives(indexed({ mode: 1 }), indexed())) }, PRISM],
  [
    {
      "no-indices.glb": glb(primitives({ attributes: { POSITION: 2 } }), [
        ["VEC3", Float32Array.from(TRIANGLES.flat().flatMap((corner) => CORNERS[corner]))],
      ]),
    },
    PRISM,
  ],
  [
    {
      "strip-and-fans.glb": glb(
        primitives(
          indexed({ mode: 5, indices: 2 }),
          indexed({ mode: 6, indices: 3 }),
          indexed({ mode: 6, indices: 4 }),
        ),
        [
          ["SCALAR", Uint8Array.of(0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11, 0, 6)],
          ["SCALAR", Uint8Array.of(2, 3, 4, 5, 0, 1)],
          ["SCALAR", Uint32Array.of(8, 7, 6, 11, 10, 9)],
        ],
      ),
    },
    PRISM,
  ],
  [{ "sparse.glb": sparse(true) }, { copies: 1, volume: 3 * VOLUME, bounds: [0, 0, 0, 2, 2, 3] }],
  [{ "only-sparse.glb": sparse(false) }, PRISM],
  [
    {
      "normalized.glb": edited(
        gltfParts(
          { nodes: [{ mesh: 0, translation: [1, 1, 1] }], ...primitives(indexed({ attributes: { POSITION: 2 } })) },
          [
            [
              "VEC3",
              Int8Array.from(CORNERS.flatMap((corner) => [...corner.map((x) => [-128, 0, 127][x]), 99])),
              { count: 12, normalized: true },
            ],
          ],
        ),
        ({ bufferViews }) => Object.assign(bufferViews[2], { byteStride: 4 }),
      ),
    },
    PRISM,
  ],
  [
    {
      "mirrored.glb": glb({
        nodes: [
          { scale: [-1, 1, 1], children: [1] },
          { mesh: 0, translation: [5, 0, 0] },
        ],
      }),
    },
    { copies: 1, bounds: [-7, 0, 0, -5, 2, 1] },
  ],
  [{ "mirrored-inside.glb": nested }, { copies: 2, volume: 1.001 * VOLUME, bounds: PRISM.bounds }],
  [
    {
      "morphed.glb": glb({ meshes: [{ weights: [0.5], primitives: [indexed({ targets: [{ POSITION: 0 }] })] }] }),
    },
    { copies: 1, volume: 1.5 ** 3 * VOLUME, bounds: [0, 0, 0, 3, 3, 1.5] },
  ],
  [{ "skinned.glb": skinned }, SKINNED],
  [{ "pair.glb": pair }, PAIR],
  [{ "quantized.glb": saveWith("gltfpack", [], pair) }, PAIR, "KHR_mesh_quantization"],
  [{ "quantized-skin.glb": saveWith("gltfpack", [], skinned) }, SKINNED, "KHR_mesh_quantization"],
  [{ "instances.glb": saveWith("gltfpack", ["-mi"], pair) }, PAIR, "EXT_mesh_gpu_instancing"],
  [{ "meshopt.glb": saveWith("gltfpack", ["-c"], pair) }, PAIR, "EXT_meshopt_compression"],
  [{ "meshopt-filters.glb": saveWith("gltfpack", ["-cc", "-mi"], pair) }, PAIR, "QUATERNION"],
  [{ "draco.glb": saveWith("draco_transcoder", ["-qp", "16"], pair) }, PAIR, "KHR_draco_mesh_compression"],
  [{ "draco-skin.glb": saveWith("draco_transcoder", ["-qp", "16"], skinned) }, SKINNED, "KHR_draco_mesh_compression"],
  [{ "plain.3mf": threeMf() }, PRISM],
  [{ "undeclared-prefix.3mf": threeMf(modelXml(`<x:vertex/>${PRISM_OBJECT}`)) }, PRISM],
  [
    {
      "prefixed.3mf": threeMf(
        modelXml()
          .replace(/<(\/?)(\w+[ >])/g, "<$1c:$2")
          .replace("xmlns=", "xmlns:c="),
      ),
    },
    PRISM,
  ],
  [{ "utf-16.3MF": threeMf(utf16(modelXml().replace("UTF-8", "UTF-16"))) }, PRISM],
  [
    {
      "components.3mf": threeMf(
        modelXml(
          components(1, '<component objectid="1" p:path="/3d/my%20part.model" transform="0 1 0 -1 0 0 0 0 2 4 0 0"/>'),
          '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 6 0 0"/><item objectid="1" p:path="/3D/my part.model"/>',
          "p m",
        ),
        { "3D/my part.model": modelXml() },
      ),
    },
    PAIR,
  ],
];

for (const [files, { copies, volume = VOLUME, bounds }, extension] of READABLE) {
  const [[name, content]] = Object.entries(files);
  test(`${name} reads as what it holds, from disk and uploaded alike`, async () => {
    if (extension) assert.ok(content.includes(extension));
    const { stdout, stderr } = inspect(files);
    assert.equal(stderr, "");
    const found = JSON.parse(stdout);
    const tolerance = extension ? 2e-3 : 1e-6; // The tools round positions and rotations.
    assert.deepEqual([found.triangles, found.closed], [copies * TRIANGLES.length, true]);
    near(found.bounds.flat(), bounds, tolerance);
    near(found.volume, volume, tolerance);
    const mesh = await upload(files);
    assert.equal(mesh.triangles.length, found.triangles);
    near(volumeOf(mesh), found.volume, 1e-4);
  });
}

const doubling = (levels, first) =>
  first +
  Array.from({ length: levels }, (_, i) => components(i + 2, `<component objectid="${i + 1}"/>`.repeat(2))).join("");
const damaged = (file, from, to) => Buffer.from(file).fill(0x55, file.length + from, file.length + to);

const UNREADABLE = [
  ["nan.stl", models.textStl().replace("vertex 2", "vertex nan"), ":4: vertex 0 has the coordinate nan"],
  ["more.off", models.off().replace("12 8", "12 7"), ":23: the file holds more than the 7 faces"],
  ["unknown.glb", glb({ extensionsRequired: ["ACME_curves"] }), ": the file requires the extension ACME_curves,"],
  ["cut.glb", glb().subarray(0, -4), ": the file ends at byte"],
  ["cut.gltf", gltf(parts).slice(0, 99), ":1: "],
  ["url.gltf", gltf(parts, "https://models.invalid/a.bin"), ": buffers[0]: it is at the URL"],
  ["base64.gltf", gltf(parts, "data:;base64,!!!!"), ": buffers[0]: its data URI is not valid"],
  ["loop.glb", glb({ nodes: [{ children: [0] }] }), ": a node is its own ancestor"],
  ["shared.glb", glb({ nodes: [{ children: [1, 1] }, { mesh: 0 }] }), ": nodes[1] has two parents"],
  ["no-mesh.glb", glb({ nodes: [{ mesh: 3 }] }), ": nodes[0]: meshes[3] is used, but"],
  [
    "overrun.glb",
    edited(gltfParts(), ({ accessors }) => accessors[0].count++),
    ": accessors[0]: its 13 elements do not fit",
  ],
  [
    "index.glb",
    edited(gltfParts(), ({ accessors }) => accessors[0].count--),
    ": meshes[0]: a triangle names vertex 11",
  ],
  [
    "zeros.glb",
    edited(gltfParts(), ({ accessors }) => Object.assign(accessors[0], { count: 4e9, bufferView: undefined })),
    ": accessors[0]: the file expands to more than the limit",
  ],
  [
    "meshopt-bomb.glb",
    edited(gltfParts(), ({ bufferViews: [view] }) => {
      view.extensions = { EXT_meshopt_compression: { ...view, mode: "ATTRIBUTES", count: 4e9, byteStride: 12 } };
    }),
    ": bufferViews[0]: the file expands to more than the limit",
  ],
  [
    "not-meshopt.glb",
    edited(gltfParts(), ({ bufferViews: [view] }) => {
      view.extensions = { KHR_meshopt_compression: { ...view, mode: "ATTRIBUTES", count: 12, byteStride: 12 } };
    }),
    ": bufferViews[0]: its KHR_meshopt_compression data is damaged",
  ],
  [
    "not-draco.glb",
    glb(primitives(indexed({ extensions: { KHR_draco_mesh_compression: { bufferView: 0 } } }))),
    ": meshes[0]: its Draco data is damaged",
  ],
  [
    "instance-bomb.glb",
    glb({ nodes: [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { SCALE: 2 } } } }] }, [
      ["VEC3", new Float32Array(3), { count: 250_000, bufferView: undefined }],
    ]),
    ": nodes[0]: the mesh is over the limit of",
  ],
  ["cut.3mf", threeMf().subarray(0, 400), ": the file is cut short"],
  ["damaged.3mf", damaged(threeMf(), -400, -300), ": 3D/root.model:"],
  [
    "beams.3mf",
    threeMf(modelXml(undefined, undefined, "p b")),
    ": 3D/root.model:3: the file requires the extension b (http://schemas.microsoft.com/3dmanufacturing/beamlattice",
  ],
  [
    "entities.3mf",
    threeMf(modelXml().replace("<model", '<!DOCTYPE model [<!ENTITY a "b">]><model')),
    ": 3D/root.model:2: 3MF does not allow a DOCTYPE",
  ],
  ["index.3mf", threeMf(modelXml().replace('v1="0"', 'v1="12"')), ": 3D/root.model:6: a triangle names vertex 12"],
  [
    "lost-part.3mf",
    threeMf(modelXml("", '<item objectid="1" p:path="/a.model"/>')),
    ': 3D/root.model:5: the archive has no part "/a.model"',
  ],
  ["loop.3mf", threeMf(modelXml(components(1, '<component objectid="1"/>'))), ": object 1 is a component of itself"],
  [
    "bomb.3mf",
    threeMf(modelXml(doubling(60, PRISM_OBJECT), '<item objectid="61"/>')),
    ": the mesh is over the limit of",
  ],
  [
    "empty-bomb.3mf",
    threeMf(modelXml(doubling(60, '<object id="1"/>'), '<item objectid="61"/>')),
    ": the file holds no mesh",
  ],
  [
    "deep.3mf",
    threeMf(modelXml(doubling(99, PRISM_OBJECT), '<item objectid="100"/>')),
    ": components are nested over the limit",
  ],
];

for (const [name, content, cause] of UNREADABLE) {
  test(`${name} is refused with its cause, from disk and uploaded alike`, async () => {
    const { status, stderr } = inspect({ [name]: content });
    assert.equal(status, 1);
    assert.ok(stderr.startsWith(`carom: ${name}${cause}`), stderr);
    const error = await upload({ [name]: content }).catch((error) => error);
    assert.ok(error.message?.includes(`upload: ${name}${cause}`), error.message);
  });
}

test("a COLLADA file is read from disk, and refused as an upload", async () => {
  const content = `<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="a" count="36">${CORNERS.flat().join(" ")}</float_array><technique_common>
<accessor source="#a" count="12" stride="3">${["X", "Y", "Z"].map((axis) => `<param name="${axis}" type="float"/>`).join("")}
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="20"><input semantic="VERTEX" source="#v" offset="0"/><p>${TRIANGLES.flat().join(" ")}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><scale>-2 1 1</scale><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>`;
  const found = JSON.parse(inspect({ "a.dae": content }).stdout);
  near([found.volume, ...found.bounds.flat()], [2 * VOLUME, -4, 0, 0, 0, 2, 1], 1e-6);
  await assert.rejects(upload({ "a.dae": content }), /a\.dae: only the server's operator can load this format/);
});
