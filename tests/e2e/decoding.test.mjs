// Whatever a server accepts or holds, every client decodes, in every format of the stream.
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { decode } from "@msgpack/msgpack";
import { WebSocket } from "ws";
import { seeded } from "../bench/random.mjs";
import { launchBrowser, openViewer } from "./support/browser.mjs";
import { join, library, next } from "./support/client.mjs";
import { carom } from "./support/command.mjs";
import { fields, list, map, oddValues, plain } from "./support/odd-values.mjs";
import { floor, root, serve, temporaryFolder } from "./support/serve.mjs";
import { http, watch } from "./support/wire.mjs";

const ROUNDS = process.env.CAROM_LONG === "1" ? 1500 : 100;
const UNHURRIED = ["--max-operations-per-second", "1000000"];
const FIXTURE = joinPath(root, "tests/fixtures/reserved-key");

const sphere = { type: "sphere", radius: 0.1 };
// biome-ignore format: a row for each list
const tetrahedron = {
  vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]],
  triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
};
const scene = { gravity: [0, 0, 0], bodies: [floor, { name: "post", shape: sphere, position: [0, 9, 0] }] };
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Decodes as the libraries of other languages do, which refuse text that is not UTF-8, and also as JavaScript's does. */
function decodeStrictly(bytes, isBinary) {
  if (!isBinary) return JSON.parse(utf8.decode(bytes));
  const keyDecoder = { canBeCached: () => true, decode: (all, at, size) => utf8.decode(all.subarray(at, at + size)) };
  const toText = (value) => {
    if (value instanceof Uint8Array) return utf8.decode(value);
    if (Array.isArray(value)) return value.map(toText);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, content]) => [key, toText(content)]));
  };
  return toText(decode(bytes, { rawStrings: true, keyDecoder }));
}

/** A client of the bare protocol, whose `send` resolves to the reply. */
async function bareClient(t, server, format) {
  const { socket } = await watch(t, server, `format=${format}`);
  const client = { messages: [] };
  socket.removeAllListeners("message").on("message", (bytes, isBinary) => {
    try {
      const message = decodeStrictly(bytes, isBinary);
      client.messages.push(message);
      if (message.type === "ok" || message.type === "error") socket.emit("reply", message);
    } catch (error) {
      client.fault = error;
      socket.emit("reply");
    }
  });
  socket.on("close", (code) => {
    client.fault = new Error(`the stream closed with code ${code}`);
    socket.emit("reply");
  });
  client.send = async (message) => {
    assert.ifError(client.fault);
    socket.send(message);
    const [reply] = await once(socket, "reply");
    assert.ifError(client.fault);
    return reply;
  };
  return client;
}

const spawn = (kind, keys, more = {}) => fields({ op: "spawn", ...more, [kind]: list([fields(keys)]) });
const ball = { motion: "static", shape: sphere };
const rope = { type: "rope", from: [5, 5, 0], to: [6, 5, 0], segments: 2, mass: 1 };
const spring = { type: "ball", a: "post", anchor: [0, 9, 0] };
const kindOf = (world, id) => (world.bodies.has(id) ? "body" : world.joints.has(id) ? "joint" : "soft");
const spawned = (kind, key) => (world, reply) => world[kind].get(reply.ids[0])[key];

/** Where users' values travel: the kind of value, its operation, and how the client library then shows it. */
const PLACES = {
  "a set's data": ["any", (data) => fields({ op: "set", body: "post", data }), (world) => world.body("post").data],
  "a body's data": ["any", (data) => spawn("bodies", { ...ball, data }), spawned("bodies", "data")],
  "a joint's data": ["any", (data) => spawn("joints", { ...spring, data }), spawned("joints", "data")],
  "a soft body's data": ["any", (data) => spawn("soft", { ...rope, data }), spawned("soft", "data")],
  "a batch's data": [
    "any",
    (data) => fields({ op: "batch", ops: list([fields({ op: "set", body: "floor", data })]) }),
    (world) => world.body("floor").data,
  ],
  "a seq": ["any", (seq) => fields({ op: "ping", seq }), (_, reply) => reply.seq],
  "a body's name": ["text", (name) => spawn("bodies", { ...ball, name }), spawned("bodies", "name")],
  "a joint's name": ["text", (name) => spawn("joints", { ...spring, name }), spawned("joints", "name")],
  "a soft body's name": ["text", (name) => spawn("soft", { ...rope, name }), spawned("soft", "name")],
  "a mesh's name": [
    "text",
    (mesh) =>
      spawn(
        "bodies",
        { ...ball, shape: fields({ type: "mesh", mesh }) },
        { meshes: map([[mesh, plain(tetrahedron)]]) },
      ),
    (world, reply) => [...world.meshes.keys()].find((name) => name === world.bodies.get(reply.ids[0]).shape.mesh),
  ],
};

/** Where they come back quoted in an error. */
const MISTAKES = [
  (op) => fields({ op }),
  (key) =>
    map([
      [plain("op"), plain("ping")],
      [key, plain(1)],
    ]),
  (body) => fields({ op: "get", body }),
  (motion) => spawn("bodies", { ...ball, motion }),
  (mesh) => spawn("bodies", { shape: fields({ type: "mesh", mesh }) }),
];

test("odd values are refused, or reach every client as they were sent", async (t) => {
  const server = await serve(t, { w: scene }, UNHURRIED);
  const clients = [await bareClient(t, server, "json"), await bareClient(t, server, "plain")];
  const world = await join(t, server.url, "w");
  const random = seeded(1);
  const odd = oddValues(random);
  const send = (message) => {
    const forms = [message.json, message.packed].filter((form) => form !== undefined);
    return clients[Math.floor(random() * 2)].send(forms[Math.floor(random() * forms.length)]);
  };

  const accepted = new Map(Object.keys(PLACES).map((place) => [place, 0]));
  for (let round = 0; round < ROUNDS; round++) {
    const removals = [];
    for (const [place, [kind, operation, shown]] of Object.entries(PLACES)) {
      const sent = odd[kind]();
      const reply = await send(operation(sent));
      if (reply.type === "error") continue;
      assert.notEqual(sent.value, undefined, `${place} took ${sent.json ?? sent.packed.toString("hex")}`);
      await world.ping();
      assert.deepEqual(shown(world, reply) ?? null, sent.value, place);
      accepted.set(place, accepted.get(place) + 1);
      for (const id of reply.ids ?? []) removals.push({ op: "remove", [kindOf(world, id)]: id });
    }
    for (const mistake of MISTAKES) await send(mistake(odd.text()));

    const [notices, replies] = [["added", "changed"], []];
    for (const client of clients) replies.push(await client.send('{"op": "get", "body": "post"}'));
    const [json, packed] = clients.map(({ messages }) =>
      messages.splice(0).filter(({ type }) => notices.includes(type)),
    );
    assert.deepEqual(packed, json);
    assert.deepEqual(replies[1].body.data, replies[0].body.data);

    if (round % 10 === 0) {
      const late = await join(t, server.url, "w");
      for (const [id, { name, data }] of world.bodies)
        assert.deepEqual([late.body(id).name, late.body(id).data], [name, data]);
      late.close();
      JSON.parse(utf8.decode((await http(server, "GET", "/worlds/w")).bytes));
    }
    if (removals.length) await world.batch({ ops: removals });
  }
  for (const [place, count] of accepted) assert.ok(count > ROUNDS / 5, `${place} took only ${count}`);
});

test("a scene with odd data is refused, or reaches the client library as it was sent", async (t) => {
  const server = await serve(t, { w: scene }, UNHURRIED);
  const odd = oddValues(seeded(2));
  let accepted = 0;
  for (let round = 0; round < ROUNDS / 2; round++) {
    const data = map([[round % 2 ? odd.text() : plain("__proto__"), odd.any()]]);
    const { json } = fields({ data, bodies: list([fields({ ...ball, name: "ball", data })]) });
    if (!json || (await http(server, "PUT", "/worlds/w", json)).status !== 200) continue;
    accepted++;
    const world = await join(t, server.url, "w");
    const [listed] = await world.server.worlds();
    for (const shown of [world, world.body("ball"), listed]) assert.deepEqual(shown.data, data.value);
    world.close();
  }
  assert.ok(accepted > ROUNDS / 10, `only ${accepted} were accepted`);
});

test("long lists of numbers come back as they were sent, in either encoding", async (t) => {
  const client = await bareClient(t, await serve(t, { w: scene }), "json");
  const grid = (rows, columns) =>
    Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => (row * column) / 4));
  const shapes = [
    ...[grid(40, 3), grid(3, 40), grid(17, 16), grid(17, 17)].map((heights) => ({
      type: "heightfield",
      size: [9, 9],
      heights,
    })),
    { type: "voxels", cell: 1, filled: Array.from({ length: 40 }, (_, index) => [index, 0, 0]) },
  ];
  for (const shape of shapes) {
    const { json, packed } = plain({ op: "spawn", bodies: [{ motion: "static", shape }] });
    for (const message of [json, packed]) {
      const reply = await client.send(message);
      assert.equal(reply.type, "ok", reply.message);
      const { body } = await client.send(JSON.stringify({ op: "get", body: reply.ids[0] }));
      assert.deepEqual([body.shape.heights, body.shape.filled], [shape.heights, shape.filled]);
    }
  }
});

test("an operation that brings the key __proto__ is refused with its place", async (t) => {
  const world = await join(t, (await serve(t, { w: scene })).url, "w");
  const reserved = (content) => Object.fromEntries([["__proto__", content]]);
  await assert.rejects(world.set({ body: "post", data: [reserved(1)] }), {
    code: "invalid",
    path: "data[0].__proto__",
  });
  await assert.rejects(world.spawn({ meshes: reserved(tetrahedron) }), { code: "invalid", path: "meshes.__proto__" });
});

test("a store of the first release that holds the key __proto__ opens whole, in Node and in the viewer", async (t) => {
  const data = temporaryFolder(t);
  cpSync(joinPath(FIXTURE, "carom.sqlite"), joinPath(data, "carom.sqlite"));
  const server = await serve(t, { other: {} }, ["--data", data]);
  const world = await join(t, server.url, "w");
  assert.equal(JSON.stringify(world.data), '{"__proto__":{"title":"scene"}}');
  assert.equal(JSON.stringify(world.body("floor").data), '{"__proto__":1,"in":[{"__proto__":{"polluted":true}}]}');
  assert.equal(world.body("floor").data.in[0].polluted, undefined);
  assert.equal(world.meshes.get(world.body("wedge").shape.mesh).triangles.length, 4);

  const browser = await launchBrowser();
  const page = await openViewer(t, browser, `${server.url}?world=w`);
  t.after(() => browser.close());
  assert.equal(await page.evaluate(() => world.body("wedge").shape.mesh), "__proto__");
  assert.deepEqual(page.problems, []);
});

test("a history file of the first release that holds the key __proto__ replays", async () => {
  const { status, stderr } = await carom(["replay", joinPath(FIXTURE, "w.history")]);
  assert.equal(status, 0, stderr);
});

test("a message that the client cannot read ends the connection with its reason, and is not tried again", async (t) => {
  const server = await serve(t, { w: scene });
  const sockets = [];
  const limitedTo = (maxPayload) =>
    class extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols, { maxPayload });
        sockets.push(this);
      }
    };
  const tooLarge = library.connect(server.url, "w", { WebSocket: limitedTo(50) });
  await assert.rejects(tooLarge, { code: "unreadable", message: /payload/i });

  for (const garbage of [Uint8Array.of(0xc1), plain({ type: "frame", tick: 1 }).packed]) {
    const world = await join(t, server.url, "w", { WebSocket: limitedTo(2 ** 20) });
    const change = next(world, "connection");
    sockets.at(-1).onmessage({ data: garbage });
    const { state, error } = await change;
    assert.deepEqual([state, error.code], ["closed", "unreadable"]);
  }
  assert.equal(sockets.length, 3);
});
