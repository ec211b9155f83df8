// Many moving viewers who each see a little of a large world.
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, floor, serve } from "../e2e/support/serve.mjs";
import { http, watch } from "../e2e/support/wire.mjs";
import { measure, percent, scoped } from "./load.mjs";
import { figure, printTable } from "./measure.mjs";

const VIEWERS = 1000;
const TICKS_TO_SETTLE = 120;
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

/** Milliseconds until a newcomer has a hello and a key frame. It comes while the others are measured. */
async function joinLate(scope, server, query) {
  await sleep(6000);
  const start = performance.now();
  await (await watch(scope, server, `format=packed&${query}`, { world: "w0" })).next("frame");
  return performance.now() - start;
}

async function row(scope, side, viewers) {
  const server = await serve(scope, { w0: world(side) }, ["--threads", "1"]);
  const listing = async () => (await http(server, "GET", "/worlds")).json.worlds[0];
  await eventually(async () => (await listing()).tick > TICKS_TO_SETTLE);
  const { bodies } = await listing();
  const drifters = bodies - 1 - side ** 2;
  const hasViews = side === SIDE;
  const [{ leastShare, byteRate, cores }, joining] = await Promise.all([
    measure(scope, server, 1, viewers, hasViews ? [RADIUS, bodies - drifters + 1, drifters] : []),
    joinLate(scope, server, hasViews ? `radius=${RADIUS}&position=99,0,99` : ""),
  ]);
  const counts = [`${bodies.toLocaleString("en")}, ${drifters.toLocaleString("en")}`, viewers.toLocaleString("en")];
  return [...counts, percent(leastShare), ...[byteRate / 1000, joining, cores].map(figure)];
}

const rows = [];
for (const [side, viewers] of [
  [SIDE, VIEWERS],
  [SIDE, VIEWERS / 10],
  [14, 1],
])
  rows.push(await scoped((scope) => row(scope, side, viewers)));
console.log("## Views\n");
printTable(
  ["Bodies, awake", "Viewers", "Frames, worst viewer", "KB/s each", "A newcomer's join, ms", "Server's cores"],
  rows,
);
