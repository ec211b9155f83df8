// The client library against a real server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../web-client/checks.mjs";
import { join, library, next } from "./support/client.mjs";
import { delayingProxy } from "./support/delaying-proxy.mjs";
import { eventually, floor, PATIENCE_MS, serve } from "./support/serve.mjs";

const patient = { timeout: PATIENCE_MS };
const ball = (keys) => ({ name: "ball", shape: { type: "sphere", radius: 0.5 }, position: [0, 2, 0], ...keys });
const host = (t, flags, scene) => serve(t, { w: { bodies: [floor], ...scene } }, flags);

test("what one client spawns, another sees come, land, change and go", patient, async (t) => {
  const { url } = await host(t, [], { data: { title: "Test" } });
  const [actor, watcher] = [await join(t, url, "w"), await join(t, url, "w")];
  assert.deepEqual([watcher.role, watcher.rate, watcher.data], ["admin", 60, { title: "Test" }]);
  const [added, contact, changed, removed] = ["added", "contact", "changed", "removed"].map((type) =>
    next(watcher, type),
  );
  await watcher.ping();

  const { ids } = await actor.spawn({ bodies: [ball({ mass: 2 })] });
  const [body] = (await added).bodies;
  assert.deepEqual([body.id, body.owner], [ids[0], actor.client]);
  near((await contact).impulse, 2 * Math.sqrt(2 * 9.81 * 1.5), 1);
  await eventually(() => watcher.interpolate() && Math.abs(body.smooth.position[1] - 0.5) < 0.01);

  await actor.set({ body: "ball", color: "#102030", data: { score: 1 } });
  assert.equal(await changed, watcher.body("ball"));
  assert.deepEqual([body.color, body.data], ["#102030", { score: 1 }]);
  await actor.remove({ body: "ball" });
  assert.deepEqual((await removed).bodies, [body]);
  assert.equal(watcher.body("ball"), undefined);
});

test("a spawned body can be found as soon as the promise resolves", patient, async (t) => {
  const world = await join(t, (await host(t)).url, "w");
  const { ids } = await world.spawn({ bodies: [ball()] });
  assert.equal(world.body("ball")?.id, ids[0]);
});

test("a refusal rejects with its code and place, and the connection goes on", patient, async (t) => {
  const world = await join(t, (await host(t)).url, "w");
  const refusal = await world
    .spawn({ bodies: [ball({ shape: { type: "sphere", radius: -1 } })] })
    .catch((error) => error);
  assert.ok(refusal instanceof library.CaromError);
  assert.equal(refusal.path, "bodies[0].shape.radius");
  await assert.rejects(world.remove({ body: "nobody" }), { code: "not_found" });
  await assert.rejects(world.impulse({ body: "floor", impulse: [Number.NaN, 0, 0] }), library.CaromError);
  near((await world.raycast({ origin: [0, 3, 0], direction: [0, -1, 0], max_distance: 9 })).distance, 3, 1e-4);
});

test("a message that is too large rejects its own promise and no other", patient, async (t) => {
  const world = await join(t, (await host(t, ["--max-message-size", "4096"])).url, "w");
  const replies = await Promise.allSettled([
    world.ping(),
    world.spawn({ bodies: Array(200).fill(ball()) }),
    world.ping(),
  ]);
  assert.deepEqual(
    replies.map(({ reason }) => reason?.code),
    [undefined, "too_large", undefined],
  );
});

test("pause, step, gravity and reset show in the client's copy", patient, async (t) => {
  const world = await join(t, (await host(t, [], { bodies: [ball()] })).url, "w", { velocities: true });
  await world.configure({ paused: true });
  await world.reset();
  await world.configure({ gravity: [0, -2, 0] });
  await world.step({ ticks: 60 });
  await eventually(() => world.tick === 60 && world.body("ball").position[1] < 1.1);
  assert.deepEqual([world.paused, world.gravity], [true, [0, -2, 0]]);
  await eventually(() => world.interpolate().tick === 60);
  near(world.body("ball").smooth.position, [0, 1, 0], 0.02);
  near(world.body("ball").velocity, [0, -2, 0], 0.02);
});

test("a moved static body moves in the client's copy", patient, async (t) => {
  const world = await join(t, (await host(t)).url, "w");
  await world.set({ body: "floor", position: [0, -3, 0] });
  await eventually(() => world.interpolate() && Math.abs(world.body("floor").smooth.position[1] + 3) < 0.002);
});

test("after a cut it reconnects, catches up and keeps its subscriptions", patient, async (t) => {
  const { url, port } = await host(t);
  const proxy = await delayingProxy(t, port);
  const [world, other] = [await join(t, proxy.url, "w"), await join(t, url, "w")];
  const contact = next(world, "contact");
  const lost = next(world, "connection");
  const unanswered = assert.rejects(world.ping(), { code: "disconnected" });
  proxy.cut();
  assert.equal((await lost).state, "reconnecting");
  const back = next(world, "connection", ({ state }) => state === "open");
  await unanswered;
  await other.spawn({ bodies: [ball({ gravity_scale: 0 })] });
  await back;
  await eventually(() => world.body("ball"));
  await world.set({ body: "ball", velocity: [0, -5, 0] });
  near((await contact).point, [0, 0, 0], 0.1);
});

test("a first connection that fails says why", patient, async (t) => {
  const server = await host(t, ["--view-token", "look", "--admin-token", "rule"]);
  await assert.rejects(join(t, server.url, "w"), { status: 401 });
  await assert.rejects(join(t, server.url, "other", { token: "look" }), { status: 404 });
  const viewer = await join(t, server.url, "w", { token: "look" });
  await assert.rejects(viewer.reset(), { code: "forbidden" });
  await server.stop();
  await assert.rejects(join(t, server.url, "w"), { code: "unreachable" });
  await assert.rejects(join(t, "localhost:8080", "w"), /not a server's address/);
});

test("worlds are made, listed, saved, replaced and ended over HTTP", patient, async (t) => {
  const { url, token } = await host(t);
  const server = new library.Server(url, { token });
  await server.put("mine", await server.demo("cradle"));
  assert.deepEqual(
    (await server.worlds()).map(({ name }) => name),
    ["mine", "w"],
  );
  assert.equal((await server.scene("mine")).joints.length, 10);

  const world = await join(t, url, "mine");
  const restarted = next(world, "hello");
  await server.put("mine", new Blob([JSON.stringify({ bodies: [floor] })]));
  await restarted;
  assert.deepEqual([world.bodies.size, world.joints.size], [1, 0]);

  const ended = next(world, "connection");
  await server.delete("mine");
  assert.equal((await ended).state, "closed");
  await assert.rejects(server.scene("mine"), { status: 404 });
});

test("a watcher follows a body that changes its shape, name and motion in place", patient, async (t) => {
  const { url } = await host(t, [], { bodies: [floor, ball()], joints: [{ name: "pin", type: "ball", a: "ball" }] });
  const [actor, watcher] = [await join(t, url, "w"), await join(t, url, "w")];
  const body = watcher.body("ball");
  const points = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  await actor.set({ joint: "pin", type: "fixed" });
  await actor.set({ body: "ball", name: "rock", shape: { type: "hull", points }, motion: "static" });
  await eventually(() => watcher.body("rock") === body);
  assert.deepEqual([watcher.body("ball"), [...watcher.joints.values()][0].type], [undefined, "fixed"]);
  assert.equal(watcher.meshes.get(body.shape.mesh).triangles.length, 4);

  await actor.remove({ joint: "pin" });
  await actor.set({ body: "rock", shape: ball().shape, motion: null });
  await eventually(() => Math.abs(body.position[1] - 0.5) < 0.01);
  assert.deepEqual([watcher.meshes.size, body.motion], [0, "dynamic"]);
});

test("every client shares the world's speed, and its time goes on through a change of rate", patient, async (t) => {
  const { url } = await host(t);
  const [admin, watcher] = [await join(t, url, "w"), await join(t, url, "w")];
  await admin.configure({ paused: true });
  await admin.reset();
  await admin.step({ ticks: 30 });
  await admin.configure({ rate: 10, speed: 0.25 });
  await admin.step({ ticks: 5 });
  await eventually(() => watcher.tick === 35);
  near([watcher.time, watcher.speed], [1, 0.25], 1e-9);
  const start = performance.now();
  await admin.configure({ paused: false });
  await eventually(async () => (await watcher.ping()).tick >= 38);
  assert.ok(performance.now() - start > 750, "three ticks are two gaps of 0.4 s");
});
