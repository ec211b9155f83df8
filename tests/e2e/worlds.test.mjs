// Which worlds a server hosts, under which names, and when they run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, floor, serve, temporaryFolder } from "./support/serve.mjs";
import { ball, http, lively, watch } from "./support/wire.mjs";

const LONG = process.env.CAROM_LONG === "1";
const worlds = async (server) => (await http(server, "GET", "/worlds")).json.worlds;
const find = async (server, name) => (await worlds(server)).find((world) => world.name === name);

test("scene files whose names differ only in letters that a world's name may not have are different worlds", async (t) => {
  const files = ["中文", "日本", "café", "cafè", `${"x".repeat(64)}a`, `${"x".repeat(64)}b`, "my world"];
  const scenes = Object.fromEntries(files.map((file) => [file, { data: file }]));
  const data = ["--data", temporaryFolder(t)];
  const first = await serve(t, { café: scenes.café }, data);
  const [{ name }] = await worlds(first);
  assert.match(name, /^caf__-[0-9a-f]{8}$/);
  await first.stop();

  const hosted = await worlds(await serve(t, scenes, data));
  assert.deepEqual(hosted.map((world) => world.data).sort(), files.sort());
  assert.equal(hosted.find((world) => world.data === "café").name, name);
  assert.equal(hosted.find((world) => world.data === "my world").name, "my_world");
});

test("a demo that was deleted or replaced stays so after a restart, and its replacement runs unwatched", async (t) => {
  const data = ["--data", temporaryFolder(t)];
  const first = await serve(t, {}, data);
  for (const name of ["playground", "cradle"])
    assert.equal((await http(first, "DELETE", `/worlds/${name}`)).status, 204);
  assert.equal((await http(first, "PUT", "/worlds/gears", lively())).status, 200);
  await first.stop("SIGKILL");

  const second = await serve(t, {}, data);
  assert.deepEqual([await find(second, "playground"), await find(second, "cradle")], [undefined, undefined]);
  const { tick, bodies } = await find(second, "gears");
  assert.equal(bodies, 2);
  await eventually(async () => (await find(second, "gears")).tick > tick + 10);
  assert.equal((await find(second, "pyramid")).tick, 0, "a demo that nobody uses");
});

test("a world that replaces a demo still runs when a demo would have stopped", { skip: !LONG }, async (t) => {
  const server = await serve(t);
  await http(server, "PUT", "/worlds/gears", lively());
  await eventually(async () => (await find(server, "gears")).tick > 33 * 60);
});

// At this rate a step among a thousand bodies is far too slow on any machine, and the giant stays among them for minutes.
// Their bottom layer touches the floor, so the avatar never has a large share of the contacts.
const pit = (keys) => ({
  rate: 10000,
  sleep: false,
  bodies: [floor, ball({ repeat: { count: [10, 10, 10], step: [1.1, 1.1, 1.1] } })],
  ...keys,
});
const giant = { name: "giant", shape: { type: "box", size: [30, 30, 30] }, position: [5, 1, 5] };

test("a spawn that makes steps take far too long is removed from a world with a cap, and no other is", async (t) => {
  const server = await serve(t, { w: pit({ max_spawned: 50 }) }, ["--admin-token", "a", "--trust-proxy"]);
  const join = (address) => watch(t, server, "format=packed&rate=1", { headers: { "X-Forwarded-For": address } });
  const [player, vandal] = [await join("192.0.2.1"), await join("192.0.2.2")];
  await player.next("hello");
  await player.do("spawn", { bodies: [ball({ name: "avatar", position: [-50, 0.5, 0] })] });
  const { ids } = await vandal.do("spawn", { bodies: [giant] });
  assert.deepEqual((await player.next("removed")).ids, ids);
  await player.do("get", { body: "avatar" });
  await eventually(() => /warn world w: removed 1 of the spawned things/.test(server.log));
});
