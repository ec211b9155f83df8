// A seeded, misbehaving crowd against the public demo of docs/deployment.md, while one well-behaved viewer watches.
// By default each behaviour is tried once. CAROM_LONG=1 goes on for an hour, or for CAROM_SOAK_SECONDS.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { seeded } from "../bench/random.mjs";
import { BEHAVIOURS, Visit } from "./crowd/behaviours.mjs";
import { eventually, PATIENCE_MS, root, serve, temporaryFolder } from "./support/serve.mjs";
import { http, metric, watch } from "./support/wire.mjs";

const SECONDS = Number(process.env.CAROM_SOAK_SECONDS ?? (process.env.CAROM_LONG === "1" ? 3600 : 0));
const SEED = Number(process.env.CAROM_SOAK_SEED ?? 1);
const VISITORS = 8;
const REST_MS = SECONDS ? 1500 : 0; // the mean between a visitor's visits
const STAY_MS = SECONDS ? 40_000 : 1000; // a long run stays past --stall-timeout
const REPORT_MS = Math.min(Math.max(SECONDS * 50, 2000), 30_000);

// The viewer watches the first. Something in it moves at every tick, and no player can stop that.
const WORLDS = ["playground", "playground", "playground", "rings", "cradle"];

// Three worlds' pasts and their budgets, and what all clients may have buffered. A sanitizer needs several times that.
const MAX_MEGABYTES = process.env.ASAN_OPTIONS ? 4000 : 1000;

/** The flags that the variables of the manual's carom.env stand for. */
function publicDemoFlags() {
  const manual = readFileSync(join(root, "docs/deployment.md"), "utf8");
  const [, file] = /cat > carom\.env <<END\n(.*?)\nEND/s.exec(manual);
  return [...file.matchAll(/^CAROM_(\w+)=(.*)$/gm)].flatMap(([, name, value]) => {
    const flag = `--${name.toLowerCase().replaceAll("_", "-")}`;
    return name === "TRUST_PROXY" ? [flag] : [flag, name === "ADMIN_TOKEN" ? "secret" : value];
  });
}

function seededDice(seed) {
  const random = seeded(seed);
  const whole = (low, high) => low + Math.floor(random() * (high - low + 1));
  return {
    whole,
    between: (low, high) => low + random() * (high - low),
    pick: (items) => items[whole(0, items.length - 1)],
  };
}

/** Visitors share out the behaviours in a short run, and pick them at random in a long one. */
async function misbehave(index, settings, deadline) {
  const dice = seededDice(1000 * SEED + index);
  const names = Object.keys(BEHAVIOURS);
  const own = names.filter((_, i) => i % VISITORS === index);
  for (let count = 0; count < own.length || (count < 10 * SECONDS && Date.now() < deadline); count++) {
    if (settings.failed.aborted) return;
    // Most visits come from a visitor's own address, and the others each from a new one.
    const address = dice.whole(0, 3) ? `192.0.2.${index}` : `2001:db8:${index}:${(count % 65536).toString(16)}::1`;
    const visit = new Visit({ ...settings, address, dice: seededDice(dice.whole(1, 1e6)), world: dice.pick(WORLDS) });
    await BEHAVIOURS[own[count] ?? dice.pick(names)](visit);
    visit.end();
    await sleep(dice.between(0, 2 * REST_MS));
  }
}

function startWitness(t, server) {
  const url = `${server.url.replace("http", "ws")}worlds/${WORLDS[0]}/stream?format=packed`;
  // The time that a pong takes depends on the machine, so in a short run only its socket can hold the viewer back.
  const workerData = { url, address: "203.0.113.1", autoPong: SECONDS > 0 };
  const worker = new Worker(new URL("crowd/witness.mjs", import.meta.url), { workerData });
  t.after(() => worker.terminate());
  return async () => {
    worker.postMessage("report");
    return (await once(worker, "message"))[0];
  };
}

function assertUnspoiled(tally, megabytes) {
  assert.deepEqual(tally.faults, []);
  assert.equal(tally.lost, 0, "frames that the viewer lost");
  assert.ok(tally.sinceStep < PATIENCE_MS, "the world has stopped");
  assert.equal(tally.hellos, 1, "hellos that the viewer got");
  assert.ok(megabytes < MAX_MEGABYTES, `the server has taken ${megabytes} MB`);
}

/** The most that the server has had resident, so that no peak between two reports is missed. */
function peakMegabytes(server) {
  assert.equal(
    server.child.exitCode ?? server.child.signalCode,
    null,
    `the server has ended: ${server.log.slice(-2000)}`,
  );
  return Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"))[1] / 1000);
}

async function report(server, askWitness, ended) {
  const start = performance.now();
  const stepSeconds = () => metric(server, `step_cpu_seconds_total{world="${WORLDS[0]}"}`);
  let [before, beforeAt, steppedBefore] = [await askWitness(), start, await stepSeconds()];
  while (await Promise.race([sleep(REPORT_MS, true, { ref: false }), ended.then(() => false)])) {
    const [tally, now, peak] = [await askWitness(), performance.now(), peakMegabytes(server)];
    const resident = Math.round((await metric(server, "resident_memory_bytes", "process")) / 1e6);
    const stepped = await stepSeconds();
    const stepMs = (1000 * (stepped - steppedBefore)) / (tally.tick - before.tick);
    const each = (key, unit = 1) => (((tally[key] - before[key]) * 1000) / (now - beforeAt) / unit).toFixed(0);
    console.log(
      `${((now - start) / 1000).toFixed(0)} s: ${resident} MB (peak ${peak}), ${each("tick")} ticks/s, ` +
        `${stepMs.toFixed(1)} ms of processor time a step, ` +
        `${tally.frames} frames, ${tally.lost} lost, ${tally.lostWhileStarved} lost while this test was starved, ` +
        `${each("bytes", 1000)} kB/s, slowest reply ${tally.slowestReply.toFixed(0)} ms, ` +
        `${await metric(server, "sockets")} sockets, ${(await metric(server, "cpu_seconds_total", "process")).toFixed(1)} s of processor time, ` +
        `${server.log.match(/: removed \d+ of/g)?.length ?? 0} times shed`,
    );
    assertUnspoiled(tally, peak);
    [before, beforeAt, steppedBefore] = [tally, now, stepped];
  }
}

test("a misbehaving crowd costs a well-behaved viewer no frame, and the server bounded memory", async (t) => {
  const patience = SECONDS ? [] : ["--stall-timeout", "3600"]; // for a viewer that sends no pongs
  const flags = [...publicDemoFlags(), "--data", temporaryFolder(t), ...patience];
  const server = await serve(t, {}, flags);
  server.child.on("close", (status, signal) => {
    if (status !== 0)
      console.log(`The server ended with ${status ?? signal}. Its log ends:\n${server.log.slice(-3000)}`);
  });
  const askWitness = startWitness(t, server);
  await eventually(async () => (await askWitness()).frames > 0);
  const newcomer = (world) =>
    watch(t, server, "format=packed", { world, headers: { "X-Forwarded-For": "203.0.113.2" } });
  const first = await newcomer(WORLDS[0]);
  const limit = (await first.next("hello")).limits.message_size;
  first.socket.close();

  const statuses = new Map();
  const longestWaits = new Map();
  const note = (name, status, milliseconds) => {
    statuses.set(name, new Set(statuses.get(name)).add(status || "none"));
    longestWaits.set(name, Math.max(longestWaits.get(name) ?? 0, milliseconds));
  };
  const failure = new AbortController();
  t.after(() => failure.abort());
  // Spawns that pile up can make single steps take seconds, so only a long run leaves them behind.
  const settings = { port: server.port, limit, stay: STAY_MS, transient: !SECONDS, note, failed: failure.signal };
  const deadline = Date.now() + 1000 * SECONDS;
  const crowd = Promise.all(Array.from({ length: VISITORS }, (_, index) => misbehave(index, settings, deadline)));
  await Promise.all([crowd, report(server, askWitness, crowd)]);
  for (const [name, seen] of statuses)
    console.log(`${name}: ${[...seen].sort().join(" ")}, within ${(longestWaits.get(name) / 1000).toFixed(1)} s`);

  // Every abuse got an answer. Some got through, and some were refused.
  const all = new Set([...statuses.values()].flatMap((seen) => [...seen]));
  assert.deepEqual([all.has("none"), all.has("200"), all.has("422")], [false, true, true]);

  for (const world of new Set(WORLDS)) {
    const viewer = await newcomer(world);
    viewer.closed.then((code) => console.log(`The newcomer to ${world} was closed with ${code}.`));
    const { tick } = await viewer.do("spawn", {
      bodies: [{ shape: { type: "sphere", radius: 0.1 }, position: [0, 9, 0] }],
    });
    await viewer.next("frame", (frame) => frame.tick > tick);
    viewer.socket.close();
  }
  const last = await askWitness();
  await eventually(async () => (await askWitness()).replies > last.replies + 1);
  await eventually(async () => (await metric(server, "sockets")) === 2);
  assertUnspoiled(await askWitness(), peakMegabytes(server));

  // Whatever the crowd left behind opens again.
  assert.equal(await server.stop(), 0, server.log);
  const again = await serve(t, {}, flags);
  for (const world of new Set(WORLDS)) assert.equal((await http(again, "GET", `/worlds/${world}`)).status, 200);
});
