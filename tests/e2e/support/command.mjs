// Runs the carom program to its end.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { binary, PATIENCE_MS } from "./serve.mjs";

/** `input` is bytes, text, or a value to send as JSON. */
export function carom(words, { input, env, cwd } = {}) {
  const raw = typeof input === "object" && !Buffer.isBuffer(input) ? JSON.stringify(input) : input;
  const options = { input: raw, cwd, env: { ...process.env, ...env }, timeout: PATIENCE_MS, maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(binary, words.map(String), options);
  return { status, stdout: String(stdout), stderr: String(stderr) };
}

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** The JSON lines of a call that must succeed. */
export function lines(words, options) {
  const { status, stdout, stderr } = carom(words, options);
  assert.equal(status, 0, stderr);
  return parseLines(stdout);
}
