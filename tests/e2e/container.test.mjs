// The program as a container runs it: as process 1, under a CPU quota, and among the variables that Kubernetes adds.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { carom } from "./support/command.mjs";
import { binary, eventually, root, temporaryFolder } from "./support/serve.mjs";
import { lively } from "./support/wire.mjs";

test("the variables of a Kubernetes service named carom do not set the port", async (t) => {
  const env = {
    CAROM_PORT: "tcp://192.0.2.1:80",
    CAROM_PORT_80_TCP: "tcp://192.0.2.1:80",
    CAROM_PORT_80_TCP_ADDR: "192.0.2.1",
    CAROM_PORT_80_TCP_PORT: "80",
    CAROM_PORT_80_TCP_PROTO: "tcp",
    CAROM_SERVICE_HOST: "192.0.2.1",
    CAROM_SERVICE_PORT: "80",
  };
  // With the default port taken, the start fails and names the port that it tried.
  const host = "127.0.80.80";
  const holder = createServer().listen(8080, host);
  t.after(() => holder.close());
  await once(holder, "listening").catch((error) => assert.equal(error.code, "EADDRINUSE"));
  assert.match(carom(["serve", "--host", host], { env }).stderr, /port 8080 of .* is already in use/);
});

test("the compose files pass on every setting of a server but those of its address and its files", () => {
  const fixed = /^(host|port|data|watch|cert|key|nats.*)$/;
  const flags = [...carom(["serve", "--help"]).stdout.matchAll(/^ {2}--([a-z-]+)/gm)].map(([, flag]) => flag);
  assert.ok(flags.includes("max-spawned"));
  for (const file of ["docker/compose.yaml", "docker/cluster/compose.yaml"]) {
    const passed = [...readFileSync(join(root, file), "utf8").matchAll(/- CAROM_(\w+)/g)].map(([, name]) => name);
    const isPassed = (flag) => passed.includes(flag.toUpperCase().replaceAll("-", "_"));
    assert.deepEqual(
      flags.filter((flag) => !fixed.test(flag) && !isPassed(flag)),
      [],
      file,
    );
  }
});

const AS_INIT = ["--user", "--pid", "--kill-child"];
const skip =
  spawnSync("unshare", [...AS_INIT, "--map-root-user", "--mount", "true"]).status !== 0 &&
  "this system allows no PID namespace";

/** Signals the program once it is ready, as process 1 of a namespace of its own. Resolves to its exit status. */
async function signalAsInit(t, words, signal) {
  const parent = spawn("unshare", [...AS_INIT, binary, ...words], { stdio: ["pipe", "ignore", "ignore"] });
  t.after(() => parent.kill("SIGKILL"));
  const exited = once(parent, "exit");
  const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const pid = await eventually(() => Number.parseInt(read(parent.pid, `task/${parent.pid}/children`), 10));
  assert.match(read(pid, "status"), /^NSpid:.*\t1$/m);
  const SIGTERM_BIT = 1n << 14n;
  await eventually(() => BigInt(`0x${/SigCgt:\t(\w+)/.exec(read(pid, "status"))[1]}`) & SIGTERM_BIT);
  process.kill(pid, signal);
  return (await exited)[0];
}

test("as process 1, a command ends on SIGTERM and SIGINT", { skip }, async (t) => {
  const scene = join(temporaryFolder(t), "w.json");
  writeFileSync(scene, JSON.stringify(lively()));
  assert.equal(await signalAsInit(t, ["run", scene, "--ticks", "1000000000"], "SIGTERM"), 143);
  assert.equal(await signalAsInit(t, ["check", "-"], "SIGINT"), 130);
});

test("the default thread count follows a CPU quota", { skip }, () => {
  // In a mount namespace of its own, the program sees a cgroup v2 tree with a quota of half a processor.
  const script = `mount -t tmpfs none /sys/fs/cgroup && echo "50000 100000" > /sys/fs/cgroup/cpu.max && exec "$@"`;
  const words = [...AS_INIT, "--map-root-user", "--mount", "sh", "-c", script, "sh", binary];
  const options = { input: "{}", encoding: "utf8" };
  const { stdout, stderr } = spawnSync("unshare", [...words, "run", "-", "--ticks", "1", "--stats"], options);
  assert.match(stdout, /"threads":1,/, stderr);
});
