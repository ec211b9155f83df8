// What every way of installing Carom must give.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { eventually, root, serve, temporaryFolder } from "../e2e/support/serve.mjs";

/** Returns what the program prints, and fails the test with all that it said if it fails. */
export function run(program, words = [], env = {}) {
  const settings = { env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 2 ** 26 };
  const { status, stdout, stderr, error } = spawnSync(program, words, settings);
  assert.equal(status, 0, `${program} ${words.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** Returns the build folder. */
export function cmakeBuild(t, source, options, env = {}) {
  const folder = temporaryFolder(t);
  run("cmake", ["-S", source, "-B", folder, "-G", "Ninja", ...options], env);
  run("cmake", ["--build", folder, "--parallel", String(availableParallelism())], env);
  return folder;
}

/** The program serves the viewer and the demos, and a ball spawned into a world of its lands. */
export async function assertMainJob(t, program) {
  const { url, token } = await serve(t, {}, [], program);
  const ask = async (path, method, body) => {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    assert.ok(response.ok, `${path} gave ${response.status}`);
    return response.text();
  };
  assert.match(await ask(""), /<script/);
  assert.match(await ask("carom.js"), /export/);
  assert.match(await ask("worlds"), /"playground"/);

  await ask("worlds/mine", "PUT", { bodies: [{ motion: "static", shape: { type: "plane" } }] });
  const ball = { shape: { type: "sphere", radius: 0.5 }, position: [0, 2, 0] };
  await ask("worlds/mine/commands", "POST", { op: "spawn", bodies: [ball] });
  await eventually(async () => Math.abs(JSON.parse(await ask("worlds/mine")).bodies[1].position[1] - 0.5) < 0.01);
}

export const example = join(root, "examples/c");

export function assertExampleBounces(program) {
  assert.match(run(program), /^(hits the floor with \d+ N s\n){2,}rests at a height of 0\.50 m\n$/);
}
