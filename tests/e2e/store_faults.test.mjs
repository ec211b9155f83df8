// An `error` means that nothing changed, and an `ok` that the change is stored, whatever happens to the disk.
import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { carom } from "./support/command.mjs";
import { durable, fileIn, pauseAtStart, spawn } from "./support/durable.mjs";
import { eventually } from "./support/serve.mjs";
import { watch } from "./support/wire.mjs";

const weightless = { gravity: [0, 0, 0] };
const recovered = (host) => eventually(async () => (await host.ask("configure", {})).type === "ok");

test("each kind of change that meets a full disk is refused, and leaves no trace now or after a restart", async (t) => {
  const host = await durable(t);
  await pauseAtStart(host);
  await host.do("spawn", spawn("before"));
  await host.do("step", { ticks: 10 });
  const before = await host.scene();
  const post = (op, keys) => ["POST", "w/commands", { op, ...keys }];
  const changes = [
    post("spawn", spawn("doubtful")),
    post("batch", { ops: [{ op: "remove", body: "before" }, { op: "reset" }] }),
    post("configure", { paused: false }),
    post("step", { ticks: 50 }),
    post("rewind", { tick: 3 }),
    ["PUT", "w", {}],
    ["PUT", "other", {}],
    ["DELETE", "w"],
  ];
  for (const [index, change] of changes.entries()) {
    host.limitFiles(1);
    const { status, json } = await host.call(...change);
    assert.equal(status, 507, JSON.stringify(change));
    assert.match(json.message, /disk full/);
    assert.deepEqual(await host.scene(), before);

    // The disk recovers before the stop, after it, or never.
    if (index % 3 === 0) {
      host.limitFiles("unlimited");
      await recovered(host);
    }
    await host.restart(index % 2 ? "SIGTERM" : "SIGKILL");
    assert.deepEqual(await host.scene(), before);
    assert.equal((await host.call("GET", "other")).status, 404);
  }
  assert.equal((await host.do("rewind", { tick: 5 })).tick, 5);
});

test("a running world goes on through a full disk, its viewers see the undoing, and it recovers", async (t) => {
  const host = await durable(t);
  const player = await watch(t, host.server);
  await player.do("spawn", spawn("mine", { transient: true }));
  await player.next("hello");
  host.limitFiles(1);
  const replies = await Promise.all(["a", "b", "c"].map((name) => player.ask("spawn", spawn(name))));
  assert.deepEqual(
    replies.map(({ code }) => code),
    ["storage", "storage", "storage"],
  );
  assert.deepEqual(await host.names(), ["mine"]);
  const { tick } = await host.do("ping");
  await player.next("frame", (frame) => frame.tick > tick + 5);
  const sinceHello = player.messages.slice(player.messages.findLastIndex(({ type }) => type === "hello"));
  const shown = sinceHello.flatMap(({ type, bodies }) => (type === "hello" || type === "added" ? bodies : []));
  assert.deepEqual(shown.map(({ name }) => name).filter(Boolean), ["mine"]);

  host.limitFiles("unlimited");
  await recovered(host);
  await host.do("spawn", spawn("after"));
  await host.restart("SIGKILL");
  assert.deepEqual(await host.names(), ["after"]);
  assert.equal(carom(["replay", "-"], { input: await host.history() }).status, 0);
});

test("a batch that cannot be stored leaves its sender's subscription as it was", async (t) => {
  const host = await durable(t);
  const player = await watch(t, host.server);
  await player.do("subscribe", { events: ["stats"] });
  host.limitFiles(1);
  const ops = [
    { op: "spawn", ...spawn("doubtful") },
    { op: "subscribe", events: [] },
  ];
  const { code } = await player.ask("batch", { ops });
  assert.equal(code, "storage");
  await player.next("error");
  await player.next("stats");
});

test("a `step` that fills the disk half way answers with the tick that is stored", async (t) => {
  const host = await durable(t, { bodies: [{ ...spawn("top").bodies[0], motion: "kinematic", velocity: [0, 1, 0] }] });
  await pauseAtStart(host);
  host.limitFiles(readFileSync(`${fileIn(host.data)}-wal`).length + 60_000);
  const reply = await host.do("step", { ticks: 100_000 });
  assert.ok(reply.tick > 0);
  assert.equal((await host.scene()).tick, reply.tick);
  await host.restart("SIGKILL");
  assert.equal((await host.scene()).tick, reply.tick);
});

const away = (path) => [() => renameSync(path, `${path}.away`), () => renameSync(`${path}.away`, path)];

for (const [accident, harm] of Object.entries({
  "folder is renamed": (data) => away(data),
  "file is renamed": (data) => away(fileIn(data)),
  "log is renamed": (data) => away(`${fileIn(data)}-wal`),
}))
  test(`while the ${accident} changes are refused, and they go on once it is back`, async (t) => {
    const host = await durable(t, weightless);
    const [take, putBack] = harm(host.data);
    await host.do("spawn", spawn("before"));
    take();
    assert.match((await host.ask("spawn", spawn("refused"))).message, /carom\.sqlite.* was removed or renamed/);
    assert.deepEqual(await host.names(), ["before"]);
    putBack();
    await recovered(host);
    await host.do("spawn", spawn("after"));
    await host.restart("SIGKILL");
    assert.deepEqual(await host.names(), ["before", "after"]);
  });

for (const [accident, harm, left] of [
  ["folder is removed", (data) => rmSync(data, { recursive: true }), []],
  ["file is removed", (data) => rmSync(fileIn(data)), []],
  ["log is removed", (data) => rmSync(`${fileIn(data)}-wal`), ["early", "late"]],
  ["file is replaced", (data, backup) => renameSync(backup, fileIn(data)), ["early"]],
  ["file is overwritten", (data, backup) => writeFileSync(fileIn(data), readFileSync(backup)), ["early"]],
  [
    "folder is replaced",
    (data, backup) => {
      rmSync(data, { recursive: true });
      cpSync(backup, fileIn(data));
    },
    ["early"],
  ],
])
  test(`once the ${accident} nothing is acknowledged, and the stop harms nothing that is there`, async (t) => {
    const host = await durable(t, weightless);
    const backup = `${host.data}.backup`;
    await host.do("spawn", spawn("early"));
    assert.equal(carom(["backup", host.data, backup]).status, 0);
    await host.do("spawn", spawn("late"));
    harm(host.data, backup);
    assert.equal((await host.ask("spawn", spawn("refused"))).code, "storage");
    assert.deepEqual(await host.names(), ["early", "late"]);
    assert.equal(await host.server.stop(), 1);
    assert.deepEqual(await (await host.start()).names(), left);
  });

test("a world that cannot be opened leaves the others running, and only a DELETE drops it", async (t) => {
  const host = await durable(t, weightless);
  await host.do("spawn", spawn("a name to find"));
  await host.call("PUT", "sound", weightless);
  await host.server.stop();
  const replaceInFile = (from, to) =>
    writeFileSync(fileIn(host.data), readFileSync(fileIn(host.data), "latin1").replaceAll(from, to), "latin1");
  replaceInFile("a name", "A name");

  await host.start();
  await eventually(() => /"w" in .*carom\.sqlite cannot be opened.*checksum/.test(host.server.log));
  for (const call of [
    ["GET", "w"],
    ["PUT", "w", {}],
    ["POST", "w/commands", { op: "ping" }],
  ]) {
    const { status, json } = await host.call(...call);
    assert.equal(status, 507);
    assert.match(json.message, /cannot be opened.*checksum/);
  }
  await assert.rejects(watch(t, host.server), { status: 507 });
  assert.equal((await host.call("POST", "sound/commands", { op: "spawn", ...spawn("new") })).status, 200);
  await host.server.stop();
  replaceInFile("A name", "a name");
  assert.deepEqual(await (await host.start()).names(), ["a name to find"]);

  await host.server.stop();
  replaceInFile("a name", "A name");
  await host.start();
  assert.equal((await host.call("DELETE", "w")).status, 204);
  assert.equal((await host.call("PUT", "w", spawn("fresh"))).status, 201);
  await host.restart("SIGKILL");
  assert.deepEqual(await host.names(), ["fresh"]);
});
