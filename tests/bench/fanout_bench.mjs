// Many viewers of one world, beside a bare `send` loop; many small worlds; and the size of the packed stream.
import { setTimeout as sleep } from "node:timers/promises";
import { floor, serve } from "../e2e/support/serve.mjs";
import { watch } from "../e2e/support/wire.mjs";
import { helper, measure, percent, scoped, usage } from "./load.mjs";
import { figure, printTable } from "./measure.mjs";
import { box, sphere } from "./parts.mjs";
import { drape, stir } from "./scenes.mjs";

const SECONDS = 5;
const VIEWERS = 1000;
const WORLDS = 200;

const cost = ({ cores, megabytes }) => [percent(cores), figure(megabytes)];
const delivery = ({ leastShare, latency }) =>
  latency ? [percent(leastShare), latency.map((seconds) => figure(1000 * seconds)).join(" / ")] : ["", ""];
const COLUMNS = ["Frames, worst viewer", "Latency, ms: median / 99% / most", "CPU, of a core", "Memory, MB"];

async function fanOut(scope) {
  const server = await serve(scope, { w0: stir() }, ["--threads", "1"]);
  await sleep(3000);
  const one = await measure(scope, server, 1, 1);
  const many = await measure(scope, server, 1, VIEWERS);
  await server.stop();
  const sender = helper(scope, "send", Math.round(many.frameSize));
  const bare = await measure(scope, { child: sender.child, port: await sender.next() }, 1, VIEWERS);

  console.log("## Fan-out of `stir`\n");
  const rows = Object.entries({ "1 viewer": one, "1,000 viewers": many, "1,000 on a bare `send` loop": bare });
  printTable(
    ["", ...COLUMNS],
    rows.map(([name, run]) => [name, ...delivery(run), ...cost(run)]),
  );
  console.log(
    `The other 999 viewers cost ${figure((many.cores - one.cores) / bare.cores)} times the bare loop's CPU, and the ` +
      `whole server ${figure(many.cores / bare.cores)} times. All had joined after ${figure(many.joinSeconds)} s.\n`,
  );
}

/** Twenty bodies, which a paddle keeps awake if it turns. */
function smallWorld(speed) {
  const paddle = { shape: box(6, 1, 0.2), position: [0, 0.5, 0], motion: "kinematic", angular_velocity: [0, speed, 0] };
  const repeat = { count: [5, 1, 2], step: [0.8, 0, 1.2] };
  const loose = [box(0.5), sphere(0.25)].map((shape, i) => ({ shape, position: [-1.6, 0.25, 2.4 * i - 1.8], repeat }));
  return { sleep: speed === 0, bodies: [floor, paddle, ...loose] };
}

async function manyWorlds() {
  const rows = [];
  for (const [name, speed, viewers] of [
    ["Awake, a viewer each", 1, WORLDS],
    ["Asleep", 0, 0],
  ]) {
    const scenes = Object.fromEntries(Array.from({ length: WORLDS }, (_, i) => [`w${i}`, smallWorld(speed)]));
    const run = await scoped(async (scope) => {
      const server = await serve(scope, scenes, ["--threads", "1"]);
      await sleep(viewers ? 0 : 2000);
      return measure(scope, server, WORLDS, viewers);
    });
    rows.push([name, ...delivery(run), ...cost(run)]);
  }
  console.log("## 200 worlds of 20 bodies\n");
  printTable(["", ...COLUMNS], rows);
}

/** The mean size of the frames between two ticks, for each of `things` that move. */
async function frameSizes(scope, scene, things, [first, last]) {
  const server = await serve(scope, { w: scene });
  const queries = ["format=plain", "format=packed", "format=packed&rate=20", "format=packed&rate=5"];
  const viewers = await Promise.all(queries.map((query) => watch(scope, server, query)));
  await viewers[0].do("reset");
  await viewers[0].next("frame", ({ tick }) => tick >= last);
  return viewers.map((viewer) => {
    const frames = viewer.all("frame").filter(({ tick, key }) => !key && tick >= first && tick <= last);
    return figure(frames.reduce((sum, { size }) => sum + size, 0) / frames.length / things);
  });
}

async function streamSizes() {
  const rows = [
    ["`stir`, a body", ...(await scoped((scope) => frameSizes(scope, stir(), 1000, [300, 600])))],
    ["`drape`, a point", ...(await scoped((scope) => frameSizes(scope, drape(), 64 * 64, [0, 180])))],
  ];
  console.log("## Bytes a frame\n");
  printTable(["", "`plain`", "`packed`", "`packed` at 20 Hz", "`packed` at 5 Hz"], rows);
}

/** From the start, as the cloth costs most while it falls and folds. */
async function liveCloth(scope) {
  const ticks = 60 * SECONDS;
  const server = await serve(scope, { w: drape() }, ["--threads", "1"]);
  const viewer = await watch(scope, server, "format=packed");
  await viewer.do("reset");
  const [start, before] = [performance.now(), usage(server)];
  await viewer.next("frame", ({ tick }) => tick >= ticks);
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `A server on one thread ran the first ${ticks} ticks of \`drape\` for a viewer at ${figure(ticks / seconds)} Hz, ` +
      `on ${percent((usage(server).seconds - before.seconds) / seconds)} of a core.\n`,
  );
}

const parts = { fanout: () => scoped(fanOut), worlds: manyWorlds, sizes: streamSizes, cloth: () => scoped(liveCloth) };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
