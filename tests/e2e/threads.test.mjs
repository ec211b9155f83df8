// `./dev sanitize` also runs this file under ThreadSanitizer, where a data race fails the run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { animal } from "../bench/meshes.mjs";
import { drape, herd, hills, net, pyramid, rubble, stir } from "../bench/scenes.mjs";
import { binary, root } from "./support/serve.mjs";

const scenes = {
  everything: JSON.parse(readFileSync(join(root, "tests/scenes/everything.json"), "utf8")),
  stir: stir(),
  pyramid: pyramid(40),
  rubble: rubble(500),
  net: net(24),
  hills: hills(400),
  herd: herd(animal(6), 2),
  drape: drape(24),
};

function hashOf(scene, threads, env = {}) {
  const words = ["run", "-", "--ticks", "80", "--threads", String(threads), "--stats"];
  const settings = { input: JSON.stringify(scene), env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  const { hash } = JSON.parse(execFileSync(binary, words, settings));
  assert.match(hash, /^[0-9a-f]+$/);
  return hash;
}

for (const [name, scene] of Object.entries(scenes)) {
  test(`${name} ends the same on four threads as on one with the portable kernels`, () => {
    assert.equal(hashOf(scene, 4), hashOf(scene, 1, { CAROM_SIMD: "portable" }));
  });
}
