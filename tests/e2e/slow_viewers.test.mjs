// Viewers that do not keep up.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { test } from "node:test";
import { load } from "../web-client/load.mjs";
import { eventually, serve } from "./support/serve.mjs";
import { ball, http, lively, metric, swarm, watch } from "./support/wire.mjs";

const { PackedDecoder } = await load("src/packed/decoder.ts");
const PATIENT = ["--stall-timeout", "600", "--max-operations-per-second", "100000"];
const skipped = (server) => metric(server, 'skipped_frames_total{world="w"}');
const processorSeconds = (server) => metric(server, "cpu_seconds_total", "process");

/** Stops reading, once it has shown that it answers pings, until the server stops sending it frames. */
async function stall(server, viewer) {
  await new Promise((resolve) => viewer.socket.once("ping", resolve));
  await viewer.do("ping");
  viewer.socket.pause();
  const before = await skipped(server);
  await eventually(async () => (await skipped(server)) > before);
}

/** The ids that a viewer has been told of, and not told to forget. */
function known(viewer) {
  let ids = new Set();
  for (const message of viewer.messages) {
    if (message.type === "hello") ids = new Set();
    if (message.type === "hello" || message.type === "added") for (const { id } of message.bodies) ids.add(id);
    if (message.type === "removed") for (const id of message.ids) ids.delete(id);
  }
  return [...ids];
}

const present = async (server) => (await http(server, "GET", "/worlds/w")).json.bodies.map(({ id }) => id);

test("a stalled viewer skips to the present, and misses no spawn or removal", async (t) => {
  const server = await serve(t, { w: lively(ball({ name: "old" })) }, PATIENT);
  const viewer = await watch(t, server, "format=packed");
  await stall(server, viewer);
  const actor = await watch(t, server);
  await actor.do("remove", { body: "old" });
  const { ids, tick } = await actor.do("spawn", { bodies: [ball({ motion: "kinematic", position: [4, 5, 6] })] });
  await actor.next("frame", (frame) => frame.tick > tick + 30);

  viewer.socket.resume();
  const first = await viewer.next("frame", (frame) => frame.tick >= tick);
  assert.ok(first.key && first.tick > tick + 30);
  await viewer.next("frame");
  assert.deepEqual(known(viewer), await present(server));
  assert.equal(viewer.all("hello").length, 1);

  const decoder = new PackedDecoder();
  const rows = viewer.all("frame").flatMap(({ data, key }) => decoder.decode(data, key).bodies);
  const [, x, y, z] = rows.findLast(([id]) => id === ids[0]);
  assert.ok(Math.hypot(x - 4, y - 5, z - 6) < 0.002);
  const spinner = rows.findLast(([id]) => id === 2);
  assert.ok(Math.abs(Math.abs(spinner[7]) - Math.abs(Math.cos(viewer.all("frame").at(-1).tick / 120))) < 0.01);
});

test("a viewer that has missed too much to replay gets a new hello", async (t) => {
  const server = await serve(t, { w: lively() }, PATIENT);
  const viewer = await watch(t, server);
  await stall(server, viewer);
  const actor = await watch(t, server);
  const repeat = { count: [20, 1, 20], step: [2, 0, 2] };
  const heavy = ball({ motion: "static", position: [0, 50, 0], data: "x".repeat(1000), repeat });
  for (let sent = 0; sent < 32e6; sent += actor.all("added").at(-1).size) {
    const { ids } = await actor.do("spawn", { bodies: [heavy] });
    await actor.do("batch", { ops: ids.slice(1).map((body) => ({ op: "remove", body })) });
  }
  const { tick } = await actor.do("ping");
  await actor.next("frame", (frame) => frame.tick > tick + 120);

  viewer.socket.resume();
  await viewer.next("frame", (frame) => frame.tick > tick);
  assert.equal(viewer.all("hello").length, 2);
  assert.deepEqual(known(viewer), await present(server));
});

test("a viewer that keeps falling behind gets fewer frames, and more again once it keeps up", async (t) => {
  const server = await serve(t, { w: lively() }, PATIENT);
  const viewer = await watch(t, server);
  const gap = async () => {
    const { tick } = await viewer.do("ping");
    const frame = await viewer.next("frame", (next) => next.tick > tick && !next.key);
    const frames = viewer.all("frame");
    return frame.tick - frames[frames.indexOf(frame) - 1].tick;
  };
  await eventually(async () => {
    await stall(server, viewer);
    viewer.socket.resume();
    return (await gap()) >= 3;
  });
  const slow = await gap();
  await eventually(async () => (await gap()) < Math.max(slow, 3));
});

test("a viewer that never answers a ping is held back by its socket alone", async (t) => {
  const server = await serve(t, { w: swarm(30) }, PATIENT);
  const viewer = await watch(t, server, "format=plain", { autoPong: false });
  viewer.socket.pause();
  await eventually(async () => (await skipped(server)) > 30);
  const { tick } = (await http(server, "POST", "/worlds/w/commands", { op: "ping" })).json;
  viewer.socket.resume();
  assert.equal((await viewer.next("frame", (frame) => frame.tick >= tick)).key, true);
});

test("a dead connection is dropped, and what was its own goes with it", async (t) => {
  const server = await serve(t, { w: lively() }, ["--stall-timeout", "2"]);
  const viewer = await watch(t, server);
  viewer.socket.send(JSON.stringify({ op: "spawn", bodies: [ball({ transient: true })] }));
  await viewer.next("ok");
  viewer.socket.pause();
  await eventually(async () => (await present(server)).length === 2);
  assert.equal(await metric(server, 'viewers{world="w"}'), 0);
});

test("a client whose requests wait for longer than the stall timeout is not dropped for its unread pongs", async (t) => {
  const server = await serve(t, { w: lively() }, ["--stall-timeout", "1", "--max-operations-per-second", "100000"]);
  const admin = await watch(t, server);
  await admin.do("configure", { paused: true });
  for (let ticks = 2000, waited = 0; waited < 2000; ticks = Math.min(2 * ticks, 100_000)) {
    const start = performance.now();
    await Promise.all(Array.from({ length: 400 }, (_, i) => (i % 10 ? admin.do("ping") : admin.do("step", { ticks }))));
    waited = ticks < 100_000 ? performance.now() - start : Number.POSITIVE_INFINITY;
  }
  await admin.do("ping");
});

const UPGRADE = `Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\nSec-WebSocket-Version: 13\r\nHost: localhost\r\n`;

for (const [what, request] of [
  ["a stream", `GET /worlds/w/stream HTTP/1.1\r\n${UPGRADE}\r\n`],
  ["a response", "GET /worlds/w HTTP/1.1\r\nHost: localhost\r\n\r\n"],
]) {
  test(`a client that hangs up with ${what} unread is dropped, with no spinning`, async (t) => {
    const walls = ball({ motion: "static", repeat: { count: [150, 1, 150], step: [2, 0, 2] } });
    const server = await serve(t, { w: { bodies: [walls] } }, PATIENT);
    const socket = connect({ port: server.port, host: "127.0.0.1", allowHalfOpen: true }).on("error", () => {});
    t.after(() => socket.destroy());
    socket.write(request);
    socket.read(0);
    await eventually(() => socket.readableLength >= socket.readableHighWaterMark);
    const before = await processorSeconds(server);
    socket.end();
    await eventually(async () => (await metric(server, "sockets")) === 1);
    assert.ok((await processorSeconds(server)) - before < 2, "the server spun");
  });
}
