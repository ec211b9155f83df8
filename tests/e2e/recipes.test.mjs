// The recipes for games, against a real server through a slow link.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../web-client/checks.mjs";
import { load } from "../web-client/load.mjs";
import { join } from "./support/client.mjs";
import { delayingProxy } from "./support/delaying-proxy.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";

const { keepBody, ownBody } = await load("../examples/recipes/keep-body.ts");
const { PredictedWalker } = await load("../examples/recipes/predicted-walker.ts");

const walker = () => ({ motion: "walker", shape: { type: "capsule", radius: 0.5, length: 1 }, position: [0, 1, 0] });
const wall = { motion: "static", shape: { type: "box", size: [1, 4, 9] }, position: [4, 2, 0] };

async function setUp(t) {
  const server = await serve(t, { w: { bodies: [floor, wall] } }, ["--admin-token", "rule"]);
  const proxy = await delayingProxy(t, server.port, 50, 10);
  const world = await join(t, proxy.url, "w", { velocities: true });
  return { proxy, world, referee: await join(t, server.url, "w", { token: "rule" }) };
}

test("a player gets their body back as it was after a cut, and afresh after it is removed", async (t) => {
  const { proxy, world, referee } = await setUp(t);
  const keeping = keepBody(world, "ada", walker);
  const after = (old) => eventually(() => ownBody(world, "ada")?.id > old.id && ownBody(world, "ada"));
  const first = await after({ id: 0 });
  await world.set({ body: "ada", position: [-3, 1, 2], data: { score: 7 } });
  await eventually(() => first.position[0] < -2);

  proxy.cut();
  const second = await after(first);
  near(second.position, [-3, 1, 2], 0.02);
  assert.deepEqual(second.data, { score: 7 });
  await world.set({ body: "ada", walk: [0, 0] });

  await referee.remove({ body: "ada" });
  near((await after(second)).position, [0, 1, 0], 0.02);
  world.close();
  await keeping;
});

test("a predicted walker moves before the server hears of it, and ends where the server stops it", async (t) => {
  const { world } = await setUp(t);
  const body = world.body((await world.spawn({ bodies: [walker()] })).ids[0]);
  const predicted = new PredictedWalker(world, body);
  const shownAt = (time) => world.interpolate(time) && predicted.position(time);
  shownAt(performance.now());

  const before = performance.now();
  const steering = predicted.steer([4, 0]);
  const now = performance.now();
  near(shownAt(now + 1000), [4, 1, 0], 0.02 + (4 * (now - before)) / 1000);
  near(body.position, [0, 1, 0], 0.02);
  await steering;
  await eventually(() => body.position[0] > 2.9 && Math.abs(shownAt(performance.now())[0] - 3) < 0.02);
});
