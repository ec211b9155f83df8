// The server's routes, its start and its stop.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { binary, eventually, serve, temporaryFolder } from "./support/serve.mjs";
import { ball, http, lively, metric, watch } from "./support/wire.mjs";

const names = async (server) => (await http(server, "GET", "/worlds")).json.worlds.map(({ name }) => name);

test("the viewer is served under a strict policy, compressed and cached", async (t) => {
  const server = await serve(t, { w: lively() });
  const page = await http(server, "GET", "/?world=w");
  assert.match(String(page.bytes), /<script/);
  assert.match(page.headers["content-security-policy"], /default-src 'none'/);
  // That source lets the predictor's WebAssembly compile, and gives scripts no `eval`.
  assert.doesNotMatch(page.headers["content-security-policy"].replace("'wasm-unsafe-eval'", ""), /unsafe/);

  const get = (headers, method = "GET") => http(server, method, "/carom.js", undefined, { headers });
  const library = await get({});
  assert.match(library.headers["content-type"], /javascript/);
  assert.deepEqual(gunzipSync((await get({ "Accept-Encoding": "gzip" })).bytes), library.bytes);
  assert.equal((await get({ "If-None-Match": library.headers.etag })).status, 304);
  assert.equal((await get({}, "HEAD")).headers["content-length"], String(library.bytes.length));
  assert.deepEqual((await get({ Connection: "Upgrade", Upgrade: "h2c" })).bytes, library.bytes);
});

test("worlds are created, replaced and ended", async (t) => {
  const server = await serve(t, { w: lively() });
  assert.equal((await http(server, "PUT", "/worlds/two", lively())).status, 201);
  assert.deepEqual(await names(server), ["two", "w"]);
  const viewer = await watch(t, server, "format=json", { world: "two" });
  const { client } = await viewer.next("hello");

  assert.equal((await http(server, "PUT", "/worlds/two", { rate: 30, bodies: [ball({ name: "new" })] })).status, 200);
  const hello = await viewer.next("hello");
  assert.deepEqual([hello.client, hello.rate, hello.bodies[0].name], [client, 30, "new"]);
  assert.equal((await viewer.next("frame")).key, true);

  assert.equal((await http(server, "DELETE", "/worlds/two")).status, 204);
  assert.equal(await viewer.closed, 4404);
  assert.equal((await http(server, "GET", "/worlds/two")).status, 404);
  assert.deepEqual(await names(server), ["w"]);
});

test("a bad scene names its fault, and neither makes a world nor harms one", async (t) => {
  const server = await serve(t, { w: lively() });
  for (const world of ["w", "new"]) {
    const { status, json } = await http(server, "PUT", `/worlds/${world}`, { bodies: [ball({ mass: -1 })] });
    assert.deepEqual([status, json.path], [400, "bodies[0].mass"]);
  }
  assert.deepEqual(await names(server), ["w"]);
  assert.equal((await http(server, "GET", "/worlds/w")).json.bodies.length, 2);
});

test("each wrong request gets its status and a JSON error", async (t) => {
  const server = await serve(t, { w: lively() });
  for (const [status, method, path, body] of [
    [404, "GET", "/nothing"],
    [404, "GET", "/worlds/absent"],
    [404, "POST", "/worlds/absent/commands", { op: "ping" }],
    [404, "POST", "/worlds/w/commands", { op: "remove", body: "absent" }],
    [400, "POST", "/worlds/w/commands", "{"],
    [400, "POST", "/worlds/w/commands", ""],
    [400, "PUT", "/worlds/bad%20name", {}],
    [400, "PUT", `/worlds/${"x".repeat(65)}`, {}],
    [403, "PUT", "/worlds/new", { meshes: { m: { file: "m.obj" } } }],
    [400, "GET", "/worlds/w/stream?format=xml"],
    [400, "GET", "/worlds/w/stream?rate=0"],
    [400, "GET", "/worlds/w/tree?body=1"],
    [405, "POST", "/worlds/w", {}],
    [405, "DELETE", "/carom.js"],
    [426, "GET", "/worlds/w/stream"],
  ]) {
    const response = await http(server, method, path, body);
    assert.deepEqual([response.status, response.json.type], [status, "error"], `${method} ${path}`);
  }
});

test("a client that asks before it sends a body is told to go on", async (t) => {
  const server = await serve(t, { w: lively() });
  const socket = connect(server.port, "127.0.0.1").setEncoding("utf8");
  t.after(() => socket.destroy());
  socket.write(
    "POST /worlds/w/commands HTTP/1.1\r\nHost: localhost\r\nContent-Length: 13\r\nExpect: 100-continue\r\n\r\n",
  );
  assert.match((await once(socket, "data"))[0], /^HTTP\/1.1 100 /);
  socket.write('{"op":"ping"}');
  assert.match((await once(socket, "data"))[0], /^HTTP\/1.1 200 /);
});

test("the boxes of a tree's root hold the body's points", async (t) => {
  const points = [
    [0, 0, 0],
    [4, 1, 0],
    [0, 1, 1],
    [1, 0, 2],
    [3, 2, 2],
  ];
  const server = await serve(t, { w: { bodies: [{ motion: "static", shape: { type: "hull", points } }] } });
  const { levels } = (await http(server, "GET", "/worlds/w/tree?body=1&tree=obb&depth=1")).json;
  assert.equal(levels.length, 2);
  const [[x, y, z, ...rest]] = levels[0].boxes;
  const [i, j, k, w] = rest.slice(3);
  const axes = [
    [1 - 2 * (j * j + k * k), 2 * (i * j + k * w), 2 * (i * k - j * w)],
    [2 * (i * j - k * w), 1 - 2 * (i * i + k * k), 2 * (j * k + i * w)],
    [2 * (i * k + j * w), 2 * (j * k - i * w), 1 - 2 * (i * i + j * j)],
  ];
  axes.forEach((axis, n) => {
    const reach = points.map((p) => Math.abs(axis[0] * (p[0] - x) + axis[1] * (p[1] - y) + axis[2] * (p[2] - z)));
    assert.ok(Math.abs(Math.max(...reach) - rest[n] / 2) < 0.01, `axis ${n}`);
  });
});

test("a demo is listed before it is loaded, and runs only while it is watched", async (t) => {
  const server = await serve(t);
  const { demos } = (await http(server, "GET", "/demos")).json;
  assert.deepEqual(await names(server), demos.sort());
  const listed = async () => (await http(server, "GET", "/worlds")).json.worlds.find(({ name }) => name === "pyramid");
  const before = await listed();
  assert.equal(before.tick, 0);

  const viewer = await watch(t, server, "format=json", { world: "pyramid" });
  assert.equal((await viewer.next("hello")).bodies.length, before.bodies);
  await eventually(async () => (await listed()).tick > 0);
  viewer.socket.terminate();
  await eventually(async () => (await listed()).viewers === 0);
  const [left, witness] = [await listed(), await watch(t, server, "format=packed", { world: "stir" })];
  await witness.next("frame", ({ tick }) => tick > 60);
  assert.ok((await listed()).tick <= left.tick + 1);
  const scene = (await http(server, "GET", "/demos/pyramid")).json;
  assert.deepEqual(before.data, scene.data);
  assert.equal((await http(server, "PUT", "/worlds/mine", scene)).status, 201);
});

test("metrics count viewers, ticks, bytes and refusals", async (t) => {
  const server = await serve(t, { w: lively() });
  const viewer = await watch(t, server);
  await viewer.next("frame", ({ key }) => !key);
  await viewer.ask("dance");
  const received = viewer.messages.reduce((sum, { size }) => sum + size, 0);
  assert.equal(await metric(server, 'viewers{world="w"}'), 1);
  assert.equal(await metric(server, 'refusals_total{code="unknown_op"}'), 1);
  assert.ok((await metric(server, 'sent_bytes_total{world="w"}')) > received);
  assert.ok((await metric(server, 'step_seconds_total{world="w"}')) > 0);
  viewer.socket.close(1000);
  assert.equal(await viewer.closed, 1000);
  await eventually(async () => (await metric(server, 'viewers{world="w"}')) === 0);
});

test("SIGTERM says goodbye to viewers and ends with status 0", async (t) => {
  const server = await serve(t, { w: lively() });
  const viewer = await watch(t, server);
  await viewer.do("configure", { paused: true });
  viewer.socket.send(JSON.stringify({ op: "step", ticks: 100_000 }));
  await viewer.next("frame");
  assert.equal(await server.stop(), 0);
  assert.equal(await viewer.closed, 1001);
  for (const line of server.log.trim().split("\n")) assert.match(line, /^\S+Z (error|warn|info|debug) /);
});

test("a start that cannot succeed says why", async (t) => {
  const { port } = await serve(t, { w: lively() });
  const scene = join(temporaryFolder(t), "bad.json");
  writeFileSync(scene, JSON.stringify({ bodys: [] }));
  for (const [status, message, ...words] of [
    [1, new RegExp(`port ${port} .* in use`), "--port", port],
    [1, /bad\.json: bodys/, "--port", 0, scene],
    [1, /absent\.pem: No such file/, "--port", 0, "--cert", "absent.pem", "--key", scene],
    [1, /PEM certificate/, "--port", 0, "--cert", scene, "--key", scene],
    [2, /--cert and --key/, "--cert", scene],
  ]) {
    const ended = spawnSync(binary, ["serve", ...words.map(String)], { encoding: "utf8" });
    assert.deepEqual([ended.status, ended.stdout], [status, ""], ended.stderr);
    assert.match(ended.stderr, message);
  }
});
