// Prediction in Node, through a link with a round trip of 100 ± 20 ms.
import { WebSocket } from "ws";
import { join } from "../e2e/support/client.mjs";
import { delayingProxy } from "../e2e/support/delaying-proxy.mjs";
import { driveTo } from "../e2e/support/games.mjs";
import { crowd, pitch, play, roam, yard } from "../e2e/support/predicted.mjs";
import { serve } from "../e2e/support/serve.mjs";
import { LOCKED, ticket } from "../e2e/support/tickets.mjs";
import { figure, printTable } from "./measure.mjs";

const SECONDS = Number(process.argv[2] ?? 20);
const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Counts the bytes that come, and the time that they take. */
function meteredSocket(meter) {
  return class extends WebSocket {
    emit(type, data, ...rest) {
      const start = performance.now();
      const heard = super.emit(type, data, ...rest);
      meter.milliseconds += performance.now() - start;
      if (type === "message") meter.bytes += data.byteLength;
      return heard;
    }
  };
}

async function measure(name, scene, decide) {
  const cleanups = [];
  const scope = { after: (cleanup) => cleanups.unshift(cleanup) };
  const server = await serve(scope, { w: scene }, LOCKED);
  const { url } = await delayingProxy(scope, server.port, 50, 10);
  const meters = [0, 1].map(() => ({ bytes: 0, milliseconds: 0 }));
  const world = await join(scope, url, "w", {
    token: ticket("ada"),
    predict: true,
    WebSocket: meteredSocket(meters[0]),
  });
  await join(scope, server.url, "w", { role: "view", WebSocket: meteredSocket(meters[1]) });
  await play(world, 2, () => ({}));
  for (const meter of meters) Object.assign(meter, { bytes: 0, milliseconds: 0 });
  const corrections = [];
  world.on("correction", ({ body, distance }) => ["me", "ball"].includes(body.name) && corrections.push(distance));
  const times = await play(world, SECONDS, (time) => decide(time, world));
  for (const cleanup of cleanups) await cleanup();
  const millimetres = (share) => figure(1000 * (quantile(corrections, share) ?? 0));
  return [
    name,
    figure(corrections.length / SECONDS),
    millimetres(0.99),
    millimetres(1),
    figure((times.reduce((a, b) => a + b) + meters[0].milliseconds) / times.length),
    figure((meters[0].bytes - meters[1].bytes) / 1000 / SECONDS),
  ];
}

const chase = (_, world) => driveTo(world.body("me"), [world.body("ball").position[0], world.body("ball").position[2]]);
console.log("## Prediction\n");
printTable(
  ["Scene", "Corrections a second", "99% are under, mm", "Largest, mm", "ms a frame", "KB/s added"],
  [
    await measure("Walls, stairs, jumps and a lift", yard, roam),
    await measure("A car that hits a ball", pitch, chase),
    await measure("Walking through 200 awake boxes", crowd, roam),
  ],
);
