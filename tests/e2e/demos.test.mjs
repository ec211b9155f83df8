// Each built-in demo does what its description says.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { near } from "../web-client/checks.mjs";
import { library } from "./support/client.mjs";
import { binary, serve } from "./support/serve.mjs";

const { url, token } = await serve({ after }, { none: {} });
const server = new library.Server(url, { token });

/** The states of a demo, `every` ticks apart, each with its bodies and soft bodies by name in `named`. */
function trace(scene, seconds, every) {
  const flags = ["--seconds", String(seconds), "--every", String(every)];
  const run = spawnSync(binary, ["run", "-", ...flags], {
    input: JSON.stringify(scene),
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.equal(run.status, 0, run.stderr);
  return run.stdout
    .trim()
    .split("\n")
    .map(JSON.parse)
    .map((state) => {
      const named = Object.fromEntries([...state.bodies, ...state.soft].map((item) => [item.name, item]));
      return { ...state, named };
    });
}

const speed = ({ velocity }) => Math.hypot(...velocity);
const distance = (a, b) => Math.hypot(...a.map((part, axis) => part - b[axis]));
const heights = ({ points }) => points.map(([, y]) => y);
const moved = (states) =>
  states.at(-1).bodies.filter(({ id, position }) => {
    const start = states[0].bodies.find((body) => body.id === id);
    return start && distance(position, start.position) > 0.3;
  });
const staysPut = (states) => assert.deepEqual(moved(states), []);

/** For each demo: the seconds to run, the ticks between states, and what must hold of the states. */
const PROMISES = {
  football: [1, 60, (states) => near(states.at(-1).named.ball.position, [0, 1, 0], 0.01)],
  shooter: [1, 60, (states) => assert.deepEqual([states.at(-1).tick, moved(states)], [60, []])],
  playground: [
    3,
    90,
    (states) =>
      assert.ok(states.at(-1).bodies.filter(({ position: [x, , z] }) => Math.hypot(x, z + 6.5) < 4.8).length > 990),
  ],
  stir: [
    3,
    90,
    (states) =>
      assert.equal(
        states.at(-1).bodies.filter(({ position: [x, , z] }) => Math.max(Math.abs(x), Math.abs(z)) < 6).length,
        1001,
      ),
  ],
  pyramid: [
    2,
    60,
    (states) => assert.ok(states.at(-1).bodies.every(({ asleep }) => asleep) && moved(states).length === 0),
  ],
  maze: [1, 60, staysPut],
  car: [2, 60, staysPut],
  puppets: [
    9,
    15,
    (states) => {
      for (const { named } of states)
        for (const index of [0, 1, 2]) assert.ok(named[`puppet-${index}-head`].position[1] > 1.6);
      const hands = states.map(({ named }) => named["puppet-0-left-hand"].position[1]);
      assert.ok(Math.max(...hands) > 1.8 && Math.min(...hands.slice(4)) < 1.3);
    },
  ],
  winch: [
    8,
    15,
    (states) => {
      near(states.at(-1).named["shaft-3"].angular_velocity[2], -0.8, 0.01);
      near(Math.max(...states.map(({ named }) => named.load.position[1])), 0.55 + 1.4, 0.02);
    },
  ],
  rally: [
    20,
    120,
    (states) => {
      for (const {
        position: [x, , z],
        rotation: [qx, , qz],
        ...car
      } of states.at(-1).bodies.filter(({ mass }) => mass)) {
        near(Math.hypot(x, z), 24, 10);
        assert.ok(speed(car) > 5 && qx * qx + qz * qz < 0.15, `${car.name} is upright and under way`);
      }
    },
  ],
  boats: [
    12,
    240,
    (states) => {
      const { named } = states.at(-1);
      for (const index of [0, 1, 2, 3, 4])
        near(named[`float-${index}`].position[1], 0.3 - 0.6 * (0.1 + 0.2 * index), 0.01);
      for (const boat of [named.tug, named.launch]) assert.ok(speed(boat) > 1 && Math.abs(boat.position[1]) < 0.3);
    },
  ],
  cradle: [
    1.7,
    2,
    (states) => {
      const top = (name) => Math.max(...states.map(({ named }) => named[name].position[1]));
      near(top("ball-5"), top("ball-1"), 0.05);
      for (const ball of [2, 3, 4]) near(top(`ball-${ball}`), 1, 0.01);
    },
  ],
  collisions: [
    2.5,
    150,
    (states) => {
      const velocities = [1, 2, 3, 4].flatMap((lane) =>
        ["striker", "target"].map((cart) => states.at(-1).named[`${cart}-${lane}`].velocity[0]),
      );
      near(velocities, [0, 2, -1, 1, 1, 3, 1, 1], 0.02);
    },
  ],
  pucks: [
    3,
    180,
    (states) => {
      const { striker, target } = states.at(-1).named;
      near([...striker.velocity, ...target.velocity], [0.5, 0, -Math.sqrt(0.75), 1.5, 0, Math.sqrt(0.75)], 0.03);
    },
  ],
  "wrecking-ball": [
    4,
    6,
    (states) => {
      const reaches = states.map(({ named }) => distance(named.ball.position, [-1.5, 11, 0]));
      assert.ok(Math.max(...reaches) < 1.02 * reaches[0]);
      assert.ok(moved(states).length > 60);
    },
  ],
  range: [
    2,
    2,
    (states) => {
      assert.ok(states.some(({ named }) => speed(named["plate-4"]) > 1));
      // The bullet gives its momentum to a plate a hundred times as heavy.
      assert.ok(states.at(-1).bodies.every((body) => speed(body) < 10 && body.position[2] > -9));
    },
  ],
  shapes: [2, 120, (states) => assert.ok(states.at(-1).bodies.every(({ position: [, y] }) => y > 0 && y < 1.3))],
  rings: [
    3,
    30,
    (states) => {
      for (const { bodies } of states)
        assert.ok(bodies.slice(1).every((ring, index) => distance(ring.position, bodies[index].position) < 0.85));
      assert.ok(states.at(-1).bodies.every(({ position }) => position[1] > 1));
    },
  ],
  knots: [3, 180, (states) => assert.ok(states.at(-1).bodies.every(({ position: [, y] }) => y > 0.2 && y < 4))],
  gears: [
    4,
    6,
    (states) => {
      const late = states.slice(10);
      const spin = (teeth) =>
        late.reduce((sum, { named }) => sum + named[`gear-${teeth}`].angular_velocity[2], 0) / late.length;
      near([12, 24, 14, 18].map(spin), [1, -12 / 24, 12 / 14, -12 / 18], 0.08);
    },
  ],
  terrain: [
    3,
    180,
    (states) => assert.ok(states.at(-1).bodies.filter(({ position: [, y] }) => Math.abs(y) < 8).length >= 60),
  ],
  integrators: [
    9.9,
    2,
    (states) => {
      // A spring that is let go at rest swings as far as its weight stretches it: mg / k.
      const swing = (name) => {
        const ys = states.slice(-50).map(({ named }) => named[name].points[1][1]);
        return (Math.max(...ys) - Math.min(...ys)) / 2 / (9.81 / 15);
      };
      near(["euler", "midpoint", "rk4"].map(swing), [1, 1, 1], 0.03);
      assert.ok(swing("forward_euler") > 2.5 && swing("implicit") < 0.4);
    },
  ],
  flag: [3, 60, (states) => assert.ok(Math.max(...states.at(-1).named.flag.points.map(([x]) => x)) > 2)],
  cloth: [
    3,
    180,
    (states) => {
      const ys = heights(states.at(-1).named.cloth);
      assert.ok(Math.max(...ys) > 2.2 && Math.max(...ys) < 2.8 && Math.min(...ys) < 1.6);
    },
  ],
  bridge: [
    3,
    15,
    (states) => {
      assert.ok(states.at(-1).bodies.every(({ position: [, y] }) => y > 2.2));
      // Nothing touches a hand rope, so it hangs still.
      for (const { soft } of states) near(heights(soft[1]), heights(states[0].soft[1]), 0.05);
    },
  ],
  hair: [
    1,
    60,
    (states) => {
      const { head, mane, pompom } = states.at(-1).named;
      near(pompom.position[1], 0.3, 0.05);
      assert.ok(
        mane.points.every((point) => distance(point, head.position) > 0.39 && distance(point, head.position) < 1.33),
      );
    },
  ],
  jelly: [
    2,
    120,
    (states) =>
      assert.ok(
        states.at(-1).soft.every((solid) => Math.min(...heights(solid)) > -0.02 && Math.max(...heights(solid)) < 3),
      ),
  ],
  wall: [
    2.5,
    30,
    (states) => {
      staysPut(states.slice(0, 4));
      assert.ok(states.some(({ events }) => events.some(({ type }) => type === "break")));
    },
  ],
};

test("every demo has a promise here, a picture, a title and a cap on spawning", async () => {
  const names = await server.demos();
  assert.deepEqual([...names].sort(), Object.keys(PROMISES).sort());
  for (const name of names) {
    const { data, max_spawned } = await server.demo(name);
    const picture = await fetch(new URL(`pictures/${name}.webp`, server.url));
    assert.ok(data.title && max_spawned > 0, name);
    assert.equal(picture.headers.get("content-type"), "image/webp", name);
    await picture.arrayBuffer();
  }
});

for (const [name, [seconds, every, check]] of Object.entries(PROMISES)) {
  test(`the ${name} demo keeps its promise`, async () => check(trace(await server.demo(name), seconds, every)));
}
