// What earlier releases stored must open whole. Nothing here depends on how the solver moves things.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { carom, parseLines } from "./support/command.mjs";
import { eventually, root, serve, temporaryFolder } from "./support/serve.mjs";
import { http } from "./support/wire.mjs";

const fixtures = join(root, "tests/fixtures");

function read(path) {
  const bytes = readFileSync(join(fixtures, path));
  return path.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

const readJson = (path) => JSON.parse(read(path));

function unpackStore(t, name) {
  const data = temporaryFolder(t);
  for (const file of readdirSync(join(fixtures, "stores", name)).filter((each) => each.startsWith("carom.")))
    writeFileSync(join(data, file.replace(/\.gz$/, "")), read(`stores/${name}/${file}`));
  return data;
}

async function call(server, method, path, body) {
  const { status, json } = await http(server, method, `worlds/${path}`, body);
  assert.ok(status < 300, `${path}: ${JSON.stringify(json)}`);
  return json;
}

const order = (server, name, op, keys) => call(server, "POST", `${name}/commands`, { op, ...keys });

/** All that `want` has must be in `got`: whole numbers exactly, and others to four digits. */
function assertAlike(got, want, path) {
  if (typeof want === "number") {
    const tolerance = /\.(id|a|b|body|point|tick|next_id|pins\.\d+)$/.test(path) ? 0 : 1e-4 * (1 + Math.abs(want));
    return assert.ok(Math.abs(got - want) <= tolerance, `${path}: ${got}, not ${want}`);
  }
  if (typeof want !== "object" || want === null) return assert.equal(got, want, path);
  if (Array.isArray(want)) assert.equal(got?.length, want.length, path);
  for (const key of Object.keys(want)) assertAlike(got?.[key], want[key], `${path}.${key}`);
}

test("a scene of version 1 opens whole, with each soft body's points in the same places and order", async (t) => {
  const server = await serve(t, { other: {} });
  for (const [file, expected] of [
    ["written.json", "written.expected.json.gz"],
    ["saved.json.gz", "saved.json.gz"],
  ]) {
    await call(server, "PUT", "w", read(`scenes/v1/${file}`));
    await order(server, "w", "configure", { paused: true });
    await order(server, "w", "reset");
    assertAlike(await call(server, "GET", "w"), { ...readJson(`scenes/v1/${expected}`), tick: 0 }, file);
  }
});

test("a store of version 1 opens whole, steps on, and opens again once it is migrated", async (t) => {
  const data = unpackStore(t, "v1");
  const want = readJson("stores/v1/expected.json");
  const first = await serve(t, { other: {} }, ["--data", data]);
  assertAlike(await call(first, "GET", "w"), want, "w");
  assert.equal((await order(first, "w", "step", { ticks: 5 })).tick, want.tick + 5);
  const stepped = await call(first, "GET", "w");
  assert.equal(await first.stop(), 0);
  assert.equal(readFileSync(join(data, "carom.sqlite")).readUInt32BE(60), 2, "the format's version");

  const second = await serve(t, { other: {} }, ["--data", data]);
  assert.deepEqual(await call(second, "GET", "w"), stepped);
  assert.equal((await order(second, "w", "reset")).tick, 0);
});

/** Drops what the steps after the last checkpoint decide: where bodies are, and how a body splits. */
function withoutMotion({ bodies, joints, ...scene }) {
  return {
    ...scene,
    bodies: bodies.map(({ id, name, data, color, access, owner, spawned, shape }) =>
      name ? { id, name, data, color, access, owner, spawned, shape } : { id, data },
    ),
    joints: joints.map(({ id, name, type, a, b }) => ({ id, name, type, a, b })),
  };
}

test("a store of version 1 that a kill left with its log has every acknowledged operation", async (t) => {
  const data = unpackStore(t, "v1-killed");
  const { pieces, ...unmoved } = readJson("stores/v1-killed/expected.json.gz");
  for (const life of ["first", "second"]) {
    const server = await serve(t, { other: {} }, ["--data", data]);
    for (const [name, want] of Object.entries({ ...unmoved, pieces: withoutMotion(pieces) })) {
      // A saved scene caps its tick at what a scene may start with, so the clock is read by `ping`.
      const { tick } = await order(server, name, "ping");
      assertAlike({ ...(await call(server, "GET", name)), tick }, want, `${life} start: ${name}`);
    }
    await server.stop("SIGKILL");
    assert.doesNotMatch(server.log, /left out|cannot be opened|another file/);
  }
  const server = await serve(t, { other: {} }, ["--data", data]);
  for (const [name, { tick }] of Object.entries({ ...unmoved, pieces }))
    assert.equal((await order(server, name, "step", { ticks: 2 })).tick, tick + 2);
});

test("a past that this build cannot repeat is kept as a history file, and the log says so", async (t) => {
  const server = await serve(t, { other: {} }, ["--data", unpackStore(t, "v1-killed")]);
  const [, path] = await eventually(() => /world pieces: its earlier history is kept in (\S+)\n/.exec(server.log));
  assert.match(server.log, /world pieces: it cannot be rewound as far as before this start/);
  const ticks = parseLines(carom(["replay", path, "--every", 1000]).stdout).map(({ tick }) => tick);
  assert.deepEqual(ticks, [0, 40]);
});

test("a history file of version 1 opens, and names other physics as the cause of any difference", () => {
  const [first, last] = readJson("histories/v1/expected.json");
  const bytes = read("histories/v1/pieces.carom");
  const { status, stdout, stderr } = carom(["replay", "-", "--every", 1000], { input: bytes });
  const states = parseLines(stdout);
  assertAlike(states[0], first, "the first state");
  assert.equal(states[1].tick, last.tick);
  if (status === 0) assertAlike(states[1], last, "the last state");
  else assert.match(stderr, /other physics/);

  // With another speed at the start, no physics can repeat the recording.
  const speed = Buffer.alloc(8);
  speed.writeDoubleBE(-10);
  bytes.writeDoubleBE(-9, bytes.indexOf(speed, bytes.indexOf("checkpoint")));
  const changed = carom(["replay", "-"], { input: bytes });
  assert.equal(changed.status, 1);
  assert.match(changed.stderr, /tick 1 is the first whose hash differs.*other physics: another build of Carom 0\.1\.0/);
});

test("a log of version 1 is not applied to a copy that SQLite's .backup made", async (t) => {
  const data = unpackStore(t, "v1-killed");
  const backup = read("stores/v1/carom.sqlite");
  backup.writeUInt32BE(1, 40); // the schema cookie, which is what .backup changes
  writeFileSync(join(data, "carom.sqlite"), backup);
  const server = await serve(t, { other: {} }, ["--data", data]);
  assertAlike(await call(server, "GET", "w"), readJson("stores/v1/expected.json"), "w");
  const [, kept] = await eventually(() => /belongs to another file.*kept in (\S+)\n/.exec(server.log));
  assert.ok(readFileSync(join(kept, "carom.sqlite-wal")).equals(read("stores/v1-killed/carom.sqlite-wal.gz")));
});
