// Prediction in Node and in Chromium, through a link with a round trip of 100 ± 20 ms.
import { WebSocket } from "ws";
import { launchBrowser } from "../e2e/support/browser.mjs";
import { library } from "../e2e/support/client.mjs";
import { delayingProxy } from "../e2e/support/delaying-proxy.mjs";
import { driveTo } from "../e2e/support/games.mjs";
import { crowd, pitch, roam, yard } from "../e2e/support/predicted.mjs";
import { serve } from "../e2e/support/serve.mjs";
import { LOCKED, ticket } from "../e2e/support/tickets.mjs";
import { scoped } from "./load.mjs";
import { figure, printTable } from "./measure.mjs";

const SECONDS = Number(process.argv[2] ?? 20);
const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Plays, and returns what it measured. It also runs in a page, so it uses nothing else of this file. */
async function session({ connect, Socket, nextFrame, decide }, { url, token, seconds }) {
  const meters = [0, 1].map(() => ({ bytes: 0, milliseconds: 0 }));
  const metered = (meter) =>
    function MeteredSocket(...words) {
      const socket = new Socket(...words);
      let listener;
      socket.addEventListener("message", (event) => {
        const start = performance.now();
        listener?.(event);
        meter.milliseconds += performance.now() - start;
        meter.bytes += event.data.byteLength;
      });
      return Object.defineProperty(socket, "onmessage", {
        set(given) {
          listener = given;
        },
      });
    };
  const world = await connect(url, "w", { token, predict: true, WebSocket: metered(meters[0]) });
  const watcher = await connect(url, "w", { role: "view", WebSocket: metered(meters[1]) });
  const play = async (frames, input) => {
    for (let frame = 0; frame < frames; frame++) {
      await nextFrame();
      if (frame % 6 === 0) world.input(input(frame / 60, world)).catch(() => {});
      const start = performance.now();
      world.interpolate(start);
      meters[0].milliseconds += performance.now() - start;
    }
  };
  await play(120, () => ({}));
  for (const meter of meters) Object.assign(meter, { bytes: 0, milliseconds: 0 });
  const corrections = [];
  world.on("correction", ({ body, distance }) => ["me", "ball"].includes(body.name) && corrections.push(distance));
  const start = performance.now();
  await play(60 * seconds, decide);
  const elapsed = (performance.now() - start) / 1000;
  world.close();
  watcher.close();
  return { corrections, elapsed, milliseconds: meters[0].milliseconds, added: meters[0].bytes - meters[1].bytes };
}

function inNode(decide, settings) {
  let due = performance.now();
  const nextFrame = () => {
    due = Math.max(due + 1000 / 60, performance.now());
    return new Promise((resolve) => setTimeout(resolve, due - performance.now()));
  };
  return session({ connect: library.connect, Socket: WebSocket, nextFrame, decide }, settings);
}

async function inChromium(decide, settings) {
  const browser = await launchBrowser();
  const page = await browser.newPage({ bypassCSP: true });
  await page.goto(`${settings.url}healthz`);
  const measured = await page.evaluate(`import("/carom.js").then(({ connect }) => {
    ${driveTo}
    const nextFrame = () => new Promise(requestAnimationFrame);
    return (${session})({ connect, Socket: WebSocket, nextFrame, decide: ${decide} }, ${JSON.stringify(settings)});
  })`);
  await browser.close();
  return measured;
}

async function row(scope, host, scene, decide) {
  const server = await serve(scope, { w: scene }, LOCKED);
  const { url } = await delayingProxy(scope, server.port, 50, 10);
  const { corrections, elapsed, milliseconds, added } = await host(decide, {
    url,
    token: ticket("ada"),
    seconds: SECONDS,
  });
  const millimetres = (share) => figure(1000 * (quantile(corrections, share) ?? 0));
  const rates = [milliseconds / (60 * SECONDS), added / 1000 / elapsed].map(figure);
  return [figure(corrections.length / elapsed), millimetres(0.99), millimetres(1), ...rates];
}

const chase = (_, world) => driveTo(world.body("me"), [world.body("ball").position[0], world.body("ball").position[2]]);
const rows = [];
for (const [name, scene, decide] of [
  ["Walls, stairs, jumps and a lift", yard, roam],
  ["A car that hits a ball", pitch, chase],
  ["Walking through 200 awake boxes", crowd, roam],
]) {
  for (const [place, host] of Object.entries({ Node: inNode, Chromium: inChromium }))
    rows.push([name, place, ...(await scoped((scope) => row(scope, host, scene, decide)))]);
}
console.log("## Prediction\n");
printTable(
  ["Scene", "In", "Corrections a second", "99% are under, mm", "Largest, mm", "ms a frame", "KB/s added"],
  rows,
);
