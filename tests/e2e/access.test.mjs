// Tokens, origins, host names and TLS.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { WebSocket } from "ws";
import { makeCertificate } from "./support/certificate.mjs";
import { join, library } from "./support/client.mjs";
import { carom } from "./support/command.mjs";
import { binary, eventually, serve } from "./support/serve.mjs";
import { http, lively, swarm, watch } from "./support/wire.mjs";

const TOKENS = { view: "view-secret", play: "play-secret", admin: "admin-secret" };
const bearer = (token) => ({ headers: token ? { Authorization: `Bearer ${token}` } : {} });

test("each token grants its role and those below, and none is logged", async (t) => {
  const flags = Object.entries(TOKENS).flatMap(([role, token]) => [`--${role}-token`, token]);
  const server = await serve(t, { w: lively() }, [...flags, "--log-level", "debug"]);
  const requests = [
    ["GET", "/healthz"],
    ["GET", "/worlds"],
    ["GET", "/metrics"],
    ["POST", "/worlds/w/commands", { op: "pointer" }],
    ["PUT", "/worlds/w", lively()],
    ["GET", "/worlds/w/history"],
  ];
  for (const [token, want] of [
    ["", [200, 401, 401, 401, 401, 401]],
    ["admin-secreT", [200, 401, 401, 401, 401, 401]],
    [TOKENS.view, [200, 200, 200, 403, 403, 403]],
    [TOKENS.play, [200, 200, 200, 200, 403, 403]],
    [TOKENS.admin, [200, 200, 200, 200, 200, 200]],
  ]) {
    const got = await Promise.all(
      requests.map(([method, path, body]) => http(server, method, path, body, bearer(token))),
    );
    assert.deepEqual(
      got.map(({ status }) => status),
      want,
      token,
    );
  }
  for (const [role, token] of Object.entries(TOKENS)) {
    assert.equal((await (await watch(t, server, `token=${token}`)).next("hello")).role, role);
  }
  await assert.rejects(watch(t, server), { status: 401 });
  await server.stop();
  assert.doesNotMatch(server.log, /secre/);
});

for (const token of ["a+b/c==", "two words", `(é,;"%41&#')`, "%".repeat(1024)]) {
  test(`the token ${token.slice(0, 16)} can be presented in every way, and the library puts it in no URL`, async (t) => {
    const server = await serve(t, { w: lively() }, ["--admin-token", token]);
    const queries = [`token=${encodeURIComponent(token)}`, new URLSearchParams({ token })];
    if (token.includes("+")) queries.push(`token=${token}`);
    for (const query of queries) assert.equal((await (await watch(t, server, query)).next("hello")).role, "admin");

    await new library.Server(server.url, { token }).put("other", {});
    const urls = [];
    class Watched extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols);
        urls.push(url);
      }
    }
    assert.equal((await join(t, server.url, "w", { token, WebSocket: Watched })).role, "admin");
    assert.deepEqual(urls, [`ws://127.0.0.1:${server.port}/worlds/w/stream?format=packed`]);
  });
}

test("a token that no client could present stops the start, and is not quoted", () => {
  for (const [role, token, cause] of [
    ["admin", "secret\n", /line break at byte 7/],
    ["play", "secret\r", /line break/],
    ["view", "sec\tret", /control character/],
    ["admin", "secret ", /space/],
    ["admin", " secret", /space/],
    ["admin", "secret".padEnd(1025, "x"), /1025 bytes.*at most 1024/],
  ]) {
    const env = { [`CAROM_${role.toUpperCase()}_TOKEN`]: token };
    const { status, stdout, stderr } = carom(["serve", "--port", 0], { env });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, new RegExp(`the ${role} token .*${cause.source}`));
    assert.doesNotMatch(stderr, /sec/);
  }
});

test("an operation that lacks its token gets 401", async (t) => {
  const server = await serve(t, { w: lively() }, ["--admin-token", TOKENS.admin]);
  const { status, headers } = await http(server, "POST", "/worlds/w/commands", { op: "reset" });
  assert.deepEqual([status, headers["www-authenticate"]], [401, "Bearer"]);
});

test("by default it listens on one loopback address alone", async (t) => {
  const { port } = await serve(t, { w: lively() });
  await assert.rejects(http({ url: `http://127.0.0.2:${port}/` }, "GET", "/healthz"), { code: "ECONNREFUSED" });
});

for (const flags of ["--host 127.0.0.1", "--host 0.0.0.0", "--trust-proxy"]) {
  test(`with ${flags}, only the token that it prints makes an admin`, async (t) => {
    const child = spawn(binary, ["serve", "--port", "0", ...flags.split(" ")], { stdio: ["ignore", "pipe", "ignore"] });
    t.after(() => child.kill("SIGKILL"));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const [, port] = /^listening on http:\/\/[\d.]+:(\d+)\/$/.exec((await lines.next()).value);
    const server = { url: `http://127.0.0.1:${port}/` };
    assert.equal((await http(server, "PUT", "/worlds/new", {})).status, 401);
    const token = (await lines.next()).value.replace("admin token: ", "");
    assert.equal((await lines.next()).value, `open as admin: ${server.url}#token=${token}`);
    assert.equal((await http(server, "PUT", "/worlds/new", {}, bearer(token))).status, 201);
  });
}

test("only its own pages, and those of allowed origins, are admitted", async (t) => {
  const server = await serve(t, { w: lively() }, ["--allow-origin", "https://friend.example"]);
  const from = (Origin, method = "GET") => http(server, method, "/worlds", undefined, { headers: { Origin } });
  for (const origin of [`http://127.0.0.1:${server.port}`, "https://friend.example"]) {
    assert.equal((await from(origin)).headers["access-control-allow-origin"], origin);
    assert.match((await from(origin, "OPTIONS")).headers["access-control-allow-headers"], /Authorization/);
    await watch(t, server, "", { origin });
  }
  for (const origin of ["https://friend.example.net", "http://127.0.0.1:1", "null"]) {
    const { status, headers } = await from(origin);
    assert.deepEqual([status, headers["access-control-allow-origin"]], [403, undefined]);
    await assert.rejects(watch(t, server, "", { origin }), { status: 403 });
  }
});

test("on loopback it answers only to this machine's names and the allowed ones", async (t) => {
  const server = await serve(t, { w: lively() }, ["--allow-host", "physics.example"]);
  const as = async (Host) => (await http(server, "GET", "/worlds", undefined, { headers: { Host } })).status;
  assert.deepEqual([await as("localhost:1"), await as("physics.example"), await as("other.example")], [200, 200, 403]);
  const rebound = { headers: { Host: "other.example" }, origin: "http://other.example" };
  await assert.rejects(watch(t, server, "", rebound), { status: 403 });
});

test("with a certificate, routes and streams are served over TLS, stalls and all", async (t) => {
  const { flags, ca } = makeCertificate(t, "rsa:2048");
  const server = await serve(t, { w: swarm(40) }, flags);
  const trust = { ca };
  assert.match(server.url, /^https:/);
  const scene = (await http(server, "GET", "/worlds/w", undefined, trust)).json;
  assert.equal((await http(server, "PUT", "/worlds/copy", scene, trust)).status, 201);
  const pings = [5000, 16000, 32000, 1e6].map((size) => '{"op": "ping"}'.padEnd(size));
  for (const ping of pings) assert.equal((await http(server, "POST", "/worlds/w/commands", ping, trust)).status, 200);

  const [stalled, steady] = [await watch(t, server, "", trust), await watch(t, server, "format=packed", trust)];
  for (const ping of pings) {
    steady.socket.send(ping);
    await steady.next("ok");
  }
  await stalled.next("frame");
  stalled.socket.pause();
  const { tick } = await steady.do("ping");
  await steady.next("frame", (frame) => frame.tick > tick + 90);
  stalled.socket.resume();
  assert.equal((await stalled.next("frame", (frame) => frame.tick > tick + 90)).bodies.length, 1601);
  assert.equal(await server.stop(), 0);
});

test("a key that does not fit its certificate stops the start", (t) => {
  const { certificate } = makeCertificate(t);
  for (const { key } of [makeCertificate(t), makeCertificate(t, "rsa:2048"), makeCertificate(t, "ed25519")]) {
    const { status, stdout, stderr } = carom(["serve", "--port", 0, "--cert", certificate, "--key", key]);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /key\.pem does not belong to the first certificate in .*cert\.pem/);
  }
});

test("SIGHUP reloads the certificate, keeps the old one if the new is bad, and leaves streams open", async (t) => {
  const [old, renewed] = [makeCertificate(t), makeCertificate(t)];
  const server = await serve(t, { w: lively() }, old.flags);
  const viewer = await watch(t, server, "", { ca: old.ca });
  const trusts = ({ ca }) => http(server, "GET", "/healthz", undefined, { ca }).then(Boolean, () => false);
  async function reload(outcome) {
    server.log = "";
    server.child.kill("SIGHUP");
    await eventually(() => outcome.test(server.log));
    await viewer.do("ping");
    return [await trusts(old), await trusts(renewed)];
  }

  writeFileSync(old.certificate, "half written");
  assert.deepEqual(await reload(/kept the old certificate: .*cert\.pem is not/), [true, false]);
  copyFileSync(renewed.certificate, old.certificate);
  assert.deepEqual(await reload(/kept the old certificate: .*does not belong/), [true, false]);
  copyFileSync(renewed.key, old.key);
  assert.deepEqual(await reload(/reloaded the certificate/), [false, true]);
  assert.equal(await server.stop(), 0);
});
