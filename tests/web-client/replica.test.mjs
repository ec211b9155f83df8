// Interpolation, on a simulated link and a simulated clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "./checks.mjs";
import { load } from "./load.mjs";

const { Replica } = await load("src/replica.ts");
const { seeded } = await load("../demos/parts/kit.ts");

const ball = { id: 1, shape: { type: "sphere", radius: 1 } };
const start = (keys = {}) => new Replica({ tick: 0, rate: 60, speed: 1, paused: false, bodies: [ball], ...keys });
const frameAt = (tick, x = tick, rotation = [0, 0, 0, 1]) => ({ tick, bodies: [[1, x, 0, 0, ...rotation]], soft: [] });

/** Streams a ball that moves a metre a tick, draws it at 144 Hz for 12 s, and returns the last 8 s of pictures. */
function watch({ msPerTick = 1000 / 60, gap = 1, delay = () => 0, paused = false }) {
  const replica = start({ paused });
  const pictures = [];
  let next = { tick: gap, arrival: gap * msPerTick + delay(0) };
  for (let time = 0; time < 12_000; time += 1000 / 144) {
    while (next.arrival <= time) {
      replica.receive(frameAt(next.tick), next.arrival);
      const sent = (next.tick + gap) * msPerTick;
      next = { tick: next.tick + gap, arrival: Math.max(next.arrival, sent + delay(sent)) };
    }
    replica.interpolate(time);
    const [x] = replica.bodies.get(1).smooth.position;
    pictures.push({ x, lag: time - x * msPerTick, speed: ((x - pictures.at(-1)?.x) * msPerTick * 144) / 1000 });
  }
  return pictures.slice(4 * 144);
}

function assertSteady(pictures, longestLag) {
  for (const { speed, lag } of pictures) {
    near(speed, 1, 0.1);
    assert.ok(lag < longestLag, `it runs ${lag} ms behind`);
  }
}

test("on a perfect link the picture is little more than a frame behind", () => assertSteady(watch({}), 25));

test("motion is steady with 100 ms of delay and 30 ms of jitter either way", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = seeded(seed * 7919);
    assertSteady(watch({ delay: () => 70 + 60 * random() }), 175);
  }
});

test("motion is steady at 5 frames a second", () => assertSteady(watch({ gap: 12 }), 220));

test("a far body that is in every third frame is drawn steadily, and in step with a near one", () => {
  const replica = start({ bodies: [ball, { ...ball, id: 2 }] });
  let [tick, shown] = [0, 0];
  for (let time = 0; time < 6000; time += 1000 / 144) {
    while ((tick + 1) * 1000 <= time * 60) {
      const { bodies, soft } = frameAt(++tick);
      const partial = tick % 3 !== 0;
      if (!partial) bodies.push([2, ...bodies[0].slice(1)]);
      replica.receive({ tick, bodies, soft, partial }, (tick * 1000) / 60);
    }
    replica.interpolate(time);
    const [nearX, farX] = [1, 2].map((id) => replica.bodies.get(id).smooth.position[0]);
    if (time > 2000) {
      near(farX, nearX, 1e-9);
      near(farX - shown, 60 / 144, 0.04);
      assert.ok(time - (farX * 1000) / 60 < 60);
    }
    shown = farX;
  }
});

test("a world that runs slow is shown steadily at its own speed", () => {
  for (const slowness of [2, 5]) assertSteady(watch({ msPerTick: (slowness * 1000) / 60 }), 20 + 17 * slowness);
});

test("a paused world that is stepped steadily is shown in smooth slow motion, through jitter too", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = seeded(seed * 7919);
    const msPerTick = seed % 2 ? 4000 / 60 : 10_000 / 60;
    assertSteady(watch({ paused: true, msPerTick, delay: () => 70 + 60 * random() }), 200 + 2 * msPerTick);
  }
});

test("a lone step of a paused world shows at once, and so does a long one", () => {
  const replica = start({ paused: true });
  for (const [tick, time] of [
    [1, 0],
    [2, 1000],
    [62, 1100],
    [66, 1101],
    [70, 1102],
  ]) {
    replica.receive(frameAt(tick), time);
    assert.equal(replica.interpolate(time).tick, tick);
  }
});

test("frames that the server skipped do not hold the picture back afterwards", () => {
  const replica = start();
  for (let tick = 1; tick <= 200; tick++) {
    if (tick <= 100 || tick > 160) replica.receive(frameAt(tick), (tick * 1000) / 60);
  }
  near(replica.interpolate(200_000 / 60).tick, 199, 1);
});

test("the smooth velocity is that of the tick shown, not the newest", () => {
  const replica = start();
  for (let tick = 1; tick <= 60; tick++) {
    replica.receive({ tick, bodies: [[1, 0, 0, 0, 0, 0, 0, 1, tick, 0, 0, 0, 0, 0]], soft: [] }, (tick * 1000) / 60);
  }
  const { tick, bodies } = replica.interpolate(1000);
  assert.ok(tick < 59);
  near([bodies[0].smooth.velocity[0], bodies[0].velocity[0]], [tick, 60], 1e-9);
});

test("a change keeps a pose's arrays, and a null takes its key away", () => {
  const replica = start({ bodies: [{ ...ball, data: { score: 1 } }] });
  const body = replica.bodies.get(1);
  const { position } = body;
  replica.change(body, { position: [1, 2, 3], data: null });
  assert.deepEqual([position, "data" in body], [[1, 2, 3], false]);
});

test("after a stall the picture skips to the present, and never runs backwards", () => {
  const pictures = watch({ delay: (sent) => (sent > 4500 && sent < 6500 ? 6500 - sent : 0) });
  assert.ok(pictures.slice(1).every(({ speed }) => speed >= 0));
  assertSteady(pictures.slice(-72), 60);
});

test("a body turns the shorter way at a steady rate, whatever the sign of its quaternion", async () => {
  const { blendBody, createBody } = await load("src/items.ts");
  const body = createBody(ball);
  for (const sign of [1, -1]) {
    blendBody(body, [1, 0, 0, 0, 0, 0, 0, 1], [1, 4, 0, 0, 0, sign * Math.sin(1), 0, sign * Math.cos(1)], 0.25);
    near(body.smooth.position, [1, 0, 0], 1e-12);
    near(
      body.smooth.rotation.map((part) => sign * part),
      [0, Math.sin(0.25), 0, Math.cos(0.25)],
      1e-12,
    );
  }
});

test("a paused world shows its newest state at once, even at the same tick", () => {
  const replica = start({ paused: true });
  for (const x of [5, 9]) {
    replica.receive(frameAt(0, x), 0);
    assert.deepEqual(replica.interpolate(0).bodies[0].smooth.position, [x, 0, 0]);
  }
  assert.deepEqual(replica.interpolate(1).bodies, []);
});

test("a client that has long not drawn still shows where a body came to rest", () => {
  const replica = start();
  replica.receive(frameAt(1, 7), 0);
  for (let tick = 2; tick < 1000; tick++) replica.receive({ tick, bodies: [], soft: [] }, (tick * 1000) / 60);
  assert.deepEqual(replica.interpolate(17_000).bodies[0].smooth.position, [7, 0, 0]);
});

test("a soft body's points are interpolated too", () => {
  const replica = start({ soft: [{ id: 2, type: "springs", springs: [], points: [[0, 0, 0]] }] });
  for (let tick = 1; tick <= 60; tick++)
    replica.receive({ tick, bodies: [], soft: [[2, tick, 2 * tick, 0]] }, (tick * 1000) / 60);
  const { tick, soft } = replica.interpolate(1010);
  assert.ok(tick > 58 && !Number.isInteger(tick));
  near(soft[0].smooth.points, [tick, 2 * tick, 0], 1e-9);
  near(soft[0].points, [60, 120, 0], 0);
});

test("a generated mesh goes with its last body, and a named one stays", () => {
  const mesh = { vertices: [], triangles: [] };
  const hull = { type: "hull", mesh: "#1" };
  const shapes = [hull, { type: "compound", parts: [{ shape: hull }] }, { type: "mesh", mesh: "cup" }];
  const replica = start({
    meshes: { "#1": mesh, cup: mesh },
    bodies: shapes.map((shape, i) => ({ id: i + 1, shape })),
  });
  replica.remove(1, [1, 3]);
  assert.deepEqual([...replica.meshes.keys()], ["#1", "cup"]);
  replica.remove(2, [2]);
  assert.deepEqual([...replica.meshes.keys()], ["cup"]);
});

test("a teleported body is drawn on one side of its jump or the other", () => {
  const replica = start();
  const drawn = [];
  for (let time = 0, tick = 1; time < 3000; time += 1) {
    if ((tick * 1000) / 60 <= time) {
      if (tick === 120) replica.teleport([1]);
      replica.receive(frameAt(tick, tick < 120 ? tick : 5000 + tick), time);
      tick++;
    }
    replica.interpolate(time);
    drawn.push(replica.bodies.get(1).smooth.position[0]);
  }
  assert.deepEqual(
    drawn.filter((x) => x > 119 && x < 5120),
    [],
  );
  assert.ok(
    drawn.some((x) => x > 5121 && !Number.isInteger(x)),
    "it glides again afterwards",
  );
});

test("a body that is made static stays there, whatever frames are still to be shown", () => {
  const replica = start();
  for (const tick of [1, 2, 3]) replica.receive(frameAt(tick), tick * 17);
  replica.change(replica.bodies.get(1), { motion: "static", position: [9, 0, 0] });
  replica.interpolate(9000);
  assert.deepEqual(replica.bodies.get(1).smooth.position, [9, 0, 0]);
});
