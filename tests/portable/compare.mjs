// Every demo has the same hash at every tick, whichever compiler built the engine and whichever processor runs it,
// and also in WebAssembly.
// `./dev portable` builds the programs and runs this; CAROM_OTHER_BUILDS lists their commands, one a line.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary, serve, temporaryFolder } from "../e2e/support/serve.mjs";
import { http } from "../e2e/support/wire.mjs";

const SECONDS = process.env.CAROM_LONG === "1" ? 5 : 2;
const reference = join(dirname(binary), "scene_hashes");
const page = `node --experimental-wasi-unstable-preview1 tests/portable/run_wasm.mjs ${dirname(binary)}/prediction/scene_hashes.wasm`;
const others = (process.env.CAROM_OTHER_BUILDS ?? "").split("\n").filter(Boolean);

async function hashes([program, ...words], scene) {
  const { stdout } = await promisify(execFile)(program, [...words, String(SECONDS), scene]);
  return stdout.trim().split("\n");
}

/** A page's build has no reader of MessagePack, in which a script keeps what it will `set` or `configure`. */
const forPages = ({ script = [], ...scene }) => ({
  ...scene,
  script: script.filter(({ op }) => op !== "set" && op !== "configure"),
});

async function compare(file, scene, builds) {
  writeFileSync(file, JSON.stringify(scene));
  const commands = [[reference], ...builds.map((line) => line.split(" "))];
  const [expected, ...runs] = await Promise.all(commands.map((command) => hashes(command, file)));
  assert.ok(expected.length > SECONDS && expected[0] !== expected.at(-1), "the world did not step");
  for (const [index, run] of runs.entries()) {
    const tick = expected.findIndex((hash, at) => hash !== run[at]);
    assert.equal(tick, -1, `${builds[index]} first differs at tick ${tick}`);
  }
}

test("the demos run alike in every build", async (t) => {
  assert.notEqual(others.length, 0, "there is no build to compare with");
  const server = await serve(t, { w: {} });
  const folder = temporaryFolder(t);
  const { demos } = (await http(server, "GET", "/demos")).json;
  assert.notEqual(demos.length, 0);
  for (const demo of demos)
    await t.test(demo, async () => {
      const [file, scene] = [join(folder, `${demo}.json`), (await http(server, "GET", `/demos/${demo}`)).json];
      await compare(file, scene, others);
      await compare(file, forPages(scene), [page]);
    });
});
