// Servers that share NATS.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { WebSocket } from "ws";
import { makeCertificate } from "./support/certificate.mjs";
import { join, library, next } from "./support/client.mjs";
import { carom } from "./support/command.mjs";
import { bodyOf, gameScene } from "./support/games.mjs";
import { freePort, meddle, startNats } from "./support/nats.mjs";
import { eventually, floor, root, serve, temporaryFolder } from "./support/serve.mjs";
import { ball, http, lively, metric, watch } from "./support/wire.mjs";

/** The first server has the scenes. */
async function startCluster(t, count, scenes, flags = []) {
  const nats = await startNats(t);
  const start = (own = scenes) => serve(t, own, ["--nats", nats.url, ...flags]);
  const servers = [await start()];
  for (const name of Object.keys(scenes))
    await eventually(
      async () => (await http(servers[0], "POST", `/worlds/${name}/commands`, { op: "configure" })).status === 200,
    );
  while (servers.length < count) servers.push(await start());
  for (const server of servers) await eventually(async () => (await metric(server, "servers")) === count);
  return { nats, servers, start };
}

const listed = async (server) => (await http(server, "GET", "/worlds")).json.worlds.map(({ name }) => name);
const command = (server, operation, world = "w") => http(server, "POST", `/worlds/${world}/commands`, operation);

test("every route gives the same answer on every server, and new worlds are spread", async (t) => {
  const { servers } = await startCluster(t, 3, { w: lively() });
  const names = ["w"];
  for (let i = 0; i < 9; i++) {
    names.push(`x${i}`);
    assert.equal((await http(servers[0], "PUT", `/worlds/x${i}`, { bodies: [floor] })).status, 201);
    assert.equal((await http(servers[1 + (i % 2)], "GET", `/worlds/x${i}`)).json.bodies.length, 1);
  }
  for (const server of servers) {
    assert.deepEqual(await listed(server), names);
    assert.ok((await metric(server, "worlds")) > 0);
    const { status, json } = await command(server, { op: "get", body: "spiner", seq: 7 });
    assert.deepEqual([status, json.code, json.path, json.seq], [404, "not_found", "body", 7]);
    assert.equal((await http(server, "PUT", "/worlds/bad", { bodies: 1 })).status, 400);
    assert.equal((await http(server, "GET", "/worlds/bad")).status, 404);
    assert.equal((await http(server, "PUT", "/worlds/w", {}, { headers: { "If-None-Match": "*" } })).status, 412);
    assert.ok((await http(server, "GET", "/worlds/w/history")).bytes.length > 100);
  }
  const viewers = await Promise.all(servers.map((server) => watch(t, server, "format=json", { world: "x0" })));
  await Promise.all(viewers.map((viewer) => viewer.next("hello")));
  assert.equal((await http(servers[2], "DELETE", "/worlds/x0")).status, 204);
  assert.deepEqual(await Promise.all(viewers.map(({ closed }) => closed)), [4404, 4404, 4404]);
  for (const server of servers) assert.equal((await http(server, "GET", "/worlds/x0")).status, 404);
  assert.equal((await http(servers[1], "PUT", "/worlds/x0", {})).status, 201);
});

test("a relay's viewers get packed frames, events, views and secrets as the owner's do", async (t) => {
  const hidden = ball({ name: "hidden", position: [0, 0.5, 4], visible_to: [] });
  const { servers } = await startCluster(t, 2, { w: lively(hidden, ball({ name: "far", position: [99, 0.5, 0] })) });
  const admin = await join(t, servers[1].url, "w");
  const guests = [];
  for (const server of servers) guests.push(await join(t, server.url, "w", { token: "", view: { radius: 20 } }));
  const landed = next(admin, "contact");
  await admin.spawn({ bodies: [ball({ name: "new", position: [0, 2, 0] })] });
  await landed;
  for (const guest of guests) {
    await eventually(() => Math.abs(guest.body("new")?.position[1] - 0.5) < 0.01);
    assert.deepEqual(
      [...guest.bodies.values()].map(({ name }) => name),
      ["floor", "spinner", "new"],
    );
  }
  await guests[1].view({ radius: 20, position: [99, 0, 0] });
  await eventually(() => guests[1].body("far") && !guests[1].body("new"));
  assert.ok(guests[0].body("new") && admin.body("hidden"));
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`a match goes on through its owner's ${signal}, with its players, rules and meshes`, async (t) => {
    const { servers } = await startCluster(t, 2, { football: gameScene("football") });
    const player = await library.join(servers[1].url, "football", { WebSocket });
    t.after(() => player.close());
    const admin = await join(t, servers[1].url, player.name);
    const vertices = Array.from({ length: 60_000 }, (_, i) => [i % 300, Math.sin(i), Math.floor(i / 300)]);
    const triangles = Array.from({ length: 20_000 }, (_, i) => [3 * i, 3 * i + 1, 3 * i + 2]);
    await admin.spawn({ meshes: { large: { vertices, triangles } } });
    await admin.setState({ state: { mark: 7 } });
    const [car, states] = [bodyOf(player).id, []];
    for (const world of [player, admin]) world.on("connection", ({ state }) => states.push(state));

    const resumed = Promise.all([next(player, "hello"), next(admin, "hello")]);
    const stopped = servers[0].stop(signal);
    if (signal === "SIGTERM") for (let i = 0; i < 50; i++) await admin.set({ body: "ball", data: i });
    assert.equal(await stopped, signal === "SIGTERM" ? 0 : null);
    await resumed;
    assert.deepEqual(states, []);
    assert.equal((await admin.getState()).state.mark, 7);
    assert.equal(admin.meshes.get("large").vertices.length, vertices.length);
    assert.equal(bodyOf(player).id, car);
    await eventually(
      async () => (await player.input({ throttle: 1 })) && (await admin.get({ body: car })).body.throttle === 1,
    );
    const late = await library.join(servers[1].url, "football", { WebSocket });
    t.after(() => late.close());
    assert.equal(late.name, player.name);
  });
}

test("without NATS changes are refused and none is made, and then all recovers", async (t) => {
  const { nats, servers } = await startCluster(t, 2, { w: { bodies: [floor] } });
  const spawn = (server, name) => command(server, { op: "spawn", bodies: [ball({ name })] });
  await nats.nodes[0].kill();
  for (const server of servers) {
    await eventually(async () => (await http(server, "GET", "/healthz")).status === 503);
    const { status, json } = await spawn(server, "refused");
    assert.deepEqual([status, json.code], [503, "unavailable"]);
    assert.match(json.message, /NATS/);
    assert.equal(await metric(server, "cut_off"), 1);
  }
  nats.nodes[0].start();
  await eventually(async () => (await spawn(servers[1], "kept")).status === 200);
  const { bodies } = (await http(servers[0], "GET", "/worlds/w")).json;
  assert.deepEqual(
    bodies.map(({ name }) => name),
    ["floor", "kept"],
  );
});

test("worlds go from a cluster to a folder and to another cluster, and outlast all their servers", async (t) => {
  const { nats, servers, start } = await startCluster(t, 1, { w: { bodies: [floor] } });
  const hasBall = async (server) => assert.equal((await command(server, { op: "get", body: "kept" })).status, 200);
  await command(servers[0], { op: "spawn", bodies: [ball({ name: "kept" })] });
  const [file, folder] = ["backup.sqlite", "worlds"].map((name) => joinPath(temporaryFolder(t), name));
  assert.equal(carom(["backup", nats.url, file]).stderr, "");
  assert.match(carom(["restore", file, nats.url]).stderr, /has a world "w" already/);
  await servers[0].stop("SIGKILL");
  await hasBall(await start());

  assert.equal(carom(["restore", file, folder]).stderr, "");
  await hasBall(await serve(t, { other: {} }, ["--data", folder]));
  const second = await startNats(t);
  assert.equal(carom(["restore", file, second.url]).stderr, "");
  await hasBall(await serve(t, { other: {} }, ["--nats", second.url]));
});

test("a server proves itself to NATS, and says why it cannot", async (t) => {
  const { url } = await startNats(t, 1, ["--user", "ada", "--pass", "word"]);
  const server = await serve(t, { w: {} }, ["--nats", url.replace("//", "//ada:word@")]);
  assert.equal((await command(server, { op: "spawn", bodies: [ball()] })).status, 200);
  await assert.rejects(serve(t, { w: {} }, ["--nats", url.replace("//", "//ada:wrong@")]), /cannot use NATS: Auth/);
  await assert.rejects(serve(t, { w: {} }, ["--nats", url, "--nats-ca", "/no/file"]), /--nats-ca cannot be used/);
  await assert.rejects(serve(t, { w: {} }, ["--nats", url, "--data", temporaryFolder(t)]), /--data cannot go/);
});

test("the balancer of docker/cluster serves a world when its server has gone", async (t) => {
  const { servers } = await startCluster(t, 3, { w: lively() }, ["--trust-proxy"]);
  const [CAROM_A, CAROM_B, CAROM_C] = servers.map(({ port }) => `127.0.0.1:${port}`);
  const CAROM_BIND = `127.0.0.1:${await freePort()}`;
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, CAROM_A, CAROM_B, CAROM_C, CAROM_BIND };
  const child = spawn("haproxy", ["-n", "200", "-f", joinPath(root, "docker/cluster/haproxy.cfg")], {
    env,
    stdio: "ignore",
  });
  t.after(() => child.kill("SIGKILL"));
  const proxy = { url: `http://${CAROM_BIND}/` };
  const spawned = async (name) =>
    (await command(proxy, { op: "spawn", bodies: [ball({ name })] }).catch(() => ({}))).status === 200;
  await eventually(() => spawned("before"));
  await servers[0].stop("SIGKILL");
  await eventually(() => spawned("after"));
  const hello = await (await watch(t, proxy, "format=json", { origin: proxy.url.slice(0, -1) })).next("hello");
  assert.deepEqual(
    hello.bodies.slice(-2).map(({ name }) => name),
    ["before", "after"],
  );
});

test("a claim that fails leaves the world whole for the next", async (t) => {
  const { nats, servers } = await startCluster(t, 1, { w: { bodies: [floor] } });
  await command(servers[0], { op: "spawn", bodies: [ball({ name: "kept" })] });
  // The second server's first write expects the wrong message before it, as when a rival has claimed the world first.
  let writes = 0;
  const spoil = (_, name, digits) => `${name}${writes++ ? digits : "9".repeat(digits.length)}`;
  const sent = (text) => text.replace(/(Nats-Expected-Last-Subject-Sequence: )([1-9]\d*)/, spoil);
  const heir = await serve(t, { w: { bodies: [floor] } }, ["--nats", await meddle(t, nats.nodes[0], { sent })]);
  await eventually(async () => (await metric(heir, "servers")) === 2);
  assert.equal(writes, 0);
  await servers[0].stop("SIGKILL");
  await eventually(async () => (await command(heir, { op: "get", body: "kept" })).status === 200);
  assert.ok(writes > 1);
});

test("a world is stored again when NATS lacks a message that it acknowledged", async (t) => {
  const nats = await startNats(t);
  let lies = 0;
  const lie = (whole, start, digits) => (lies && lies-- ? `${start}${"9".repeat(digits.length)}` : whole);
  const received = (text) => text.replace(/("stream":"CAROM", ?"seq":)([1-8]\d*)/, lie);
  const owner = await serve(t, { w: { bodies: [floor] } }, ["--nats", await meddle(t, nats.nodes[0], { received })]);
  const spawn = async (name) => (await command(owner, { op: "spawn", bodies: [ball({ name })] })).status === 200;
  await eventually(async () => (await command(owner, { op: "configure", paused: true })).status === 200);
  lies = 1;
  await eventually(() => spawn("first"));
  await eventually(() => spawn("second"));
  assert.match(owner.log, /NATS has lost changes/);
  await owner.stop("SIGKILL");
  const heir = await serve(t, { other: {} }, ["--nats", nats.url]);
  const { bodies } = await eventually(async () => {
    const { status, json } = await http(heir, "GET", "/worlds/w");
    return status === 200 && json;
  });
  assert.deepEqual(
    bodies.map(({ name }) => name),
    ["floor", "first", "second"],
  );
});

test("NATS is reached over TLS with a password and a certificate, and not without them", async (t) => {
  const [own, other] = [makeCertificate(t), makeCertificate(t)];
  const secure = ["--tlsverify", "--tlscert", own.certificate, "--tlskey", own.key, "--tlscacert", own.certificate];
  const nats = await startNats(t, 1, [...secure, "--user", "carom", "--pass", "hunter2"]);
  const start = (password, authority) =>
    serve(t, { w: lively() }, [
      ...["--nats", nats.url.replace("nats://", `tls://carom:${password}@`), "--nats-ca", authority],
      ...["--nats-cert", own.certificate, "--nats-key", own.key],
    ]);
  const server = await start("hunter2", own.certificate);
  await eventually(async () => (await command(server, { op: "spawn", bodies: [ball()] })).status === 200);
  assert.doesNotMatch(server.log, /hunter2/);
  await assert.rejects(start("wrong", own.certificate), /cannot use NATS: Authentication/);
  await assert.rejects(start("hunter2", other.certificate), /cannot use NATS: SSL/);
});
