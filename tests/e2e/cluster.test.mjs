// HAProxy, with the configuration in docker/cluster, in front of three servers.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, root, serve } from "./support/serve.mjs";
import { ball, http, lively, watch } from "./support/wire.mjs";
import { ADMIN } from "./support/world.mjs";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function startProxy(t, servers) {
  const [CAROM_A, CAROM_B, CAROM_C] = servers.map(({ port }) => `127.0.0.1:${port}`);
  const CAROM_BIND = `127.0.0.1:${await freePort()}`;
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, CAROM_A, CAROM_B, CAROM_C, CAROM_BIND };
  const child = spawn("haproxy", ["-n", "200", "-f", join(root, "docker/cluster/haproxy.cfg")], {
    env,
    stdio: "ignore",
  });
  t.after(() => child.kill("SIGKILL"));
  const proxy = { url: `http://${CAROM_BIND}/` };
  await eventually(() => http(proxy, "GET", "/healthz").catch(() => false));
  return proxy;
}

/** Each server's worlds, found as a client finds them. */
async function lists(proxy) {
  const { more } = (await http(proxy, "GET", "/worlds")).json;
  const responses = await Promise.all(more.map((path) => http(proxy, "GET", path)));
  return responses.map(({ json }) => json?.worlds.map(({ name }) => name).filter((name) => name !== "own"));
}

test("each world lives on one server, and outlives the loss of another", async (t) => {
  const servers = await Promise.all([1, 2, 3].map(() => serve(t, { own: {} }, ["--trust-proxy", ...ADMIN])));
  const proxy = await startProxy(t, servers);
  const names = Array.from({ length: 24 }, (_, i) => `world-${i}`);
  for (const name of names) assert.equal((await http(proxy, "PUT", `/worlds/${name}?token=a`, lively())).status, 201);
  const [a, b, c] = await lists(proxy);
  assert.deepEqual([...a, ...b, ...c].sort(), names.sort());
  assert.ok(a.length && b.length && c.length);

  const origin = proxy.url.slice(0, -1);
  const viewers = await Promise.all([...b, ...c].map((world) => watch(t, proxy, "format=json", { world, origin })));
  await Promise.all(viewers.map((viewer) => viewer.next("hello")));
  await servers[0].stop("SIGKILL");
  await eventually(async () => (await http(proxy, "GET", `/worlds/${a[0]}`)).status === 404);

  for (const viewer of viewers) {
    const encoded = viewer.messages[0].world.replace("w", "%77");
    const { ids } = (await http(proxy, "POST", `/worlds/${encoded}/commands`, { op: "spawn", bodies: [ball()] })).json;
    assert.equal((await viewer.next("added")).bodies[0].id, ids[0]);
    assert.equal(viewer.all("hello").length, 1);
  }
  assert.deepEqual(await lists(proxy), [undefined, b, c]);
});
