import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { carom, lines } from "./support/command.mjs";
import { boxes, durable, fileIn, heap, pauseAtStart, refusal, spawn, spinner } from "./support/durable.mjs";
import { binary, eventually, PATIENCE_MS, serve, temporaryFolder } from "./support/serve.mjs";
import { http, watch } from "./support/wire.mjs";
import { ADMIN, world } from "./support/world.mjs";

test("a world that is killed or stopped goes on to the bit, and can be rewound to before that", async (t) => {
  const undisturbed = world(await serve(t, { w: heap }, ADMIN));
  const host = await durable(t);
  const both = (op, keys) => Promise.all([host, undisturbed].map((each) => each.do(op, keys)));
  const compare = async () => assert.deepEqual(await host.scene(), await undisturbed.scene());
  await Promise.all([host, undisturbed].map(pauseAtStart));
  for (const [life, signal] of ["SIGKILL", "SIGTERM", "SIGKILL"].entries()) {
    await both("step", { ticks: 50 });
    await both("spawn", spawn(`ball ${life}`, { data: { life }, velocity: [1, -20, 0] }));
    await host.restart(signal);
    await compare();
  }
  for (const rewind of [{ tick: 20, scrub: true }, { tick: 120, scrub: true }, { tick: 70 }])
    await both("rewind", rewind);
  await host.restart("SIGKILL");
  await both("step", { ticks: 30 });
  await compare();
});

test("a running world loses less than a second of its clock", async (t) => {
  const host = await durable(t, { rate: 20, bodies: [spinner] });
  const { tick } = await eventually(async () => ((await host.do("ping")).tick > 50 ? host.do("ping") : null));
  await host.restart("SIGKILL");
  const resumedAt = Number(
    /resumed at tick (\d+)/.exec(await eventually(() => /resumed.*\n/.exec(host.server.log)?.[0]))[1],
  );
  assert.ok(resumedAt > tick - 20, `${resumedAt} after ${tick}`);
});

test("a stored world wins over its scene file, with a word in the log, and resets to its own scene", async (t) => {
  const host = await durable(t);
  const count = (await host.scene()).bodies.length;
  await host.restart("SIGTERM");
  await eventually(() => host.server.log.includes("hosting"));
  assert.doesNotMatch(host.server.log, /differs/);
  await host.restart("SIGTERM", {});
  await eventually(() => host.server.log.includes("differs"));
  await host.do("reset");
  assert.equal((await host.scene()).bodies.length, count);
});

test("worlds that were put or deleted stay so", async (t) => {
  const host = await durable(t);
  const { call } = host;
  for (const name of ["kept", "gone", "w"]) assert.ok((await call("PUT", name, spawn(name))).status < 300);
  assert.equal((await call("DELETE", "gone")).status, 204);
  await host.restart("SIGKILL");
  assert.equal((await call("GET", "gone")).status, 404);
  for (const name of ["kept", "w"]) assert.equal((await call("GET", name)).json.bodies[0].name, name);
});

test("a demo that was deleted or replaced does not come back", async (t) => {
  const host = await durable(t, null);
  const listed = async () => (await http(host.server, "GET", "worlds")).json.worlds.map(({ name }) => name);
  const [deleted, replaced, ...others] = await listed();
  assert.equal((await host.call("DELETE", deleted)).status, 204);
  assert.equal((await host.call("PUT", replaced, spawn("mine"))).status, 200);
  await host.restart("SIGKILL");
  assert.deepEqual(await listed(), [replaced, ...others]);
  assert.equal((await host.call("GET", replaced)).json.bodies[0].name, "mine");
});

test("more stored worlds than --max-worlds all open", async (t) => {
  const host = await durable(t, {});
  for (const name of ["w", "x", "y"]) await host.call("PUT", name, {}); // each is stored once it is answered
  await host.restart("SIGKILL", {}, ["--max-worlds", 1]);
  for (const name of ["w", "x", "y"]) assert.equal((await host.call("GET", name)).status, 200);
  assert.equal((await host.call("PUT", "z", {})).json.code, "limit");
});

test("after a kill the transient bodies are gone, and no newcomer owns what others did", async (t) => {
  const host = await durable(t);
  const first = await watch(t, host.server);
  await first.do("spawn", spawn("fleeting", { transient: true }));
  await first.do("spawn", spawn("owned", { access: "owner" }));
  await host.restart("SIGKILL");
  const second = await watch(t, host.server);
  assert.equal((await second.ask("remove", { body: "fleeting" })).code, "not_found");
  assert.equal((await second.ask("remove", { body: "owned" })).code, "forbidden");
});

test("a stored world opens under lower limits, which then hold", async (t) => {
  const host = await durable(t, { bodies: [] });
  await host.do("spawn", { bodies: [boxes] });
  await host.restart("SIGKILL", {}, ["--max-bodies", 5]);
  assert.equal((await host.scene()).bodies.length, 36);
  assert.equal((await host.ask("spawn", spawn("more"))).code, "limit");
  await host.restart("SIGKILL", {}, ["--max-bodies", 37]);
  await host.do("spawn", spawn("more"));
});

test("a mesh is stored once however often it is sent, and history is pruned to its size", async (t) => {
  const vertices = Array.from({ length: 3000 }, (_, i) => [Math.cos(i), i / 3000, Math.sin(i)]);
  const meshes = { strip: { vertices, triangles: vertices.slice(2).map((_, i) => [i, i + 1, i + 2]) } };
  const host = await durable(t, heap, ["--history-size", "64K"]);
  await pauseAtStart(host);
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    for (let i = 0; i < 8; i++) {
      await host.do("spawn", { meshes });
      await host.do("rewind", await host.do("step", { ticks: 5 }).then(({ tick }) => ({ tick })));
    }
    await host.server.stop();
    sizes.push(statSync(fileIn(host.data)).size);
    await host.start();
  }
  const copiesOf = ([x]) => {
    const number = Buffer.alloc(8);
    number.writeDoubleBE(x);
    return readFileSync(fileIn(host.data), "latin1").split(number.toString("latin1")).length - 1;
  };
  assert.equal(Math.max(...vertices.slice(7, 10).map(copiesOf)), 1);
  const meshBytes = 3000 * 24;
  assert.ok(sizes[2] - sizes[0] < 3 * meshBytes, `${sizes}`);
  assert.equal((await host.scene()).meshes.strip.triangles.length, 2998);
});

test("a second server on the folder is refused, and the first goes on", async (t) => {
  const host = await durable(t);
  assert.match(refusal(host.data), /in use: another server/);
  await host.do("spawn", spawn("after"));
});

test("a damaged, foreign or newer file is refused by name and left as it is", async (t) => {
  const host = await durable(t);
  await host.do("spawn", spawn("any"));
  await host.server.stop();
  const sound = readFileSync(fileIn(host.data));
  const edited = (edit) => {
    const copy = Buffer.from(sound);
    edit(copy);
    return copy;
  };
  for (const [bytes, message] of [
    [edited((copy) => copy.writeUInt32BE(3, 60)), /version 3, which is newer/],
    [edited((copy) => copy.writeUInt32BE(7, 68)), /not a store/],
    [edited((copy) => copy.fill(0xab, 4096, 12288)), /damaged/],
    [sound.subarray(0, sound.length / 2), /damaged/],
    [Buffer.from("not a database at all, ".repeat(50)), /damaged/],
  ]) {
    writeFileSync(fileIn(host.data), bytes);
    assert.match(refusal(host.data), new RegExp(`carom\\.sqlite.*${message.source}`));
    assert.ok(readFileSync(fileIn(host.data)).equals(bytes));
  }
});

test("a folder that cannot be made or written is refused", (t) => {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, "file"), "");
  assert.match(refusal(join(folder, "file/data")), /cannot use the folder .*file\/data/);

  cpSync(binary, join(folder, "carom"));
  chmodSync(folder, 0o555);
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const { status, stderr } = spawnSync(join(folder, "carom"), ["serve", "--port", 0, "--data", folder], {
    ...nobody,
    timeout: PATIENCE_MS,
  });
  chmodSync(folder, 0o755);
  assert.equal(status, 1);
  assert.match(String(stderr), /cannot write to .*read-only/);
});

test("the history downloads as a file that replays, and a changed one names its first wrong tick", async (t) => {
  const host = await durable(t);
  await pauseAtStart(host);
  await host.do("step", { ticks: 40 });
  await host.do("impulse", { body: 10, impulse: [0, 111, 0] });
  await host.restart("SIGKILL");
  await host.do("step", { ticks: 30 });
  const [bytes, path] = [await host.history(), join(host.data, "bug.carom")];
  writeFileSync(path, bytes);
  const printed = lines(["replay", path, "--every", 35, "--threads", 3]);
  const script = [{ time: 40 / 60, op: "impulse", body: 10, impulse: [0, 111, 0] }];
  const ran = lines(["run", "-", "--ticks", 70, "--every", 35], { input: { ...heap, script } });
  const states = (all) => all.map(({ tick, bodies, events }) => ({ tick, bodies, events }));
  assert.deepEqual(states(printed), states(ran));

  bytes[bytes.lastIndexOf(Buffer.from([0x93, 0, 111, 0])) + 2] = 55;
  writeFileSync(path, bytes);
  const changed = carom(["replay", path]);
  assert.equal(changed.status, 1);
  assert.match(changed.stderr, /tick 41 is the first whose hash differs/);
  assert.match(carom(["replay", "-"], { input: bytes.subarray(0, 999) }).stderr, /damaged or cut short/);
  assert.match(carom(["replay", "-"], { input: heap }).stderr, /not a replay file/);
});
