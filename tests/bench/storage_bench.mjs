// What history and `--data` cost on `stir`: the step's thread, the loop's thread, and the wait for an `ok`.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve, temporaryFolder } from "../e2e/support/serve.mjs";
import { watch } from "../e2e/support/wire.mjs";
import { carom, figure, output, printTable, sceneFolder } from "./measure.mjs";
import { stir } from "./scenes.mjs";

const SECONDS = 6;
const PLAYERS = 10;
const OPERATIONS_A_SECOND = 20; // each

const cleanups = [];
const scope = { after: (cleanup) => cleanups.unshift(cleanup) };
const percent = (share) => `${figure(100 * share)}%`;

/** The first thread of a process runs the loop. */
const loopSeconds = ({ pid }) => Number(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e9;

async function push(stream, body, waits) {
  const start = performance.now();
  for (let sent = 0; sent < SECONDS * OPERATIONS_A_SECOND; sent++) {
    await sleep(start + (1000 * (sent + Math.random())) / OPERATIONS_A_SECOND - performance.now());
    const asked = performance.now();
    await stream.do("impulse", { body, impulse: [0, 1, 0] });
    waits.push(performance.now() - asked);
  }
}

async function host(flags) {
  const server = await serve(scope, { w: stir() }, ["--threads", 1, ...flags]);
  const streams = await Promise.all(Array.from({ length: PLAYERS }, () => watch(scope, server, "format=packed")));
  const [waits, start, before] = [[], performance.now(), loopSeconds(server.child)];
  await Promise.all(streams.map((stream, index) => push(stream, 100 + index, waits)));
  const busy = (1000 * (loopSeconds(server.child) - before)) / (performance.now() - start);
  await server.stop();
  return { busy, wait: waits.sort((a, b) => a - b)[waits.length >> 1] };
}

try {
  const [cost] = output(join(dirname(carom), "tests/storage_bench"), [
    join(sceneFolder, "stir.json"),
    temporaryFolder(scope),
  ]);
  const [plain, stored] = [await host([]), await host(["--data", temporaryFolder(scope)])];
  console.log("## History and storage\n");
  printTable(
    ["On `stir`", "Measured"],
    [
      ["A step", `${figure(cost.step_ms)} ms`],
      ["A snapshot, taken once a second", `${figure(cost.snapshot_ms)} ms, ${figure(cost.snapshot_bytes / 1e6)} MB`],
      ["All that history and storing add, as a share of the steps' time", percent(cost.added_ms / cost.step_ms)],
      ["The most that they added to one tick", `${figure(cost.most_added_ms)} ms`],
      ["The longest tick, of 16.7 ms", `${figure(cost.longest_ms)} ms`],
      [`The loop's busy share at ${PLAYERS * OPERATIONS_A_SECOND} operations a second`, percent(plain.busy)],
      ["The same with `--data`", percent(stored.busy)],
      ["The median wait for an `ok`", `${figure(plain.wait)} ms`],
      ["The same with `--data`", `${figure(stored.wait)} ms`],
    ],
  );
} finally {
  for (const cleanup of cleanups) await cleanup();
}
