// The well-behaved viewer. It has a thread of its own, so that the crowd's work does not hold up its reading. It
// answers each message from the test with its tallies.
import { parentPort, workerData } from "node:worker_threads";
import { decode } from "@msgpack/msgpack";
import WebSocket from "ws";
import { load } from "../../web-client/load.mjs";

const { PackedDecoder } = await load("src/packed/decoder.ts");
const { url, address, autoPong } = workerData;

// A server rightly skips frames for a viewer that stops reading. When a busy machine keeps this thread from running for
// STALL_MS, a gap within the next EXCUSE_MS is therefore counted apart.
const BEAT_MS = 50;
const STALL_MS = 200;
const EXCUSE_MS = 3000;

const tally = { hellos: 0, frames: 0, lost: 0, lostWhileStarved: 0, bytes: 0, replies: 0, tick: 0, faults: [] };
let steppedAt = performance.now();
const decoder = new PackedDecoder();
let [beatAt, stalledAt, askedAt, slowestReply] = [performance.now(), -Infinity, 0, 0];

function beat() {
  const now = performance.now();
  if (now > beatAt + BEAT_MS + STALL_MS) stalledAt = now;
  beatAt = now;
}

function receive(message) {
  if (message.type === "hello") tally.hellos++;
  if (message.type === "error") tally.faults.push(`refused: ${message.message}`);
  if (message.type === "ok") {
    tally.replies++;
    slowestReply = Math.max(slowestReply, performance.now() - askedAt);
    askedAt = 0;
  }
  if (message.type !== "frame") return;
  decoder.decode(message.data, message.key);
  const missed = tally.frames++ ? Math.max(0, message.tick - tally.tick - 1) : 0;
  tally[performance.now() < stalledAt + EXCUSE_MS ? "lostWhileStarved" : "lost"] += missed;
  if (message.tick > tally.tick) steppedAt = performance.now();
  tally.tick = message.tick;
}

const socket = new WebSocket(url, { autoPong, headers: { "X-Forwarded-For": address } });
socket.on("close", (code) => tally.faults.push(`closed with ${code}`));
socket.on("error", (error) => tally.faults.push(String(error)));
socket.on("message", (bytes) => {
  beat();
  tally.bytes += bytes.length;
  try {
    receive(decode(bytes));
  } catch (error) {
    tally.faults.push(`cannot decode: ${error}`);
  }
});

setInterval(() => {
  beat();
  if (askedAt || socket.readyState !== WebSocket.OPEN) return;
  askedAt = performance.now();
  socket.send(JSON.stringify({ op: "raycast", origin: [0, 9, 0], direction: [0, -1, 0] }));
}, BEAT_MS);

parentPort.on("message", () => {
  parentPort.postMessage({
    ...tally,
    faults: tally.faults.slice(0, 10),
    slowestReply,
    sinceStep: performance.now() - steppedAt,
  });
  slowestReply = 0;
});
