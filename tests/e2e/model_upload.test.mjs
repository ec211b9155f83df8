// What a client may and may not do by uploading a model file in a spawn.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { near } from "../web-client/checks.mjs";
import { load } from "../web-client/load.mjs";
import { join } from "./support/client.mjs";
import { glb, gltf, gltfParts, modelXml, obj, threeMf } from "./support/model-files.mjs";
import { serve, temporaryFolder } from "./support/serve.mjs";

const LONG = process.env.CAROM_LONG === "1";

const spawnOf = (name, content, keys = {}) => ({
  meshes: { m: { upload: { [name]: Buffer.from(content) }, ...keys } },
  bodies: [{ shape: { type: "mesh", mesh: "m" } }],
});

async function setUp(t, flags = []) {
  const server = await serve(t, { w: {} }, flags);
  return { server, world: await join(t, server.url, "w") };
}

test("`fit` centres an upload and scales it, and a stored world keeps its triangles", async (t) => {
  const flags = ["--data", temporaryFolder(t)];
  const { server, world } = await setUp(t, flags);
  await world.spawn(spawnOf("a.obj", obj(), { fit: 5 }));
  const mesh = world.meshes.get("m");
  const highest = [0, 1, 2].map((axis) => Math.max(...mesh.vertices.map((vertex) => vertex[axis])));
  near([...highest, Math.min(...mesh.vertices.flat())], [2.5, 2.5, 1.25, -2.5], 1e-6);
  await server.stop("SIGKILL");
  const again = await serve(t, {}, flags);
  assert.deepEqual((await join(t, again.url, "w")).meshes.get("m"), mesh);
});

test("an upload needs the role of a spawn, and keeps to its limits", async (t) => {
  const { server } = await setUp(t, ["--play-token", "play", "--max-triangles", "19", "--max-message-size", "4K"]);
  await assert.rejects((await join(t, server.url, "w")).spawn(spawnOf("a.obj", obj())), { code: "forbidden" });
  const world = await join(t, server.url, "w", { token: "play" });
  await assert.rejects(world.spawn(spawnOf("a.obj", obj())), { code: "limit", message: /limit of 19 triangles/ });
  await assert.rejects(world.spawn(spawnOf("a.obj", obj().padEnd(5000))), { code: "too_large" });
});

test("a malformed upload, or a second one in a message, is refused", async (t) => {
  const { world } = await setUp(t);
  const { m } = spawnOf("a.obj", obj()).meshes;
  for (const [meshes, cause] of [
    [{ m: { upload: {} } }, /has 0 files/],
    [{ m: { upload: { "a.obj": obj() } } }, /must be bytes/],
    [{ m: { ...m, file: "a.obj" } }, /meshes\.m/],
    [{ m: { vertices: Array(3).fill([0, 0, 0]), triangles: [[0, 1, 2]], fit: 1 } }, /needs `upload`/],
    [{ m, n: m }, /meshes\.n\.upload: .*one in each message/],
  ])
    await assert.rejects(world.spawn({ meshes }), cause);
  assert.equal(world.meshes.size, 0);
});

test("an upload cannot name a file on the server's disk", async (t) => {
  const { world } = await setUp(t);
  const parts = gltfParts();
  const path = joinPath(temporaryFolder(t), "data.bin");
  writeFileSync(path, parts.data);
  for (const uri of [path, "../".repeat(20) + path])
    await assert.rejects(world.spawn(spawnOf("a.gltf", gltf(parts, uri))), /it needs the file "data\.bin"/);
  await assert.rejects(world.spawn(spawnOf("a.gltf", gltf(parts, `file://${path}`))), /Carom fetches none/);
});

test("a small archive that unpacks past the limit is refused", async (t) => {
  const { world } = await setUp(t, ["--max-triangles", "100"]);
  const bomb = threeMf(modelXml().replace("<build>", `${" ".repeat(65 << 20)}<build>`));
  assert.ok(bomb.length < 100_000);
  await assert.rejects(world.spawn(spawnOf("a.3mf", bomb)), { code: "limit", message: /expands to more .* 64 MiB/ });
});

test("Draco data with random damage gives a mesh or an error, and the server goes on", async (t) => {
  const { world } = await setUp(t, ["--max-operations-per-second", "1000000"]);
  const cwd = temporaryFolder(t);
  writeFileSync(joinPath(cwd, "in.glb"), glb());
  execFileSync("draco_transcoder", ["-i", "in.glb", "-o", "out.glb"], { cwd, stdio: "pipe" });
  const file = readFileSync(joinPath(cwd, "out.glb"));
  const start = file.indexOf("DRACO");
  const random = (await load("../demos/parts/kit.ts")).seeded(1);
  let refused = 0;
  for (let round = 0; round < (LONG ? 2000 : 20); round++) {
    const bytes = Buffer.from(file);
    for (let i = 0; i < 2; i++) bytes[start + Math.floor(random() * (file.length - start))] = 256 * random();
    await world.spawn({ meshes: { [`m${round}`]: { upload: { "a.glb": bytes } } } }).catch(({ code, message }) => {
      assert.ok(["invalid", "limit"].includes(code) && message.includes("upload: a.glb: "), message);
      refused++;
    });
  }
  assert.ok(refused > 0);
  await world.spawn(spawnOf("a.glb", file));
});
