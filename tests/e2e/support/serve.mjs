// Starts `carom serve` for a test, and stops it when the test ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const binary = resolve(process.env.CAROM_BINARY ?? join(root, "build/carom"));
export const floor = { name: "floor", motion: "static", shape: { type: "plane" } };

/** Long enough for a loaded machine and a sanitized build; only a failing test waits it out. */
export const PATIENCE_MS = Number(process.env.CAROM_PATIENCE_MS ?? 120_000);

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "carom-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

const OPEN_TOKEN = "everyone";
const tokensByPort = new Map();

/** The token that the helpers send to this address unless they are given one. See `serve`. */
export const defaultToken = (url) => tokensByPort.get(new URL(url).port);

/** Has the helpers treat a proxy as they do the server behind it. */
export const shareToken = (port, proxyPort) => tokensByPort.set(String(proxyPort), tokensByPort.get(String(port)));

/**
 * `scenes` maps the names of worlds to their scenes; with none, it hosts the demos. `t` needs only `after`.
 * Unless the flags give a token, the server gets the admin token `server.token`, and the helpers here send it.
 */
export async function serve(t, scenes = {}, flags = [], program = binary) {
  const folder = temporaryFolder(t);
  const files = Object.entries(scenes).map(([name, scene]) => {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(scene));
    return join(folder, `${name}.json`);
  });
  const port = flags.includes("--port") ? [] : ["--port", "0"];
  const token = flags.some((flag) => String(flag).endsWith("-token")) ? undefined : OPEN_TOKEN;
  const admin = token ? ["--admin-token", token] : [];
  const child = spawn(program, ["serve", ...files, ...port, ...admin, ...flags], { stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "close");
  const server = {
    child,
    log: "",
    /** Resolves to the exit status. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await exited)[0];
    },
  };
  child.stderr.on("data", (text) => {
    server.log += text;
  });
  t.after(() => server.stop("SIGKILL"));

  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = /^listening on (\S+)/.exec(line)?.[1];
  if (!url) throw new Error(`the server did not start: ${server.log}`);
  tokensByPort.set(new URL(url).port, token);
  return Object.assign(server, { url, token, port: Number(new URL(url).port) });
}

/** Resolves to the first truthy value of `probe`. */
export async function eventually(probe, what = String(probe)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}
