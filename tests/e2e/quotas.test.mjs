// What one connection, or one address, may cost the server and the other clients.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { eventually, serve } from "./support/serve.mjs";
import { ball, http, lively, watch } from "./support/wire.mjs";

// Clients with no token are players. At 5 operations a second, an allowance refills too slowly to matter in a test.
const PUBLIC = ["--admin-token", "a", "--trust-proxy"];
const STRICT = [...PUBLIC, "--max-operations-per-second", "5"];
const ADMIN = { headers: { authorization: "Bearer a" } };
const from = (address) => ({ headers: { "X-Forwarded-For": address } });
const join = (t, server, address = "192.0.2.1") => watch(t, server, "format=json", from(address));
const post = (server, body, address = "192.0.2.1") => http(server, "POST", "/worlds/w/commands", body, from(address));

const scene = lively(ball({ name: "it" }));
const sets = (count, keys = { velocity: [0, 0, 0] }) => Array(count).fill({ op: "set", body: "it", ...keys });
const tetrahedron = {
  vertices: [0, 1, 2, 3].map((n) => [1, 2, 3].map((axis) => Number(n === axis))),
  triangles: [
    [0, 2, 1],
    [0, 1, 3],
    [0, 3, 2],
    [1, 2, 3],
  ],
};
const names = async (server) =>
  (await http(server, "GET", "/worlds/w", undefined, ADMIN)).json.bodies.map((b) => b.name);

/** How many of `count` tries, one after the other, are accepted. The others must be refused for their rate. */
async function accepted(count, attempt) {
  const codes = [];
  for (let i = 0; i < count; i++) codes.push((await attempt()).code);
  assert.deepEqual(new Set(codes), new Set([undefined, "rate_limited"]));
  return codes.filter((code) => !code).length;
}

test("a batch counts for what it holds, and single operations go on meanwhile", async (t) => {
  const server = await serve(t, { w: scene }, STRICT);
  const player = await join(t, server);
  assert.ok((await accepted(5, () => player.ask("batch", { ops: sets(1000) }))) <= 2);
  assert.match((await player.ask("batch", { ops: sets(2) })).message, /try again in \d+ s/);
  await player.do("set", { body: "it", color: "#102030" });
});

for (const [way, send] of [
  ["new connections", async (t, server, ops) => (await join(t, server)).ask("batch", { ops })],
  [
    "reconnecting",
    async (t, server, ops) => {
      const player = await join(t, server);
      const reply = await player.ask("batch", { ops });
      player.socket.close();
      await player.closed;
      return reply;
    },
  ],
  ["HTTP", async (_, server, ops) => (await post(server, { op: "batch", ops })).json],
]) {
  test(`${way}: no way round the limit on batches, which spares other addresses`, async (t) => {
    const server = await serve(t, { w: scene }, STRICT);
    assert.ok((await accepted(10, () => send(t, server, sets(1000)))) <= 3);
    await (await join(t, server, "192.0.2.2")).do("batch", { ops: sets(1000) });
  });
}

test("batches that come at once from many connections share one allowance", async (t) => {
  const server = await serve(t, { w: scene }, STRICT);
  const players = await Promise.all(Array.from({ length: 40 }, () => join(t, server)));
  const replies = await Promise.all(players.map((player) => player.ask("batch", { ops: sets(200) })));
  const count = replies.filter(({ type }) => type === "ok").length;
  assert.ok(count >= 5 && count <= 10, `${count} were accepted`);
});

test("an address has one limit on messages, for its streams and HTTP together", async (t) => {
  const server = await serve(t, { w: scene }, [...PUBLIC, "--max-operations-per-second", "1"]);
  const players = await Promise.all(Array.from({ length: 100 }, () => join(t, server)));
  const replies = await Promise.all(players.map((player) => player.ask("ping")));
  assert.match(replies.find(({ code }) => code === "rate_limited").message, /10 operations a second for one address/);
  const responses = await Promise.all(players.map(() => post(server, { op: "ping" })));
  assert.ok(responses.some(({ status }) => status === 429));
  assert.equal((await post(server, { op: "ping" }, "192.0.2.2")).status, 200);
});

test("a small message is charged for the bytes that it sends to every viewer", async (t) => {
  const server = await serve(t, { w: scene }, STRICT);
  const player = await join(t, server);
  // The work alone, at one unit a body, would leave enough for a second.
  const many = { bodies: [ball({ position: [0, 50, 0], repeat: { count: [980, 1, 1], step: [2, 0, 0] } })] };
  await player.next("frame");
  assert.equal(await accepted(3, () => player.ask("spawn", many)), 1);
});

test("one large mesh is allowed, however low the rate, and an admin may send many", async (t) => {
  const server = await serve(t, { w: scene }, STRICT);
  const large = (name) =>
    JSON.stringify({
      op: "spawn",
      meshes: { [name]: tetrahedron },
      bodies: [{ shape: { type: "mesh", mesh: name } }],
    }).padEnd(8e6);
  assert.equal((await post(server, large("a"))).status, 200);
  assert.equal((await post(server, large("b"))).status, 429);
  for (const name of ["c", "d", "e"])
    assert.equal((await http(server, "POST", "/worlds/w/commands", large(name), ADMIN)).status, 200);
});

test("one message from a player may place only so many triangles, counting each copy", async (t) => {
  const server = await serve(t, { w: scene }, [...PUBLIC, "--max-triangles", "100"]);
  const spawn = (count, y) => ({
    op: "spawn",
    meshes: { m: tetrahedron },
    bodies: [
      { shape: { type: "mesh", mesh: "m" }, position: [0, y, 9], repeat: { count: [count, 1, 1], step: [2, 0, 0] } },
    ],
  });
  assert.match((await post(server, spawn(26, 1))).json.message, /places 104 triangles/);
  assert.equal((await post(server, { op: "batch", ops: [spawn(13, 1), spawn(13, 3)] })).json.path, "ops[1].bodies[0]");
  assert.equal((await post(server, spawn(25, 1))).status, 200);
  assert.equal((await http(server, "POST", "/worlds/w/commands", spawn(26, 3), ADMIN)).status, 200);
});

test("a spawn that is mostly overlap is refused, and the same things spread out are not", async (t) => {
  const server = await serve(t, { w: scene }, PUBLIC);
  const admin = async (body) => (await http(server, "POST", "/worlds/w/commands", body, ADMIN)).json;
  await admin({ op: "configure", paused: true });
  const box = { shape: { type: "box", size: [1, 1, 1] }, position: [0, 9, 0] };
  const cube = (side, step, keys) => ({
    op: "spawn",
    bodies: [{ ...box, repeat: { count: [side, side, side], step: [step, step, step] }, ...keys }],
  });
  const hair = (strands, radius) => ({
    op: "spawn",
    bodies: [ball({ name: `head${strands}`, position: [-30, 9, 0] })],
    soft: [{ type: "hair", body: `head${strands}`, strands, radius }],
  });
  assert.match((await admin(cube(17, 0.01))).message, /overlap each other/);
  assert.match((await admin(cube(12, 0.2))).message, /overlap each other/);
  assert.match((await admin(hair(3000, 0.1))).message, /volume of the space/);
  assert.equal((await admin(cube(12, 1))).type, "ok");
  assert.equal((await admin(cube(12, 0, { mask: 0 }))).type, "ok", "bodies that collide with nothing");
  assert.equal((await admin(hair(1000, 0.002))).type, "ok");

  // A player cannot build a heap bit by bit either.
  const one = { op: "spawn", bodies: [{ ...box, position: [50, 9, 0] }] };
  assert.match((await post(server, { op: "batch", ops: Array(1000).fill(one) })).json.message, /overlap each other/);
  assert.equal((await post(server, { op: "batch", ops: Array(100).fill(one) }, "192.0.2.2")).status, 200);
});

test("the role view may send only as much as a query needs, and is told so", async (t) => {
  const server = await serve(t, { w: scene }, [...PUBLIC, "--play-token", "p"]);
  const [viewer, admin] = [await join(t, server), await watch(t, server, "format=plain", ADMIN)];
  assert.equal((await viewer.next("hello")).limits.message_size, 2 ** 20);
  assert.equal((await admin.next("hello")).limits.message_size, 32 * 2 ** 20);
  const ping = (size) => '{"op": "ping"}'.padEnd(size);
  viewer.socket.send(ping(2 ** 20 + 1));
  assert.match((await viewer.next("error")).message, /1048576 bytes for the role view/);
  assert.equal((await post(server, ping(2 ** 20 + 1))).status, 413);
  assert.equal((await post(server, ping(2 ** 20))).status, 200);
});

/** Opens a socket, sends the text, and reads nothing. */
async function sendRaw(t, server, text) {
  const socket = connect(server.port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  await new Promise((resolve) => socket.write(text, resolve));
  return socket;
}

test("unfinished uploads are bounded for an address and for the server, and light messages go on", async (t) => {
  const server = await serve(t, { w: scene }, [...PUBLIC, "--max-message-size", "4M", "--stall-timeout", "600"]);
  const head = (address) =>
    `POST /worlds/w/commands HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: ${address}\r\nContent-Length: 4000001\r\n\r\n`;
  const upload = (address) => sendRaw(t, server, head(address).padEnd(head(address).length + 4e6));
  const probe = async (address) => (await post(server, '{"op": "ping"}'.padEnd(4e6), address)).status;
  const sockets = [];
  for (let i = 0; i < 6; i++) sockets.push(await upload("192.0.2.1"));
  await eventually(async () => (await probe("192.0.2.1")) === 429);
  assert.equal(await probe("192.0.2.2"), 200);

  for (let i = 0; i < 32; i++) sockets.push(await upload(`198.51.100.${i}`));
  await eventually(async () => (await probe("192.0.2.3")) === 503);
  assert.equal((await post(server, { op: "ping" })).status, 200);
  for (const socket of sockets) socket.destroy();
  await eventually(async () => (await probe("192.0.2.4")) === 200);
});

// Its scene and its hello are over 14 MB each.
const wall = (_, i) => ball({ motion: "static", position: [2 * i, 0, 0], data: String(i).padEnd(4000) });
const wide = { bodies: Array.from({ length: 3600 }, wall) };

test("an address that does not read the scenes that it asks for gets no more", async (t) => {
  const server = await serve(t, { w: wide }, [...PUBLIC, "--max-message-size", "1M", "--stall-timeout", "600"]);
  const ask = "GET /worlds/w HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n";
  const sockets = await Promise.all(Array.from({ length: 20 }, () => sendRaw(t, server, ask)));
  await Promise.all(sockets.map((socket) => once(socket, "readable")));
  const statuses = sockets.map((socket) => String(socket.read(12)).slice(9));
  assert.deepEqual(statuses.sort(), ["200", ...Array(19).fill("429")]);
  assert.equal((await http(server, "GET", "/worlds/w", undefined, from("192.0.2.2"))).status, 200);
});

test("an address that does not read its hellos waits for more, and others do not", async (t) => {
  const server = await serve(t, { w: wide }, [...PUBLIC, "--stall-timeout", "600"]);
  await http(server, "POST", "/worlds/w/commands", { op: "configure", paused: true }, ADMIN);
  const stalled = [];
  for (let i = 0; i < 3; i++) {
    stalled.push(await join(t, server));
    stalled[i].socket.pause();
    await eventually(() => stalled[i].socket._socket.readableLength > 0, "the start of a hello");
  }
  const late = await join(t, server);
  const answered = late.do("ping");
  const other = await join(t, server, "192.0.2.2");
  await other.next("hello");
  await other.do("ping");
  assert.deepEqual(late.messages, []);
  stalled[0].socket.resume();
  await late.next("hello");
  await answered;
});

for (const [what, padding] of [
  ["a mesh", 0],
  ["a large message", 2e5],
]) {
  test(`${what} that is spawned just before a close is kept`, async (t) => {
    const server = await serve(t, { w: scene }, PUBLIC);
    const player = await join(t, server);
    const bodies = [{ name: "kept", shape: { type: "mesh", mesh: "m" }, position: [5, 1, 0] }];
    player.socket.send(JSON.stringify({ op: "spawn", meshes: { m: tetrahedron }, bodies }).padEnd(padding));
    player.socket.send(JSON.stringify({ op: "spawn", bodies: [ball({ name: "brief", transient: true })] }));
    player.socket.send(JSON.stringify({ op: "remove", body: "it" }));
    player.socket.close();
    await eventually(async () => String(await names(server)) === "floor,spinner,kept");
  });
}
