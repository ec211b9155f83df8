// Everything at once, in random order. Under the sanitizers this finds what outlives its world or its connection.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../bench/random.mjs";
import { eventually, serve, temporaryFolder } from "./support/serve.mjs";
import { ball, http, lively, metric, watch } from "./support/wire.mjs";

const corners = [0, 1, 2, 3].map((n) => [0, 1, 2].map((axis) => Number(n === axis)));
const rock = { shape: { type: "hull", points: corners }, position: [3, 1, 0] };
const scene = lively(ball({ name: "it" }), { ...rock, id: 9 });

const OPERATIONS = [
  { op: "spawn", bodies: [ball({ transient: true, position: [0, 3, 0] })] },
  { op: "spawn", bodies: [{ ...rock, transient: true }] },
  { op: "grab", body: "it", point: [0, 0.5, 0] },
  { op: "pointer", position: [0, 1, 0] },
  { op: "subscribe", events: ["contact", "stats", "pointers", "contact_points"] },
  { op: "configure", paused: true },
  { op: "configure", paused: false },
  { op: "step", ticks: 150 },
  { op: "rewind", tick: 5 },
  { op: "reset" },
];
const REQUESTS = [
  ["PUT", "", scene],
  ["PUT", "", scene],
  ["DELETE", ""],
  ["GET", ""],
  ["GET", "/history"],
  ["GET", "/tree?body=9&tree=octree&depth=2"],
  ["POST", "/commands", OPERATIONS[1]],
];

async function visit(t, server, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const world = pick(["w", "x"]);
  const [method, path, body] = pick(REQUESTS);
  assert.ok((await http(server, method, `/worlds/${world}${path}`, body)).status < 500);

  const query = `format=${pick(["plain", "json", "packed"])}&rate=${pick([5, 60])}`;
  const viewer = await watch(t, server, query, { world }).catch(({ status }) => assert.equal(status, 404));
  for (let i = 0; viewer && i < 4; i++) viewer.socket.send(JSON.stringify(pick(OPERATIONS)));
  await sleep(60 * random());
  viewer?.socket[pick(["close", "terminate"])]();
}

test("after a random bustle every client is gone, and the server stops cleanly", async (t) => {
  const server = await serve(t, { w: scene }, ["--data", temporaryFolder(t)]);
  const visitors = Array.from({ length: 8 }, async (_, seed) => {
    const random = seeded(seed + 1);
    for (let i = 0; i < 40; i++) await visit(t, server, random);
  });
  await Promise.all(visitors);
  await eventually(async () => (await metric(server, "sockets")) === 1);
  assert.equal(await server.stop(), 0, server.log);
});
