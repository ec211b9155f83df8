// A smoke test in Firefox, where it and Xvfb are installed, driven by WebDriver BiDi.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { WebSocket } from "ws";
import { eventually, floor, PATIENCE_MS, serve, temporaryFolder } from "../support/serve.mjs";
import { ball } from "../support/wire.mjs";

const findProgram = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
const firefox = findProgram("firefox-esr") ?? findProgram("firefox");
/** A headless Firefox has no WebGL. */
const xvfb = findProgram("Xvfb");

/** Returns a function that evaluates an expression in a page at the URL. */
async function openInFirefox(t, url) {
  const start = (program, words, options) => {
    const child = spawn(program, words, options);
    const exited = once(child, "exit");
    t.after(() => child.kill() && exited);
    return child;
  };
  const screen = start(xvfb, ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  const [display] = await once(createInterface(screen.stdout), "line");
  const cleanups = [];
  const profile = temporaryFolder({ after: (cleanup) => cleanups.push(cleanup) });
  // Nothing but the test's own server is contacted.
  writeFileSync(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);\n');
  const child = start(firefox, ["--profile", profile, "--remote-debugging-port", "0"], {
    env: { ...process.env, HOME: profile, DISPLAY: `:${display}` },
    stdio: ["ignore", "ignore", "pipe"],
  });
  for (const cleanup of cleanups) t.after(cleanup); // once Firefox has stopped writing
  let address;
  for await (const line of createInterface(child.stderr)) {
    address = /listening on (ws:\S+)/.exec(line)?.[1];
    if (address) break;
  }
  child.stderr.resume();
  const socket = new WebSocket(`${address}/session`).on("error", () => {});
  await once(socket, "open");
  const replies = on(socket, "message");
  async function call(method, params) {
    socket.send(JSON.stringify({ id: 1, method, params }));
    const reply = JSON.parse((await replies.next()).value[0]);
    assert.equal(reply.type, "success", reply.message);
    return reply.result;
  }
  await call("session.new", { capabilities: {} });
  const { context } = await call("browsingContext.create", { type: "tab" });
  await call("browsingContext.navigate", { context, url, wait: "complete" });
  return async (expression) => {
    const outcome = await call("script.evaluate", { expression, target: { context }, awaitPromise: true });
    assert.equal(outcome.type, "success", outcome.exceptionDetails?.text);
    return outcome.result.value;
  };
}

test("the viewer works in Firefox", { skip: !firefox || !xvfb, timeout: 2 * PATIENCE_MS }, async (t) => {
  const server = await serve(t, { w: { bodies: [floor] } });
  const evaluate = await openInFirefox(t, `${server.url}?world=w#token=${server.token}`);
  await eventually(() => evaluate("globalThis.world !== undefined"));
  await evaluate(`world.spawn(${JSON.stringify({ bodies: [ball({ name: "ball", position: [0, 2, 0] })] })})`);
  await eventually(() => evaluate('Math.abs(world.body("ball").position[1] - 0.5) < 0.01'));
  await eventually(async () => /2 bodies/.test(await evaluate("document.body.innerText")));
  assert.equal(await evaluate('WebAssembly.compileStreaming(fetch("carom.wasm")).then(Boolean)'), true);
});
