// Clients that ask too much.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, floor, serve } from "./support/serve.mjs";
import { ball, http, lively, metric, watch } from "./support/wire.mjs";

test("an oversized message is refused by name, and the connection goes on", async (t) => {
  const server = await serve(t, { w: lively() }, ["--max-message-size", "1K"]);
  const viewer = await watch(t, server);
  const ping = (size) => '{"op": "ping"}'.padEnd(size);
  viewer.socket.send(ping(1025));
  viewer.socket.send(ping(5e6));
  viewer.socket.send(ping(1024));
  await viewer.next("ok");
  assert.deepEqual(
    viewer.all("error").map(({ code }) => code),
    ["too_large", "too_large"],
  );
  const { status, json } = await http(server, "POST", "/worlds/w/commands", ping(5e6));
  assert.equal(status, 413);
  assert.match(json.message, /1024 bytes \(--max-message-size\)/);
});

test("every operation of a flood is answered in order, most with a refusal", async (t) => {
  const server = await serve(t, { w: lively() }, ["--max-operations-per-second", "5"]);
  const [flooder, other] = [await watch(t, server), await watch(t, server)];
  for (let seq = 0; seq < 3000; seq++) flooder.socket.send(JSON.stringify({ op: "ping", seq }));
  await other.do("ping");
  await eventually(() => flooder.messages.some(({ seq }) => seq === 2999));
  const replies = flooder.messages.filter(({ seq }) => seq !== undefined);
  assert.deepEqual(
    replies.map(({ seq }) => seq),
    [...Array(3000).keys()],
  );
  assert.ok(replies.slice(0, 10).every(({ type }) => type === "ok"));
  assert.ok(replies.filter(({ code }) => code === "rate_limited").length > 2000);
  await eventually(async () => (await flooder.ask("ping")).type === "ok");
});

test("connections are limited in all and by address, and a place is free again once one leaves", async (t) => {
  const flags = ["--max-connections", "3", "--max-connections-per-address", "2", "--trust-proxy"];
  const server = await serve(t, { w: lively() }, flags);
  const from = (address) => watch(t, server, "", { headers: { "X-Forwarded-For": address } });
  const first = await from("192.0.2.1");
  await from("192.0.2.1");
  await assert.rejects(from("192.0.2.9, 192.0.2.1"), { status: 429 });
  await assert.rejects(from(["192.0.2.9", "192.0.2.1"]), { status: 429 }, "as two headers");
  await assert.rejects(from(`${"192.0.2.9, ".repeat(200)}192.0.2.1`), { status: 429 }, "after a long forgery");
  await from("192.0.2.2");
  await assert.rejects(from("192.0.2.3"), { status: 503 });
  assert.match((await http(server, "GET", "/worlds/w/stream")).json.message, /--max-connections/);
  first.socket.close();
  await eventually(() => from("192.0.2.1").catch(() => false));
});

test("a forwarded address counts only behind a trusted proxy", async (t) => {
  const server = await serve(t, { w: lively() }, ["--max-connections-per-address", "1"]);
  await watch(t, server);
  await assert.rejects(watch(t, server, "", { headers: { "X-Forwarded-For": "192.0.2.1" } }), { status: 429 });
});

test("worlds and their bodies are limited", async (t) => {
  const server = await serve(t, { w: lively() }, ["--max-worlds", "2", "--max-bodies", "3"]);
  const put = (name, scene = lively()) => http(server, "PUT", `/worlds/${name}`, scene);
  assert.equal((await put("two", lively(ball(), ball()))).json.code, "limit");
  assert.equal((await put("two")).status, 201);
  assert.match((await put("three")).json.message, /2 worlds \(--max-worlds\)/);
  assert.equal((await put("two")).status, 200);
  await http(server, "DELETE", "/worlds/two");
  await eventually(async () => (await put("three")).status === 201);
});

test("a huge step holds up no other world and no question, and ends when its sender leaves", async (t) => {
  const heap = { sleep: false, bodies: [floor, ball({ repeat: { count: [20, 3, 20], step: [1, 1, 1] } })] };
  const server = await serve(t, { w: lively(), heap });
  const inHeap = () => watch(t, server, "format=packed", { world: "heap" });
  const [sender, bystander, neighbour] = [await inHeap(), await inHeap(), await watch(t, server)];
  const { tick } = await sender.do("configure", { paused: true });
  sender.socket.send(JSON.stringify({ op: "step", ticks: 100_000 }));
  await bystander.next("frame", (frame) => frame.tick > tick + 200);
  await neighbour.do("spawn", { bodies: [ball()] });
  await neighbour.next("frame", ({ bodies }) => bodies.length === 2);
  assert.equal((await bystander.do("raycast", { origin: [-5, 1, 0], direction: [0, -1, 0] })).hit, true);

  sender.socket.terminate();
  const next = await eventually(async () => (await bystander.ask("step")).tick);
  assert.ok(next < 100_000);
});

test("slow requests of one world leave threads for another's", async (t) => {
  const shape = { type: "implicit", field: { type: "torus", radius: 1, tube: 0.3 } };
  const server = await serve(t, { w: { bodies: [{ motion: "static", shape }] }, other: lively() });
  const neighbour = await watch(t, server, "format=json", { world: "other" });
  let built = 0;
  for (let i = 0; i < 100; i++) {
    http(server, "GET", "/worlds/w/tree?body=1&tree=medial&depth=4").then(
      () => built++,
      () => {},
    );
  }
  await eventually(async () => (await metric(server, "sockets")) + built > 100);
  const points = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  await neighbour.do("spawn", { bodies: [{ shape: { type: "hull", points } }] });
  assert.ok(built < 50, `it waited for ${built} trees`);
});

test("an overloaded world says so, and goes on", async (t) => {
  const heap = ball({ repeat: { count: [20, 10, 20], step: [0.99, 0.99, 0.99] } });
  const server = await serve(t, { w: { rate: 1000, substeps: 16, sleep: false, bodies: [floor, heap] } });
  const viewer = await watch(t, server, "format=packed");
  await eventually(() => viewer.messages.some(({ overloaded }) => overloaded));
  assert.equal(await metric(server, 'overloaded{world="w"}'), 1);
  assert.match(server.log, /warn world w: overloaded/);
  const { tick } = await viewer.do("ping");
  await viewer.next("frame", (frame) => frame.tick > tick);
});

test("three hundred viewers may come at once, and go at once", async (t) => {
  const server = await serve(t, { w: lively() });
  const viewers = await Promise.all(Array.from({ length: 300 }, () => watch(t, server, "format=packed&rate=5")));
  await Promise.all(viewers.map((viewer) => viewer.next("frame", ({ key }) => !key)));
  for (const viewer of viewers) viewer.socket.terminate();
  await eventually(async () => (await metric(server, "sockets")) === 1);
  assert.equal(await server.stop(), 0);
});
