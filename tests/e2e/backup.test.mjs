import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { carom } from "./support/command.mjs";
import { durable, fileIn, spawn } from "./support/durable.mjs";
import { eventually, temporaryFolder } from "./support/serve.mjs";

const weightless = { gravity: [0, 0, 0] };
const logIn = (data) => `${fileIn(data)}-wal`;

function succeed(...words) {
  const { status, stdout, stderr } = carom(words);
  assert.equal(status, 0, stderr);
  return stdout;
}

function failure(...words) {
  const { status, stderr } = carom(words);
  assert.equal(status, 1);
  return stderr;
}

/** A store with "early" in a backup and "late" only in the log that a kill has left. */
async function crashAfterBackup(t, backUp = (host, file) => succeed("backup", host.data, file)) {
  const host = await durable(t, weightless);
  const backup = join(temporaryFolder(t), "a b?#%41.sqlite");
  await host.do("spawn", spawn("early"));
  await backUp(host, backup);
  await host.do("spawn", spawn("late"));
  await host.server.stop("SIGKILL");
  return { host, backup };
}

test("a backup of a running server restores, and the store that it replaces is kept whole", async (t) => {
  const { host, backup } = await crashAfterBackup(t);
  const before = readFileSync(backup);
  const [, kept] = /kept in (\S+)/.exec(succeed("restore", backup, host.data));
  assert.deepEqual(await (await host.start()).names(), ["early"]);
  assert.deepEqual(readdirSync(join(backup, "..")).length, 1);
  assert.ok(readFileSync(backup).equals(before));

  await host.server.stop();
  succeed("restore", fileIn(kept), host.data);
  assert.deepEqual(await (await host.start()).names(), ["early", "late"]);
});

test("a backup of a crashed store has what only its log held, and restores into a new folder", async (t) => {
  const { host, backup } = await crashAfterBackup(t, () => {});
  succeed("backup", host.data, backup);
  rmSync(host.data, { recursive: true });
  assert.equal(succeed("restore", backup, host.data), "");
  assert.deepEqual(await (await host.start()).names(), ["early", "late"]);
});

test("a backup overwrites nothing, and a restore needs a sound file and a stopped server", async (t) => {
  const { host, backup } = await crashAfterBackup(t);
  assert.match(failure("backup", host.data, backup), /exists already/);
  assert.match(failure("backup", join(host.data, "none"), `${backup}2`), /no store at/);
  assert.ok(!existsSync(`${backup}2`));
  const sound = readFileSync(backup);
  for (const bytes of [
    sound.subarray(0, sound.length / 2),
    Buffer.from(sound.toString("latin1").replaceAll("early", "Early"), "latin1"),
    Buffer.from("no database"),
  ]) {
    writeFileSync(`${backup}3`, bytes);
    assert.match(failure("restore", `${backup}3`, host.data), /damaged/);
  }
  await host.start();
  assert.match(failure("restore", backup, host.data), /in use/);
  assert.deepEqual(await host.names(), ["early", "late"]);
});

for (const [kind, backUp] of Object.entries({
  "a backup": undefined,
  "a plain copy of the stopped store": async (host, file) => {
    await host.server.stop();
    cpSync(fileIn(host.data), file);
    await host.start();
  },
  "another server's store": async (_, file) => {
    const cleanups = [];
    const other = await durable({ after: (cleanup) => cleanups.push(cleanup) }, weightless);
    await other.do("spawn", spawn("early"));
    await other.server.stop();
    cpSync(fileIn(other.data), file);
    for (const cleanup of cleanups) await cleanup();
  },
}))
  test(`${kind}, copied over the file after a crash, opens as it is, and the old log is kept`, async (t) => {
    const { host, backup } = await crashAfterBackup(t, backUp);
    const log = readFileSync(logIn(host.data));
    writeFileSync(fileIn(host.data), readFileSync(backup));
    assert.deepEqual(await (await host.start()).names(), ["early"]);
    const [, kept] = await eventually(() => /belongs to another file.*kept in (\S+)\n/.exec(host.server.log));
    assert.ok(readFileSync(logIn(kept)).equals(log));
  });

test("a log whose file is gone is kept, and one that moves with its file is used", async (t) => {
  const { host } = await crashAfterBackup(t);
  const copy = temporaryFolder(t);
  cpSync(host.data, copy, { recursive: true });
  rmSync(fileIn(host.data));
  assert.deepEqual(await (await host.start()).names(), []);
  const [, kept] = await eventually(() => /kept in (\S+)\n/.exec(host.server.log));
  assert.ok(readFileSync(logIn(kept)).equals(readFileSync(logIn(copy))));

  await host.server.stop();
  cpSync(copy, host.data, { recursive: true });
  assert.deepEqual(await (await host.start()).names(), ["early", "late"]);
});
