// Many moving viewers who each see a little of a large world.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { floor, serve } from "../e2e/support/serve.mjs";
import { http, metric } from "../e2e/support/wire.mjs";
import { figure, printTable } from "./measure.mjs";

const VIEWERS = Number(process.argv[2] ?? 1000);
const SECONDS = 10;
/** A grid of this many metres has about 200 bodies within the radius. */
const [SPACING, RADIUS, SIDE] = [2, 16, 308];

const grid = (side, step, keys) => ({ ...keys, repeat: { count: [side, 1, side], step: [step, 0, step] } });
const crate = { shape: { type: "box", size: [0.5, 0.5, 0.5] }, position: [0, 0.25, 0] };
const drifter = {
  shape: { type: "sphere", radius: 0.3 },
  position: [1, 3, 1],
  gravity_scale: 0,
  velocity: [1.5, 0, 0.5],
  angular_velocity: [1, 2, 0],
};
/** One body in twenty is awake. */
const world = (side) => ({
  bodies: [floor, grid(side, SPACING, crate), grid(Math.round(side / 4.34), 4.34 * SPACING, drifter)],
});

/** Counts what comes, and decodes nothing. */
async function watch(scope, server, query, follow) {
  const headers = { "X-Forwarded-For": `10.0.${follow >> 8}.${follow & 255}` };
  const start = performance.now();
  const socket = new WebSocket(`${server.url.replace("http", "ws")}worlds/w/stream?format=packed&role=view&${query}`, {
    headers,
  });
  scope.after(() => socket.terminate());
  const viewer = { bytes: 0, frames: 0 };
  await new Promise((resolve, reject) => socket.once("message", resolve).on("error", reject));
  viewer.joining = performance.now() - start;
  socket.on("message", (bytes) => {
    viewer.bytes += bytes.length;
    viewer.frames += bytes.toString("latin1", 7, 12) === "frame";
  });
  if (follow) socket.send(JSON.stringify({ op: "view", follow, radius: RADIUS }));
  return viewer;
}

async function measure(side, viewerCount) {
  const cleanups = [];
  const scope = { after: (cleanup) => cleanups.unshift(cleanup) };
  const server = await serve(scope, { w: world(side) }, ["--trust-proxy", "--threads", "1"]);
  await sleep(4000);
  const { bodies } = (await http(server, "GET", "/worlds")).json.worlds[0];
  const drifters = bodies - 1 - side ** 2;
  const viewers = [];
  for (let i = 0; i < viewerCount; i++) {
    const follow = side === SIDE ? bodies - Math.floor((i * drifters) / viewerCount) : 0;
    viewers.push(await watch(scope, server, follow ? `radius=${RADIUS}&position=99,0,99` : "", follow));
  }
  await sleep(2000);
  const cpu = () => readFileSync(`/proc/${server.child.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  const used = () => cpu().reduce((sum, ticks) => sum + ticks / 100, 0);
  for (const viewer of viewers) Object.assign(viewer, { bytes: 0, frames: 0 });
  const before = { time: performance.now(), cpu: used() };
  await sleep(1000 * SECONDS);
  const seconds = (performance.now() - before.time) / 1000;
  const mean = (key) => viewers.reduce((sum, viewer) => sum + viewer[key], 0) / viewers.length / seconds;
  const row = [
    `${bodies.toLocaleString("en")}, ${drifters.toLocaleString("en")}`,
    viewerCount.toLocaleString("en"),
    `${figure((100 * mean("frames")) / 60)}%`,
    figure(mean("bytes") / 1000),
    figure(Math.max(...viewers.map(({ joining }) => joining))),
    figure((used() - before.cpu) / seconds),
  ];
  if (await metric(server, 'overloaded{world="w"}')) row[2] += ", overloaded";
  for (const cleanup of cleanups) await cleanup();
  return row;
}

console.log("## Views\n");
printTable(
  ["Bodies, awake", "Viewers", "Of 60 frames a second", "KB/s each", "Slowest join, ms", "Server's cores"],
  [await measure(SIDE, VIEWERS), await measure(SIDE, VIEWERS / 10), await measure(14, 1)],
);
