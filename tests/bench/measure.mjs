// What a benchmark is given by `./dev bench`, and how it runs programs and prints results.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";

export const carom = process.env.CAROM_BINARY;
export const sceneFolder = process.env.CAROM_SCENES;
export const options = JSON.parse(process.env.BENCH_OPTIONS);

/** A program of tests/bench/peers. */
export const builtPeer = (name) => join(dirname(carom), "tests/bench/peers", name);

const UNSUPPORTED = 3;

/** The JSON lines that a program prints, or null if it says that it cannot do such work. */
export function output(program, words, { input, env } = {}) {
  const settings = { input, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 2 ** 29 };
  const { status, signal, stdout, stderr, error } = spawnSync(program, words.map(String), settings);
  if (status === UNSUPPORTED) return null;
  if (status !== 0) throw new Error(`${program} ${words.join(" ")}: ${error?.message ?? signal ?? stderr}`);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Three significant digits. */
export const figure = (value) =>
  value.toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

export function printTable(header, rows) {
  const rule = header.map((_, column) => (column ? "--:" : "---"));
  console.log(`${[header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}
