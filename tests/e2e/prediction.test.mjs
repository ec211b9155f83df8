// The core in WebAssembly, and prediction through a slow link.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "../web-client/load.mjs";
import { join, library, next } from "./support/client.mjs";
import { delayingProxy } from "./support/delaying-proxy.mjs";
import { box, car, play, roam, walker, yard } from "./support/predicted.mjs";
import { eventually, floor, PATIENCE_MS, serve } from "./support/serve.mjs";
import { LOCKED, ticket } from "./support/tickets.mjs";
import { ball, http, watch } from "./support/wire.mjs";

const { CONFIRMED, loadEngine } = await load("src/prediction/engine.ts");
const patient = { timeout: PATIENCE_MS };
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

test("the engine of a page steps to the same bits as the server's", patient, async (t) => {
  const links = [0, 1, 2, 3].map((i) => box([0.5, 0.1, 0.1], [6 + 0.5 * i, 3, 0], { name: `link${i}` }));
  const scene = {
    bodies: [
      { motion: "static", shape: { type: "heightfield", size: [40, 40], noise: { amplitude: 0.3, resolution: 32 } } },
      box([0.5, 0.4, 0.3], [-4, 1, 0], { repeat: { count: [3, 4, 3], step: [0.51, 0.5, 0.31] } }),
      ball({ position: [-9, 2, 0.3], velocity: [14, 0, 0], restitution: 0.5 }),
      { shape: { type: "cylinder", radius: 0.3, height: 1 }, position: [3, 2, 3], angular_velocity: [3, 0, 1] },
      { ...car, controller: undefined, name: "car", position: [0, 1.5, -9], throttle: 1, steer: 0.3 },
      walker([0, 2, 5], { controller: undefined, walk: [1, 0.5] }),
      ...links,
    ],
    joints: links.map(({ name }, i) => ({
      type: "ball",
      a: name,
      b: links[i - 1]?.name,
      anchor: [5.75 + 0.5 * i, 3, 0],
    })),
  };
  const server = await serve(t, { w: { bodies: [] } });
  const stream = await watch(t, server, "format=json&velocities=1");
  await stream.do("configure", { paused: true });
  await stream.do("spawn", scene);
  const { bodies, joints, tick } = await stream.next("added");
  const engine = await loadEngine(new library.Server(server.url));
  engine.start(tick, stream.all("hello")[0]);
  const drawless = bodies.map((body) => ({ ...body, shape: { ...body.shape, mesh: undefined } }));
  assert.equal(engine.add({ bodies: drawless, joints }), undefined);

  await stream.do("step", { ticks: 180 });
  for (let i = 0; i < 180; i++) engine.step(CONFIRMED);
  const key = await (await watch(t, server, "format=json&velocities=1")).next("frame");
  const ids = key.bodies.map(([id]) => id);
  assert.ok(ids.length > 40);
  const plain = (row) => Array.from(row, (value) => value + 0);
  assert.deepEqual([...engine.read(CONFIRMED, ids).values()].map(plain), key.bodies.map(plain));
});

test("the engine makes the shapes of every demo", patient, async (t) => {
  const server = await serve(t);
  const { Mirror } = await load("src/prediction/mirror.ts");
  const engine = await loadEngine(new library.Server(server.url));
  for (const demo of (await http(server, "GET", "/demos")).json.demos) {
    const world = await join(t, server.url, demo, { role: "view" });
    world.close();
    engine.start(0, { rate: 60, time_offset: 0, substeps: 4, bounce_threshold: 1, sleep: true, gravity: [0, -9.8, 0] });
    const mirror = new Mirror(engine, world);
    mirror.hold(new Set(world.bodies.values()));
    const missing = [...world.bodies.values(), ...world.joints.values()].filter(({ id }) => !mirror.has(id));
    assert.deepEqual(
      missing.map(({ id, shape, type }) => `${demo}: ${shape?.type ?? type} ${id}`),
      [],
    );
  }
});

async function enter(t, scene, delay) {
  const server = await serve(t, { w: scene }, LOCKED);
  const { url, cut } = await delayingProxy(t, server.port, delay);
  const world = await join(t, url, "w", { token: ticket("ada"), predict: true });
  await play(world, 1.5, () => ({}));
  return { world, cut, admin: await join(t, server.url, "w", { token: "a" }) };
}

/** Draws until the body is shown where the server has it. */
const settled = (world, admin, name) =>
  eventually(() => {
    world.interpolate();
    return distance(world.body(name).smooth.position, admin.body(name).position) < 0.005;
  });

test("an input shows before the server has it, and pushes what is near", patient, async (t) => {
  const crate = box([0.5, 0.5, 0.5], [0.6, 0.25, 0], { name: "crate", mass: 5 });
  const far = box([1, 1, 1], [90, 0.5, 0], { name: "far" });
  const { world, admin } = await enter(t, { players: {}, bodies: [floor, walker([0, 0.9, 0]), crate, far] }, 300);
  // The time is given, so that nothing from the server can come between the frames.
  const start = performance.now();
  world.interpolate(start);
  const reply = world.input({ move: [1, 0] });
  assert.ok(world.interpolate(start + 50).bodies.includes(world.body("me")));
  assert.ok(world.body("me").smooth.position[0] > 0.02);
  world.interpolate(start + 250);
  assert.ok(world.body("crate").smooth.position[0] > 0.7);
  assert.ok(Math.abs(world.body("me").position[0]) < 0.002);
  await reply;
  await world.input({});
  await sleep(1500);
  for (const name of ["me", "crate", "far"]) await settled(world, admin, name);
});

test("what the page could not foresee is eased out, and a teleport is not", patient, async (t) => {
  const { world, admin } = await enter(t, { players: {}, bodies: [floor, walker([0, 0.9, 0])] }, 50);
  const me = world.body("me");
  let largest = 0;
  world.on("correction", ({ distance }) => {
    largest = Math.max(largest, distance);
  });
  // A correction is a change to what was drawn, so the page must be drawing when the news comes.
  while (largest <= 0.05)
    await Promise.all([play(world, 1, () => ({})), admin.impulse({ body: "me", impulse: [0, 400, 0] })]);
  await sleep(3000);
  await settled(world, admin, "me");

  await admin.set({ body: "me", position: [30, 0.9, 0] });
  await eventually(() => me.position[0] > 29);
  world.interpolate();
  assert.ok(Math.abs(me.smooth.position[0] - 30) < 0.01, String(me.smooth.position));
});

test("a drag shows at once", patient, async (t) => {
  const { world, admin } = await enter(t, { bodies: [floor, box([1, 1, 1], [0, 0.5, 0], { name: "crate" })] }, 300);
  const start = performance.now();
  world.interpolate(start);
  const replies = [world.grab({ body: "crate" }), world.drag({ target: [0, 3, 0] })];
  world.interpolate(start + 1);
  world.interpolate(start + 250);
  assert.ok(world.body("crate").smooth.position[1] > 0.7);
  await Promise.all([...replies, world.release()]);
  await sleep(2500);
  await settled(world, admin, "crate");
});

test("prediction goes on after a lost link, a pause and a reset", patient, async (t) => {
  const { world, admin, cut } = await enter(t, yard, 30);
  const upsets = [
    () => Promise.all([cut(), next(world, "hello")]),
    () => admin.configure({ paused: true }).then(() => admin.configure({ paused: false })),
    () => admin.reset(),
  ];
  for (const upset of upsets) {
    await upset();
    await play(world, 1, roam);
    await world.input({});
    await admin.set({ body: "me", position: [0, 0.9, 0] });
    await sleep(1000);
    await settled(world, admin, "me");
    await play(world, 0.5, () => ({}));
    const start = performance.now();
    world.input({ move: [0, 1] }).catch(() => {});
    const before = world.body("me").smooth.position[2];
    world.interpolate(start + 150);
    assert.ok(world.body("me").smooth.position[2] > before + 0.1);
  }
});
