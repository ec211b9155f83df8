// What a viewer that keeps up is sent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { assertWithinTolerance } from "../stream/tolerance.mjs";
import { load } from "../web-client/load.mjs";
import { floor, serve } from "./support/serve.mjs";
import { ball, lively, swarm, watch } from "./support/wire.mjs";

const { PackedDecoder } = await load("src/packed/decoder.ts");
const ids = (rows) => rows.map(([id]) => id);

test("every format starts with its own hello, and then a key frame", async (t) => {
  const server = await serve(t, { w: swarm(40) });
  const viewers = await Promise.all(["", "format=json", "format=packed", ""].map((query) => watch(t, server, query)));
  for (const viewer of viewers) {
    await viewer.next("frame");
    const [hello, frame] = viewer.messages;
    assert.deepEqual([hello.type, hello.protocol, hello.world, hello.role], ["hello", 1, "w", "admin"]);
    assert.deepEqual([hello.bodies.length, frame.key, frame.tick], [1602, true, hello.tick]);
  }
  assert.equal(new Set(viewers.map(({ messages }) => messages[0].client)).size, viewers.length);
});

test("a body is announced before its first frame, and is in none after its removal", async (t) => {
  const server = await serve(t, { w: lively() });
  const [actor, viewer] = [await watch(t, server), await watch(t, server, "rate=10")];
  await viewer.next("frame");
  const [id] = (await actor.do("spawn", { bodies: [ball({ position: [0, 1e4, 0] })] })).ids;
  await viewer.next("frame", ({ bodies }) => ids(bodies).includes(id));
  await actor.do("remove", { body: id });
  await viewer.next("removed");
  await viewer.next("frame");
  const story = viewer.messages.filter(({ type, bodies }) =>
    type === "frame" ? ids(bodies).includes(id) : type !== "status",
  );
  assert.match(story.map(({ type }) => type).join(" "), /^hello added( frame)+ removed$/);
});

test("packed frames hold what plain ones do, soft bodies and velocities included", async (t) => {
  const rope = { type: "rope", from: [5, 5, 0], to: [8, 5, 0], segments: 12, mass: 1, pins: [0] };
  const scene = {
    ...lively(ball({ position: [0, 2, 0], repeat: { count: [2, 5, 2], step: [1, 1.1, 1.01] } })),
    soft: [rope],
  };
  const server = await serve(t, { w: scene });
  const plain = await watch(t, server, "velocities=1");
  await plain.do("configure", { paused: true });
  await plain.do("reset");
  const packed = await watch(t, server, "format=packed&velocities=1");
  await Promise.all([plain, packed].map((viewer) => viewer.next("frame", ({ tick }) => tick === 0)));

  const decoder = new PackedDecoder();
  let [decoded, compared] = [0, 0];
  for (let tick = 1; tick <= 60; tick++) {
    await plain.do("step");
    const [want, got] = await Promise.all(
      [plain, packed].map((viewer) => viewer.next("frame", (f) => f.tick === tick)),
    );
    for (const frame of packed.all("frame").slice(decoded)) {
      const rows = decoder.decode(frame.data, frame.key);
      decoded++;
      if (frame !== got || got.key !== want.key) continue;
      assertWithinTolerance(rows, want);
      compared++;
    }
    assert.deepEqual([want.bodies[0].length, want.soft[0].length], [14, 40]);
  }
  assert.ok(compared > 0);
});

test("rate thins the frames, and still tells of all that moved between them", async (t) => {
  const server = await serve(t, { w: lively(ball({ name: "post", motion: "kinematic" })) });
  const viewer = await watch(t, server, "format=json&rate=7");
  await viewer.next("frame");
  await viewer.do("set", { body: "post", position: [3, 4, 5] });
  await viewer.next("frame", ({ bodies }) => bodies.some((row) => String(row.slice(1, 4)) === "3,4,5"));
  for (let i = 0; i < 3; i++) await viewer.next("frame");
  const frames = viewer.all("frame");
  for (let i = 1; i < frames.length; i++) assert.ok(frames[i].key || frames[i].tick - frames[i - 1].tick >= 60 / 7);
});

test("a sleeping world sends empty frames, keeps its clock and runs its script", async (t) => {
  const script = [{ time: 3, op: "impulse", body: "it", impulse: [0, 3000, 0] }];
  const server = await serve(t, { w: { bodies: [floor, ball({ name: "it" })], script } });
  const viewer = await watch(t, server);
  await viewer.do("reset");
  const jump = await viewer.next("frame", ({ bodies }) => bodies[0]?.[2] > 0.55);
  assert.ok(jump.tick > 180);
  await viewer.next("frame", ({ bodies }) => bodies.length === 0);
  const frames = viewer.all("frame");
  assert.ok(Math.abs(frames.findLast(({ bodies }) => bodies.length).bodies[0][2] - 0.5) < 0.01);
});

test("a paused world says so, and shows what is done to it", async (t) => {
  const server = await serve(t, { w: lively(ball({ name: "it" })) });
  const [actor, viewer] = [await watch(t, server), await watch(t, server)];
  await viewer.next("frame");
  const { tick } = await actor.do("configure", { paused: true });
  assert.equal((await viewer.next("status", ({ paused }) => paused)).tick, tick);
  await actor.do("set", { body: "it", position: [0, 7, 0] });
  assert.equal((await viewer.next("frame", ({ bodies }) => bodies.some((row) => row[2] === 7))).tick, tick);
  assert.equal((await actor.do("step", { ticks: 500 })).tick, tick + 500);
  await viewer.next("frame", (frame) => frame.tick === tick + 500);
});

test("operations are answered in order, a slow one among them, in either encoding", async (t) => {
  const server = await serve(t, { w: lively() });
  const viewer = await watch(t, server, "format=plain");
  const points = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  viewer.socket.send(encode({ op: "spawn", seq: 1, bodies: [{ name: "it", shape: { type: "hull", points } }] }));
  viewer.socket.send(`{"op": "set", "seq": 2, "body": "it", "color": "#102030"}${" ".repeat(200_000)}`);
  viewer.socket.send(encode({ op: "remove", seq: 3, body: "it" }));
  await viewer.next("ok", ({ seq }) => seq === 3);
  assert.deepEqual(
    viewer.all("ok").map(({ seq }) => seq),
    [1, 2, 3],
  );
});

test("a mesh comes to a viewer once, however many bodies use it", async (t) => {
  const server = await serve(t, { w: lively() });
  const viewer = await watch(t, server);
  await viewer.next("frame");
  const vertices = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const triangles = [
    [0, 2, 1],
    [0, 1, 3],
    [0, 3, 2],
    [1, 2, 3],
  ];
  const bodies = [{ shape: { type: "mesh", mesh: "m" }, position: [0, 3, 0] }];
  await viewer.do("spawn", { meshes: { m: { vertices, triangles } }, bodies });
  await viewer.do("spawn", { bodies });
  assert.deepEqual(
    viewer.all("added").map(({ meshes }) => Object.keys(meshes ?? {})),
    [["m"], []],
  );
});

test("events go only to those who subscribed to their type", async (t) => {
  const server = await serve(t, { w: lively() });
  const [keen, other] = [await watch(t, server), await watch(t, server, "format=plain")];
  await keen.next("frame");
  await keen.do("subscribe", { events: ["contact"] });
  await other.do("subscribe", { events: ["break"] });
  const [id] = (await keen.do("spawn", { bodies: [ball({ position: [0, 0.6, 0] })] })).ids;
  const [event] = (await keen.next("events")).events;
  assert.deepEqual([event.type, Math.max(event.a, event.b)], ["contact", id]);
  await other.do("ping");
  assert.deepEqual(other.all("events"), []);
});

test("the feeds tell of stats, contact points and what others point at and hold", async (t) => {
  const server = await serve(t, { w: { sleep: false, bodies: [floor, ball({ name: "it", mass: 2 })] } });
  const [actor, viewer] = [await watch(t, server), await watch(t, server)];
  const { client } = await actor.next("hello");
  await viewer.do("subscribe", { events: ["stats", "pointers", "contact_points"] });
  const stats = await viewer.next("stats", ({ tick }) => tick > 10);
  assert.ok(Math.abs(stats.energy - 2 * 9.81 * 0.5) < 0.2);
  assert.deepEqual([stats.viewers, stats.rewind[1]], [2, stats.tick]);
  assert.ok(Math.hypot(...(await viewer.next("contact_points")).points[0].slice(0, 3)) < 0.01);

  await actor.do("pointer", { position: [1, 2, 3] });
  const shown = await viewer.next("pointers", ({ pointers }) => pointers.length);
  assert.deepEqual(shown.pointers, [{ client, position: [1, 2, 3] }]);
  await actor.do("grab", { body: "it", point: [0, 1, 0] });
  await viewer.next("pointers", ({ pointers }) => pointers.length === 1 && pointers[0].holding === 2);
  actor.socket.terminate();
  await viewer.next("pointers", ({ pointers }) => pointers.length === 0);
});

test("an operation that is sent before the hello has come is answered after the hello and its own notice", async (t) => {
  const crowd = ball({ motion: "static", repeat: { count: [50, 1, 50], step: [2, 0, 2] } });
  const server = await serve(t, { w: { bodies: [crowd] } });
  for (let i = 0; i < 10; i++) {
    const viewer = await watch(t, server);
    const { ids } = await viewer.do("spawn", { bodies: [ball({ motion: "static" })] });
    const told = viewer.messages.filter(({ type }) => ["hello", "added", "ok"].includes(type));
    assert.deepEqual(
      told.map(({ type }) => type),
      ["hello", "added", "ok"],
    );
    assert.equal(told[1].bodies[0].id, ids[0]);
  }
});
