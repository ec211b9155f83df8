// Players on a real server: who they are, what they may do, what they hear, and the rooms that they get.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { near } from "../web-client/checks.mjs";
import { join, library, next } from "./support/client.mjs";
import { run } from "./support/package.mjs";
import { binary, eventually, floor, PATIENCE_MS, serve, temporaryFolder } from "./support/serve.mjs";
import { bearing, LOCKED, ticket } from "./support/tickets.mjs";
import { ball, http, watch } from "./support/wire.mjs";
import { world as asAdmin } from "./support/world.mjs";

const patient = { timeout: PATIENCE_MS };
const capsule = { type: "capsule", radius: 0.3, length: 1.2 };
const walker = (name, z) => ({
  name,
  controller: name,
  motion: "walker",
  speed: 4,
  shape: capsule,
  position: [0, 0.9, z],
});
const arena = (players = {}) => ({ players, bodies: [floor, walker("ada", 0), walker("bo", 5)] });
const host = (t, players, flags = []) => serve(t, { w: arena(players) }, [...LOCKED, ...flags]);
const play = (t, server, name, claims) => join(t, server.url, "w", { token: ticket(name, claims) });
const mine = { bodies: [ball({ name: "mine", position: [9, 0.5, 9], access: "owner", transient: true })] };
const now = () => Math.floor(Date.now() / 1000);

test("only a ticket that is signed, current and for this world admits", patient, async (t) => {
  const server = await serve(t, { w: arena(), other: {} }, [...LOCKED, "--view-token", "v"]);
  const refused = [
    [401, { exp: now() - 1 }],
    [401, { exp: undefined }],
    [401, { exp: "never" }],
    [401, { nbf: now() + 600 }],
    [401, { alg: "none" }],
    [401, { alg: "HS512" }],
    [401, { secret: "t".repeat(32) }],
    [401, { secret: "" }],
    [401, { sub: "" }],
    [401, { sub: 7 }],
    [401, { sub: "x".repeat(200) }],
    [401, { team: ["red"] }],
    [403, { aud: "other" }],
    [403, { aud: undefined }],
  ];
  for (const [status, claims] of refused) {
    await assert.rejects(play(t, server, "eve", claims), { status }, JSON.stringify(claims));
  }
  const ada = await play(t, server, "ada", { team: "red", aud: ["lobby", "w"], nbf: now(), level: 3 });
  assert.deepEqual([ada.player, ada.team, ada.role], ["ada", "red", "play"]);

  const asAda = (method, path) => http(server, method, path, undefined, bearing(ticket("ada")));
  assert.deepEqual(
    (await asAda("GET", "/worlds")).json.worlds.map(({ name }) => name),
    ["w"],
  );
  for (const [method, path] of [
    ["GET", "/worlds/other"],
    ["GET", "/metrics"],
    ["POST", "/worlds/w/tickets"],
    ["DELETE", "/worlds/w"],
  ]) {
    assert.equal((await asAda(method, path)).status, 403, path);
  }
});

test("a short ticket secret stops the start", patient, async (t) => {
  await assert.rejects(serve(t, {}, ["--ticket-secret", "short"]), /at least 32 bytes/);
});

test("a player, their things and the server's own tickets outlast a kill", patient, async (t) => {
  const flags = ["--admin-token", "a", "--data", temporaryFolder(t)];
  const scenes = { w: arena({ linger: 600 }) };
  const first = await serve(t, scenes, flags);
  const given = await new library.Server(first.url, { token: "a" }).ticket("w", { player: "cy", team: "red" });
  const [cy, guest] = [await join(t, first.url, "w", { token: given.ticket }), await join(t, first.url, "w")];
  await cy.spawn(mine);
  await guest.spawn({ bodies: [{ ...mine.bodies[0], name: "theirs", position: [7, 0.5, 7] }] });
  const before = [cy.client, guest.client, guest.player];

  const back = [cy, guest].map((world) => next(world, "connection", ({ state }) => state === "open"));
  await first.stop("SIGKILL");
  await serve(t, scenes, [...flags, "--port", String(first.port)]);
  await Promise.all(back);
  assert.deepEqual([cy.client, guest.client, guest.player, cy.team], [...before, "red"]);
  await assert.rejects(guest.remove({ body: "mine" }), { code: "forbidden" });
  await cy.remove({ body: "mine" });
  await guest.remove({ body: "theirs" });
});

test("others hear a guest join, go away, come back and leave", patient, async (t) => {
  const server = await host(t, { linger: 1 });
  const admin = await join(t, server.url, "w", { token: "a" });
  const heard = [];
  for (const type of ["joined", "player", "left"])
    admin.on(type, ({ away }) => heard.push(away ? `${type} away` : type));
  await join(t, server.url, "w", { role: "view" });

  const first = await join(t, server.url, "w");
  await first.spawn(mine);
  await admin.configure({ paused: true });
  first.close();
  await eventually(() => admin.players.get(first.player)?.away);
  const second = await join(t, server.url, "w", { resume: first.resume });
  assert.deepEqual([second.player, second.body("mine").owner], [first.player, second.client]);
  assert.deepEqual([...second.players.keys()], [first.player]);

  second.close();
  await admin.configure({ paused: false });
  await eventually(() => admin.players.size === 0);
  assert.equal(admin.body("mine"), undefined);
  assert.deepEqual(heard, ["joined", "player away", "player", "player away", "left away"]);
});

test("a guest's secret grants play, and nothing once it is altered or the play token changes", patient, async (t) => {
  const server = await host(t, {}, ["--play-token", "p"]);
  const { resume, player } = await join(t, server.url, "w", { token: "p" });
  const again = await join(t, server.url, "w", { token: resume });
  assert.deepEqual([again.player, again.role], [player, "play"]);
  const altered = resume.replace(/\.(.)/, (_, digit) => (digit === "0" ? ".1" : ".0"));
  await assert.rejects(join(t, server.url, "w", { token: altered }), { status: 401 });

  const relocked = await host(t, {}, ["--play-token", "q"]);
  await assert.rejects(join(t, relocked.url, "w", { token: resume }), { status: 401 });
  assert.notEqual((await join(t, relocked.url, "w", { token: "q", resume })).player, player);
});

test("a ticket's expiry ends no stay, and the stay's end ends the ticket", patient, async (t) => {
  const server = await host(t, { linger: 600 });
  let ada, exp;
  await eventually(async () => {
    exp = now() + 2;
    ada = await play(t, server, "ada", { exp }).catch(() => undefined);
    return ada;
  });
  ada.close();
  await sleep(1000 * exp - Date.now() + 100);
  await assert.rejects(play(t, server, "ada", { exp }), { status: 401 });
  const again = await join(t, server.url, "w", { resume: ada.resume });
  assert.equal(again.client, ada.client);
  await again.leave();
  again.close();
  await assert.rejects(join(t, server.url, "w", { resume: ada.resume }), { status: 401 });
});

test("a kicked player is closed and kept out, and a full world takes nobody", patient, async (t) => {
  const server = await host(t, { seats: 2 });
  const [ada, bo] = [await play(t, server, "ada"), await play(t, server, "bo")];
  await assert.rejects(play(t, server, "cy"), { code: "full" });
  await assert.rejects(ada.kick({ player: "bo" }), { code: "forbidden" });

  const [left, closed] = [next(ada, "left"), next(bo, "connection")];
  await asAdmin(server).do("kick", { player: "bo", reason: "rude" });
  assert.deepEqual([(await left).kicked, (await left).reason], [true, "rude"]);
  assert.deepEqual([(await closed).state, (await closed).error.code], ["closed", "kicked"]);
  await assert.rejects(play(t, server, "bo"), { code: "kicked" });
  const overHttp = await http(server, "POST", "/worlds/w/commands", { op: "send", data: 1 }, bearing(ticket("bo")));
  assert.equal(overHttp.status, 403);
  await play(t, server, "cy");
});

test("a message reaches all, a team or one player, and bears its true sender", patient, async (t) => {
  const server = await host(t, { rates: { send: 1000 } });
  const teams = { ada: "red", bo: "red", cy: "blue" };
  const clients = await Promise.all(Object.entries(teams).map(([name, team]) => play(t, server, name, { team })));
  const onlooker = await watch(t, server, "format=json&role=view");
  await onlooker.next("hello");
  const heard = clients.map((client) => {
    const messages = [];
    client.on("message", ({ from, data }) => messages.push(`${from}: ${data}`));
    return messages;
  });
  const [ada] = clients;
  await assert.rejects(ada.send({ data: "lie", player: "bo" }), { code: "forbidden" });
  await assert.rejects(ada.send({ data: "lie", from: "bo" }), { code: "unknown_key" });
  await ada.send({ data: "plan", team: "red" });
  await ada.send({ data: "psst", to: "cy" });
  await asAdmin(server).do("send", { data: "end" });
  await eventually(() => heard.every((messages) => messages.includes("undefined: end")));
  assert.deepEqual(
    heard.map((messages) => messages.slice(0, -1)),
    [["ada: plan"], ["ada: plan"], ["ada: psst"]],
  );
  assert.equal((await onlooker.next("message")).data, "end");
});

test("a player's rate holds across their connections and within batches", patient, async (t) => {
  const server = await host(t, { rates: { send: 0.001, pointer: 0.001 } });
  const [ada, twin, bo] = [await play(t, server, "ada"), await play(t, server, "ada"), await play(t, server, "bo")];
  await ada.send({ data: 1 });
  await assert.rejects(twin.send({ data: 2 }), { code: "rate_limited" });
  await assert.rejects(bo.batch({ ops: [{ op: "pointer" }, { op: "pointer" }] }), { code: "rate_limited" });
  await bo.send({ data: 3 });
});

test("an input wakes a sleeping world, and silence stops the walker after a second", patient, async (t) => {
  const ada = await play(t, await host(t, { ops: ["input"] }), "ada");
  await eventually(async () => (await ada.get({ body: "ada" })).body.asleep);
  const { applies } = await ada.input({ move: [300, 0] });
  await eventually(async () => (await ada.ping()).tick > applies + 90);
  near(ada.body("ada").position[0], 4, 0.1);
});

/** For every operation, fields with which it would change the world if it were let through. */
const ATTEMPTS = {
  spawn: [mine],
  remove: [{ body: "ada" }, { body: "ball" }, { joint: "rod" }],
  set: [
    { body: "ada", position: [50, 1, 0] },
    { body: "ada", walk: [300, 0] },
    { body: "ball", data: 1 },
  ],
  impulse: [
    { body: "ada", impulse: [900, 0, 0] },
    { body: "ball", impulse: [900, 0, 0] },
  ],
  jump: [{ body: "ada", speed: 50 }],
  grab: [{ body: "ball" }],
  drag: [{ target: [0, 9, 0] }],
  configure: [{ gravity: [0, 1, 0] }, { paused: false }],
  rewind: [{ tick: 0 }],
  input: [{ player: "bo", move: [1, 0] }],
  send: [{ player: "bo", data: 1 }],
  join: [{ player: "ada", team: "blue" }, { player: "helper" }],
  leave: [{ player: "bo" }],
  kick: [{ player: "bo" }],
};

test("a bot that tries every operation changes nothing but its own input", patient, async (t) => {
  const { definitions } = JSON.parse((await run(binary, ["schema"])).stdout);
  const names = definitions.operation.oneOf.map(({ properties }) => properties.op.const);
  const scene = arena({ ops: ["input", "send"] });
  scene.bodies.push(ball({ name: "ball", position: [0, 0.5, 9] }));
  scene.joints = [{ name: "rod", type: "distance", a: "ball", anchor: [0, 0.5, 9], anchor_b: [0, 3, 9] }];
  const [attacked, control] = await Promise.all([1, 2].map(() => serve(t, { w: scene }, LOCKED)));
  const bots = [];
  for (const server of [attacked, control]) {
    await asAdmin(server).do("configure", { paused: true });
    await asAdmin(server).do("reset");
    await play(t, server, "bo");
    bots.push(await watch(t, server, "format=json", bearing(ticket("ada"))));
  }

  const accepted = new Set();
  for (const op of names) {
    for (const fields of ATTEMPTS[op] ?? [{}]) {
      const attempts = [
        { op, ...fields },
        { op: "batch", ops: [{ op: "ping" }, { op, ...fields }] },
      ];
      for (const attempt of attempts) {
        const overHttp = await http(attacked, "POST", "/worlds/w/commands", attempt, bearing(ticket("ada")));
        for (const reply of [await bots[0].ask(attempt.op, attempt), overHttp.json]) {
          if (op in ATTEMPTS) assert.equal(reply.code, "forbidden", JSON.stringify([attempt, reply]));
          // An operation that is refused only for its empty fields must be one that anyone who watches may send.
          else if (reply.code !== "forbidden") accepted.add(op);
        }
      }
    }
  }
  const onlooker = await watch(t, attacked, "format=json&role=view");
  for (const op of accepted) assert.notEqual((await onlooker.ask(op)).code, "forbidden", op);

  const ends = [];
  for (const [index, server] of [attacked, control].entries()) {
    await bots[index].do("input", { move: [0, -1] });
    await asAdmin(server).do("step", { ticks: 30 });
    ends.push(await asAdmin(server).scene());
  }
  assert.deepEqual(ends[0], ends[1]);
  near(ends[0].bodies.find(({ name }) => name === "ada").position[2], -2, 0.05);
});

const game = (rooms, players = {}) => ({ g: arena({ seats: 2, linger: 0, rooms, ...players }) });

async function seek(t, server, options = {}) {
  const world = await library.join(server.url, "g", { WebSocket, ...options });
  t.after(() => world.close());
  return world;
}

test("players who ask at once fill rooms, which close once they are empty", patient, async (t) => {
  const server = await serve(t, game({ max: 3, empty: 0.2 }), LOCKED);
  const players = await Promise.all(Array.from({ length: 6 }, () => seek(t, server)));
  const names = [...new Set(players.map(({ name }) => name))];
  assert.deepEqual(
    names.map((room) => players.filter(({ name }) => name === room).length),
    [2, 2, 2],
  );
  assert.ok(players.every((world) => world.body("floor")));
  await assert.rejects(seek(t, server), { code: "unavailable" });
  assert.equal((await seek(t, server, { resume: players[0].resume })).name, players[0].name);

  const gone = players.find(({ name }) => name !== players[0].name);
  for (const world of players) if (world.name === gone.name) world.close();
  const listed = async () => (await http(server, "GET", "/worlds")).json.worlds.map(({ name }) => name);
  await eventually(async () => !(await listed()).includes(gone.name));
  assert.deepEqual((await listed()).sort(), ["g", ...names.filter((name) => name !== gone.name)].sort());
});

test("a party gets a room of its own, and a ticket for the game keeps its name and team", patient, async (t) => {
  const server = await serve(t, { ...game({}), w: arena() }, [...LOCKED, "--play-token", "p"]);
  await assert.rejects(seek(t, server), { status: 401 });
  await assert.rejects(seek(t, server, { token: ticket("ada") }), { status: 403 });
  await assert.rejects(library.join(server.url, "w", { token: "p" }), /has no rooms/);
  const ada = await seek(t, server, { token: ticket("ada", { aud: "g", team: "red" }), party: "owls" });
  const stranger = await seek(t, server, { token: "p" });
  const friend = await seek(t, server, { token: "p", party: "owls" });
  assert.deepEqual([ada.player, ada.team, friend.name], ["ada", "red", ada.name]);
  assert.notEqual(stranger.name, ada.name);
  await assert.rejects(seek(t, server, { token: "p", party: "owls" }), { code: "limit" });
});

test("a room outlasts a kill, with its seats, and its file goes when it closes", patient, async (t) => {
  const flags = [...LOCKED, "--data", temporaryFolder(t)];
  const scenes = game({ empty: 0.2 }, { linger: 600 });
  const first = await serve(t, scenes, flags);
  const before = await seek(t, first);
  await before.spawn(mine);
  before.close();
  await first.stop("SIGKILL");

  const second = await serve(t, scenes, flags);
  const after = await seek(t, second, { resume: before.resume });
  assert.deepEqual([after.name, after.body("mine").owner], [before.name, after.client]);
  await after.leave();
  after.close();
  const count = async (server) => (await http(server, "GET", "/worlds")).json.worlds.length;
  await eventually(async () => (await count(second)) === 1);
  await second.stop();
  assert.equal(await count(await serve(t, scenes, flags)), 1);
});
