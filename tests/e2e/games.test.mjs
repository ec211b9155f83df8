// The example games, played by bots over a link with a round trip of 100 ± 20 ms, and headless.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { near } from "../web-client/checks.mjs";
import { join, library, next } from "./support/client.mjs";
import { lines } from "./support/command.mjs";
import { delayingProxy } from "./support/delaying-proxy.mjs";
import { bodyOf, chaseBall, driveTo, gameFile, gameScene } from "./support/games.mjs";
import { eventually, PATIENCE_MS, serve } from "./support/serve.mjs";
import { ADMIN } from "./support/world.mjs";

const patient = { timeout: 2 * PATIENCE_MS };
const INPUT_MS = 50;

/** Seats that many bots, who get one room, and an admin with no delay. */
async function gather(t, game, count) {
  const server = await serve(t, { [game]: gameScene(game) }, ADMIN);
  const { url } = await delayingProxy(t, server.port, 50, 10);
  const bots = [];
  while (bots.length < count) {
    const bot = await library.join(url, game, { WebSocket, velocities: true });
    t.after(() => bot.close());
    bots.push(bot);
  }
  const admin = await join(t, server.url, bots[0].name, { token: "a" });
  assert.equal(admin.players.size, count);
  return { server, bots, admin };
}

function steer(t, bot, decide) {
  const timer = setInterval(() => bodyOf(bot) && bot.input(decide(bodyOf(bot))).catch(() => {}), INPUT_MS);
  t.after(() => clearInterval(timer));
}

test("each game's page is under 150 lines", () => {
  for (const game of ["football", "shooter"]) {
    const page = ["index.html", "game.js"].map((name) => readFileSync(gameFile(game, name), "utf8")).join("");
    assert.ok(page.split("\n").length < 150, game);
  }
});

test("four bots play car football: red scores, all hear of it, and play starts again", patient, async (t) => {
  const { server, bots, admin } = await gather(t, "football", 4);
  assert.deepEqual(
    bots.map(({ team }) => team),
    ["red", "blue", "red", "blue"],
  );
  const [striker, ...others] = bots;
  const hasBanner = ({ data }) => data?.banner;
  const heard = Promise.all(bots.map((bot) => next(bot, "changed", hasBanner).then(({ data }) => data)));

  // The others make for the touchlines, so that the test does not hang on who wins a tussle.
  for (const bot of others) {
    const [x, , z] = bodyOf(admin, bot.player).position;
    steer(t, bot, (car) => (Math.abs(car.position[2]) > 10 ? { brake: 1 } : driveTo(car, [x / 4, z < 0 ? -15 : 15])));
  }
  await eventually(() => others.every(({ player }) => Math.abs(bodyOf(admin, player).position[2]) > 10));
  steer(t, striker, (car) => chaseBall(car, striker.body("ball"), "red"));
  for (const data of await heard) assert.deepEqual(data, { score: { red: 1, blue: 0 }, banner: "red scores" });

  await next(admin, "changed", ({ name, data }) => name === "pitch" && !data.banner);
  const { id } = bodyOf(admin, striker.player);
  await striker.leave();
  await eventually(() => !admin.body(id));
  assert.doesNotMatch(server.log, /football\.lua/);
});

test("headless, a car that drives straight on from each kick-off wins the match", () => {
  const script = [
    { time: 0, op: "join", player: "ada" },
    { time: 0, every: 0.5, op: "input", player: "ada", throttle: 1 },
  ];
  const states = lines(["run", "-", "--seconds", 40, "--every", 60], { input: { ...gameScene("football"), script } });
  const scores = states.map(({ state }) => state.score.red).filter((goals, i, all) => goals !== all[i - 1]);
  assert.deepEqual(scores.slice(0, 5), [0, 1, 2, 3, 0]);
  assert.deepEqual(
    states.flatMap(({ errors }) => errors),
    [],
  );
});

/** Fires at the middle of the runner as it is drawn, whenever that is at full speed. Resolves to the hits. */
async function volley(shooter, runner, shots, fields) {
  let hits = 0;
  for (let fired = 0; fired < shots; ) {
    await sleep(16);
    shooter.interpolate();
    const { position, velocity } = bodyOf(shooter, runner.player).smooth;
    if (Math.abs(velocity[0]) < 5.95 || Math.abs(position[0]) > 8) continue;
    const report = next(shooter, "message");
    const { applies } = await shooter.input({ data: { fire: [position[0], position[2]] }, ...fields });
    hits += (await report).data.hit === runner.player;
    fired++;
    while (shooter.tick < applies + 13) await sleep(16).then(() => shooter.interpolate()); // it reloads
  }
  return hits;
}

test("in the shooter, centred shots hit a runner at 6 m/s, and miss without lag compensation", patient, async (t) => {
  const { server, bots, admin } = await gather(t, "shooter", 2);
  const [shooter, runner] = bots;
  const setHealth = (health) => admin.setState({ state: { fighters: { [runner.player]: { health } } } });
  await admin.set({ body: bodyOf(admin, shooter.player).id, position: [0, 0.9, 6] });
  await admin.set({ body: bodyOf(admin, runner.player).id, position: [-10, 0.9, 14] });
  await setHealth(100);
  let way = 1;
  steer(t, runner, ({ position: [x] }) => {
    way = Math.abs(x) > 9 ? -Math.sign(x) : way;
    return { move: [way, 0] };
  });
  await eventually(() => shooter.interpolate() && bodyOf(shooter, runner.player).smooth.position[2] > 13.9);

  const hits = await volley(shooter, runner, 20);
  const hitsInThePresent = await volley(shooter, runner, 10, { seen: 1e9 });
  t.diagnostic(`${hits} of 20 hit; without lag compensation, ${hitsInThePresent} of 10`);
  assert.ok(hits >= 19, `${hits} of 20 hit`);
  assert.ok(hitsInThePresent <= 2, `${hitsInThePresent} of 10 hit`);

  const { id } = bodyOf(admin, runner.player);
  await setHealth(1);
  while (!(await volley(shooter, runner, 1)));
  await eventually(() => bodyOf(runner) && bodyOf(runner).id !== id);
  assert.deepEqual(runner.body("floor").data.scores, { [shooter.player]: 1, [runner.player]: 0 });
  assert.doesNotMatch(server.log, /shooter\.lua/);
});

test("headless, the shooter ignores nonsense, holds fire while reloading, and stops shots at a wall", () => {
  const fire = (time, data) => ({ time, op: "input", player: "ada", data });
  const put = (body, position) => ({ time: 0.1, op: "set", body, position });
  const scene = gameScene("shooter");
  const [{ bodies }] = lines(["run", "-", "--ticks", 0], { input: scene });
  const [ada, bo] = [1, 2].map((more) => bodies.at(-1).id + more);
  const script = [
    ...["ada", "bo"].map((player) => ({ time: 0, op: "join", player })),
    put(ada, [-2, 0.9, 8]),
    put(bo, [2, 0.9, 8]),
    ...["fire", { fire: 1 }, { fire: ["a", 2] }, { fire: [1e300, 0] }].map((data) => fire(0.5, data)),
    ...[1, 1.05, 1.1].map((time) => fire(time, { fire: [2, 8] })),
    { ...put(ada, [-2, 0.9, 2]), time: 1.5 },
    { ...put(bo, [2, 0.9, 2]), time: 1.5 },
    fire(2, { fire: [2, 2] }),
  ];
  const [end] = lines(["run", "-", "--seconds", 3], { input: { ...scene, script } });
  assert.deepEqual([end.state.fighters.bo.health, end.errors], [2, []]);
  near(end.state.fighters.ada.loaded_at, 2.2, 1e-9);
});
