// What relays cost a world's owner and its viewers, and how long a world is away when its owner goes.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { startNats } from "../e2e/support/nats.mjs";
import { eventually, serve } from "../e2e/support/serve.mjs";
import { http, metric, swarm, watch } from "../e2e/support/wire.mjs";
import { figure, printTable } from "./measure.mjs";

const SECONDS = 4;
const cleanups = [];
const scope = { after: (cleanup) => cleanups.unshift(cleanup) };
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const change = async (server) => (await http(server, "POST", "/worlds/w/commands", { op: "configure" })).status === 200;

async function cores(servers) {
  const used = () => Promise.all(servers.map((server) => metric(server, "cpu_seconds_total", "process")));
  const before = await used();
  await sleep(1000 * SECONDS);
  return (await used()).map((after, index) => figure((after - before[index]) / SECONDS));
}

/** The median time by which a frame reaches the second server's viewer after the first's. */
async function lag(servers) {
  const viewers = await Promise.all(servers.map((server) => watch(scope, server, "format=packed")));
  const times = viewers.map((viewer) => {
    const arrivals = new Map();
    viewer.socket.on("message", () => arrivals.set(viewer.messages.at(-1).tick, performance.now()));
    return arrivals;
  });
  await sleep(1000 * SECONDS);
  return median([...times[1]].map(([tick, time]) => time - times[0].get(tick)).filter(Number.isFinite));
}

async function awayFor(owner, other, signal) {
  const start = performance.now();
  await owner.stop(signal);
  await eventually(() => change(other));
  return figure(performance.now() - start);
}

try {
  const { url } = await startNats(scope);
  const start = () => serve(scope, { w: swarm(32) }, ["--nats", url, "--threads", "1"]);
  const owner = await start();
  await eventually(() => change(owner));
  const relay = await start();
  const added = await lag([owner, relay]);
  const rows = [];
  const sockets = [];
  for (const count of [10, 100, 1000]) {
    while (sockets.length < count) {
      const socket = new WebSocket(`${relay.url.replace("http", "ws")}worlds/w/stream?format=packed&role=view`);
      sockets.push(socket);
      await once(socket, "message");
    }
    rows.push([count.toLocaleString("en"), ...(await cores([owner, relay]))]);
  }
  for (const socket of sockets) socket.terminate();
  console.log("## A cluster\n");
  printTable(["Viewers on the relay", "The owner's cores", "The relay's cores"], rows);
  const drained = await awayFor(owner, relay, "SIGTERM");
  const third = await start();
  await eventually(() => change(third));
  printTable(
    ["Measure", "ms"],
    [
      ["A frame's delay through a relay, median", figure(added)],
      ["From SIGTERM to the next change", drained],
      ["From `kill -9` to the next change", await awayFor(relay, third, "SIGKILL")],
    ],
  );
} finally {
  for (const cleanup of cleanups) await cleanup();
}
