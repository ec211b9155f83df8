// Puts a server under a load of viewers, from the generator in fanout/.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { carom, figure } from "./measure.mjs";

const SECONDS = 5;

/** Runs `work` with something that stands in for a test, and then stops all that it started. */
export async function scoped(work) {
  const cleanups = [];
  try {
    return await work({ after: (cleanup) => cleanups.push(cleanup) });
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
}

export function helper(scope, ...words) {
  const child = spawn(join(dirname(carom), "tests/fanout_bench"), words.map(String), { stdio: ["ignore", "pipe", 2] });
  scope.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return { child, next: async () => JSON.parse((await lines.next()).value) };
}

export function usage({ child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  const kilobytes = readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1];
  return { seconds: (Number(fields[11]) + Number(fields[12])) / 100, megabytes: kilobytes / 1000 };
}

/** `views` is a radius, and the first id and the number of the bodies to follow. */
export async function measure(scope, server, worlds, viewers, views = []) {
  const generator = viewers ? helper(scope, "watch", server.port, worlds, viewers, SECONDS, ...views) : undefined;
  const joining = await generator?.next();
  const before = usage(server);
  const figures = await (generator?.next() ?? sleep(1000 * SECONDS));
  const { seconds, megabytes } = usage(server);
  return { ...joining, ...figures, cores: (seconds - before.seconds) / SECONDS, megabytes };
}

export const percent = (share) => `${figure(100 * share)}%`;
