// Views, and what is hidden.
import assert from "node:assert/strict";
import { test } from "node:test";
import { join, next } from "./support/client.mjs";
import { box, walker } from "./support/predicted.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";
import { bearing, LOCKED, ticket } from "./support/tickets.mjs";
import { ball, http, watch } from "./support/wire.mjs";

const names = (world) => [...world.bodies.values()].map(({ name }) => name).sort();
const holds = (world, ...wanted) => eventually(() => String(names(world)) === String(wanted.sort()), `just ${wanted}`);
const tetrahedron = {
  vertices: [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
  triangles: [
    [0, 2, 1],
    [0, 1, 3],
    [0, 3, 2],
    [1, 2, 3],
  ],
};

test("things enter and leave a view with their meshes and joints", async (t) => {
  const server = await serve(t, {
    w: {
      gravity: [0, 0, 0],
      meshes: { rock: tetrahedron },
      bodies: [
        { ...floor, position: [0, -3, 0] },
        ball({ name: "eye" }),
        { name: "rock", shape: { type: "mesh", mesh: "rock" }, position: [100, 0, 4] },
        { name: "gem", shape: { type: "hull", points: tetrahedron.vertices }, position: [103, 0, 4] },
        box([1, 1, 1], [200, 0, 0], { name: "zone", motion: "static", sensor: true }),
      ],
      joints: [{ type: "distance", a: "rock", b: "gem" }],
      soft: [{ type: "rope", from: [200, 2, 0], to: [201, 2, 0] }],
    },
  });
  const world = await join(t, server.url, "w", { view: { radius: 10, follow: "eye" } });
  let hellos = 0;
  world.on("hello", () => hellos++);
  assert.deepEqual([names(world), world.meshes.size], [["eye", "floor"], 0]);
  for (let round = 0; round < 2; round++) {
    await world.set({ body: "eye", position: [100, 0, 0] });
    await holds(world, "eye", "floor", "gem", "rock");
    assert.equal(world.joints.size, 1);
    for (const name of ["gem", "rock"]) assert.equal(world.meshes.get(world.body(name).shape.mesh).triangles.length, 4);
    await world.set({ body: "eye", position: [195, 0, 0] });
    await holds(world, "eye", "floor", "zone");
    assert.deepEqual([world.joints.size, world.soft.size], [0, 1]);
  }
  await world.spawn({ bodies: [ball({ name: "near", position: [199, 3, 3] }), ball({ name: "far" })] });
  assert.deepEqual(names(world), ["eye", "floor", "near", "zone"]);
  await world.set({ body: "near", shape: { type: "mesh", mesh: "rock" }, color: "#102030" });
  assert.deepEqual([world.body("near").shape.mesh, world.body("near").color], ["rock", "#102030"]);
  assert.equal(hellos, 0);
  await world.view();
  await holds(world, "eye", "far", "floor", "gem", "near", "rock", "zone");
});

test("a fast body is never sent beyond twice the radius", async (t) => {
  const bullet = ball({ position: [-200, 0, 0], velocity: [100, 0, 0] });
  const server = await serve(t, { w: { gravity: [0, 0, 0] } });
  const stream = await watch(t, server, "format=json&radius=20&position=0,0,0");
  await stream.do("spawn", { bodies: [bullet] });
  await stream.next("added");
  await stream.next("removed");
  const places = stream.all("frame").flatMap(({ bodies }) => bodies.map(([, x]) => Math.abs(x)));
  assert.ok(places.length > 5 && Math.max(...places) < 40, String(places));
});

const circling = (name, x) =>
  ball({ name, motion: "kinematic", position: [x, 0, 0], velocity: [0, 0.1, 0], angular_velocity: [0, 3, 0] });

test("far things are in every third frame, and near ones and the edge of a large one in all", async (t) => {
  const raft = { ...circling("raft", 17), shape: { type: "box", size: [30, 1, 1] }, angular_velocity: [0, 0, 0] };
  const server = await serve(t, { w: { bodies: [circling("near", 3), circling("far", 18), raft] } });
  const stream = await watch(t, server, "format=json&radius=20&position=0,0,0");
  await stream.next("frame", ({ partial }) => partial);
  let last = await stream.next("frame", ({ partial }) => !partial);
  for (let i = 0; i < 30; i++) {
    const frame = await stream.next("frame");
    const isDue = frame.tick >= last.tick + 3;
    assert.deepEqual([frame.bodies.map(([id]) => id), !frame.partial], [isDue ? [1, 2, 3] : [1, 3], isDue]);
    if (isDue) last = frame;
  }
});

test("a far thing that stops between its frames ends where the server has it", async (t) => {
  const server = await serve(t, { w: { bodies: [circling("near", 3), circling("far", 18)] } });
  const world = await join(t, server.url, "w", { view: { radius: 20, position: [0, 0, 0] } });
  for (let round = 0; round < 4; round++) {
    await world.set({ body: "far", velocity: [0, 2, 0] });
    for (let i = 0; i < 20 + round; i++) await next(world, "frame");
    await world.set({ body: "far", velocity: [0, 0, 0], angular_velocity: [0, 0, 0] });
    const { position } = (await world.get({ body: "far" })).body;
    await eventually(() => Math.abs(world.body("far").position[1] - position[1]) < 0.001);
  }
});

test("like bodies that enter a packed view share their keys, and a static one keeps its exact pose", async (t) => {
  const rotation = [0, Math.sin(0.3), 0, Math.cos(0.3)];
  const row = (z, keys) =>
    box([1, 1, 1], [100.1, 0, z], { rotation, repeat: { count: [20, 1, 1], step: [2.1, 0, 0] }, ...keys });
  const bodies = [
    row(0, { data: { n: 1 } }),
    row(3, { motion: "static" }),
    ball({ name: "odd", position: [99, 5, 0] }),
  ];
  const server = await serve(t, { w: { gravity: [0, 0, 0], bodies } });
  const whole = await join(t, server.url, "w");
  const world = await join(t, server.url, "w", { view: { radius: 50, position: [0, 0, 0] } });
  const stream = await watch(t, server, "format=packed&radius=50&position=0,0,0");
  const view = { radius: 50, position: [120, 0, 0] };
  await Promise.all([next(world, "added"), world.view(view), stream.do("view", view)]);

  const { copies, size } = await stream.next("added");
  assert.deepEqual(copies.map(({ rows }) => rows.length).sort(), [1, 20, 20]);
  assert.ok(size < 60 * 41, `${size} bytes`);
  assert.equal(world.bodies.size, 41);
  for (const [id, { position, rotation, smooth, asleep, ...keys }] of whole.bodies) {
    const body = world.body(id);
    const [metres, parts] = keys.motion === "static" ? [0, 1e-7] : [0.002, 0.005];
    for (const key of Object.keys(keys)) assert.deepEqual(body[key], keys[key]);
    assert.ok(position.every((value, axis) => Math.abs(value - body.position[axis]) <= metres));
    assert.ok(rotation.every((value, axis) => Math.abs(value - body.rotation[axis]) <= parts));
  }
  assert.notEqual(world.body(1).data, world.body(2).data);
});

test("a view follows a body to where it came to rest while nobody watched", async (t) => {
  const bodies = [ball({ name: "eye", velocity: [0.5, 0, 0] }), ball({ name: "mark", position: [200, 3, 0] })];
  const server = await serve(t, { w: { gravity: [0, 0, 0], bodies } });
  const view = { radius: 10, follow: "eye" };
  const first = await join(t, server.url, "w", { view });
  for (let i = 0; i < 3; i++) await next(first, "frame");
  first.close();
  await eventually(async () => (await http(server, "GET", "/worlds")).json.worlds[0].viewers === 0);
  const command = async (operation) => (await http(server, "POST", "/worlds/w/commands", operation)).json;
  await command({ op: "set", body: "eye", position: [200, 0, 0], velocity: [0, 0, 0] });
  await eventually(async () => (await command({ op: "get", body: "eye" })).body.asleep);
  const world = await join(t, server.url, "w", { view });
  const told = [];
  world.on("removed", ({ bodies }) => told.push(...bodies));
  await world.spawn({ bodies: [ball({ name: "new", position: [200, 0, 3], velocity: [0, 0, 0.1] })] });
  for (let i = 0; i < 3; i++) await next(world, "frame");
  assert.deepEqual([names(world), told], [["eye", "mark", "new"], []]);
});

test("a view that makes no sense is refused", async (t) => {
  const server = await serve(t, { w: { bodies: [ball({ name: "ball" })] } });
  const stream = await watch(t, server);
  const wrong = [
    [{ position: [0, 0, 0] }, "radius"],
    [{ radius: 0 }, "radius"],
    [{ radius: 1, follow: "bal" }, "follow"],
    [{ radius: 1, follow: "ball", position: [0, 0, 0] }, "position"],
  ];
  for (const [view, path] of wrong) assert.equal((await stream.ask("view", view)).path, path);
  for (const query of [
    "radius=-1",
    "radius=nan",
    "position=0,0,0",
    "radius=1&position=1,2",
    "radius=1&position=1,2,inf",
  ])
    await assert.rejects(watch(t, server, query), { status: 400 }, query);
});

test("a secret that comes into a running world reaches nobody else, by any way", async (t) => {
  const post = box([1, 1, 1], [0, 0.5, 0], { name: "post", motion: "static" });
  const server = await serve(t, { w: { players: {}, bodies: [floor, post] } }, LOCKED);
  const as = (token, query) => watch(t, server, query, bearing(token));
  const blue = ticket("cy", { team: "blue" });
  const outsiders = [await as(blue), await as(ticket("di"), "format=json&radius=50"), await watch(t, server)];
  const [admin, friend] = [await as("a"), await as(ticket("ada", { team: "red" }))];
  const events = ["contact", "separate", "break", "pointers", "contact_points", "stats"];
  for (const stream of [...outsiders, friend]) await stream.do("subscribe", { events });

  const hidden = ball({ name: "secret-ball", position: [0, 1.6, 0], visible_to: ["red"], data: "secret-data" });
  const { ids } = await admin.do("spawn", {
    meshes: { "secret-mesh": tetrahedron },
    bodies: [hidden, { shape: { type: "mesh", mesh: "secret-mesh" }, position: [5, 0, 0], visible_to: [] }],
    joints: [{ name: "secret-joint", type: "distance", a: "secret-ball", b: "post", limits: [0, 9] }],
    soft: [{ name: "secret-hair", type: "hair", body: "secret-ball", strands: 4 }],
  });
  await friend.next("contact_points", ({ points }) => points.length);
  await friend.do("grab", { body: "secret-ball" });
  await friend.next("pointers", ({ pointers }) => pointers[0]?.holding === ids[0]);
  await admin.do("set", { body: "post", private_data: "secret-note" });
  await admin.do("set", { body: "secret-ball", data: "secret-too" });

  for (const stream of outsiders) {
    assert.equal((await stream.ask("get", { body: ids[0] })).code, "not_found");
    assert.doesNotMatch((await stream.ask("get", { body: "sekret-ball" })).message, /secret/);
    const { body } = await stream.do("get", { body: "post", contacts: true, joints: true });
    assert.deepEqual([body.contacts, body.joints], [[], []]);
    const { hits } = await stream.do("raycast", { origin: [0, 9, 0], direction: [0, -1, 0], all: true });
    assert.deepEqual(
      hits.map((hit) => hit.body),
      [2, 1],
    );
    assert.equal((await stream.do("closest", { position: [0, 2.2, 0] })).body, 2);
    await stream.next("stats", ({ tick }) => tick > friend.messages.findLast((each) => each.tick).tick - 30);
    assert.doesNotMatch(JSON.stringify(stream.messages), /secret/);
    const told = ({ bodies, events, points, pointers, energy }) =>
      bodies?.some(([id]) => id > 2) || events || points?.length || pointers?.length || energy;
    assert.deepEqual(
      stream.messages.filter((message) => message.type !== "hello" && told(message)),
      [],
    );
  }
  assert.equal((await outsiders[0].ask("impulse", { body: ids[0], impulse: [1, 0, 0] })).code, "not_found");
  assert.equal((await http(server, "GET", `/worlds/w/tree?body=${ids[1]}`, undefined, bearing(blue))).status, 404);
  const saved = async (token) => String((await http(server, "GET", "/worlds/w", undefined, bearing(token))).bytes);
  assert.doesNotMatch(await saved(blue), /secret/);
  assert.match(await saved(ticket("ada", { team: "red" })), /secret-hair/);
  assert.match(await saved("a"), /secret-note/);
  assert.doesNotMatch(JSON.stringify(friend.messages), /secret-note|secret-mesh/);
});

test("a body is shown and hidden as it changes, and its private data goes with its control", async (t) => {
  const card = ball({ name: "card", controller: "ada", private_data: { hand: 1 }, visible_to: ["bo"] });
  const server = await serve(t, { w: { players: {}, bodies: [card], gravity: [0, 0, 0] } }, LOCKED);
  const as = (token) => join(t, server.url, "w", { token });
  const [admin, ada, bo, cy] = await Promise.all(["a", ticket("ada"), ticket("bo"), ticket("cy")].map(as));
  const hands = () =>
    [admin, ada, bo, cy].map((world) => world.body("card") && (world.body("card").private_data?.hand ?? 0));
  const become = (...wanted) => eventually(() => String(hands()) === String(wanted), `${wanted}`);
  await become(1, 1, 0, undefined);
  await admin.set({ body: "card", private_data: { hand: 2 }, visible_to: ["cy"] });
  await become(2, 2, undefined, 0);
  await admin.set({ body: "card", controller: "cy" });
  await become(2, undefined, undefined, 2);
  await Promise.all([next(cy, "hello"), admin.reset()]);
  await become(1, 1, 0, undefined);
});

test("a scene's view holds whatever a player asks for", async (t) => {
  const bodies = [
    floor,
    walker([0, 0.9, 0]),
    ball({ name: "near", position: [5, 0.5, 0] }),
    ball({ name: "far", position: [50, 0.5, 0] }),
  ];
  const server = await serve(t, { w: { players: { view: 10 }, bodies } }, LOCKED);
  const ada = await join(t, server.url, "w", { token: ticket("ada"), view: { radius: 900, position: [50, 0, 0] } });
  await holds(ada, "floor", "me", "near");
  await assert.rejects(ada.get({ body: "far" }), { code: "not_found" });
  assert.equal((await ada.raycast({ origin: [40, 0.5, 0], direction: [1, 0, 0] })).hit, false);
  assert.deepEqual(names(await join(t, server.url, "w", { role: "view" })), []);
  const admin = await join(t, server.url, "w", { token: "a" });
  await admin.set({ body: "me", position: [48, 0.9, 0] });
  await holds(ada, "far", "floor", "me");
  assert.equal(admin.bodies.size, 4);
});

test("packed frames are as fine as the bodies are small, also once those come later", async (t) => {
  const server = await serve(t, { w: { bodies: [floor, ball()] } });
  const world = await join(t, server.url, "w");
  const coin = { shape: { type: "cylinder", radius: 0.012, height: 0.002 }, position: [2, 0.0213, 0.0007] };
  const { ids } = await world.spawn({ bodies: [{ ...coin, repeat: { count: [5, 1, 1], step: [0.0313, 0, 0] } }] });
  await eventually(async () => (await world.get({ body: ids[4] })).body.asleep);
  for (const id of ids) {
    const { position } = (await world.get({ body: id })).body;
    assert.ok(position.every((value, axis) => Math.abs(value - world.body(id).position[axis]) < 0.00012));
  }
});
