import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { box, sphere, tub } from "../bench/parts.mjs";
import { seeded } from "../bench/random.mjs";
import { lines } from "./support/command.mjs";
import { eventually, serve, temporaryFolder } from "./support/serve.mjs";
import { watch } from "./support/wire.mjs";
import { ADMIN, world } from "./support/world.mjs";

const KILLS = process.env.CAROM_LONG === "1" ? 200 : 8;
const PLAYERS = 3;
const paddle = { motion: "kinematic", shape: box(3, 0.5, 0.3), angular_velocity: [0, 2, 0] };
const scene = { bodies: [...tub(2, 10), paddle] };

/** Replaces its body by the next, in one batch, until the server dies. `count` is the last that was acknowledged. */
async function play(connection, player) {
  for (;;) {
    const next = {
      name: `${player.name} ${player.count + 1}`,
      shape: sphere(0.3),
      position: [player.name / 2, 0.4, 1],
    };
    const removal = player.count ? [{ op: "remove", body: `${player.name} ${player.count}` }] : [];
    const reply = await connection
      .ask("batch", { ops: [...removal, { op: "spawn", bodies: [next] }] })
      .catch(() => null);
    if (!reply) return;
    if (reply.code === "rate_limited") continue;
    assert.equal(reply.type, "ok", reply.message);
    player.count++;
    player.tick = reply.tick;
  }
}

function checkAndCatchUp(player, { bodies, tick }) {
  const counts = bodies
    .filter(({ name }) => name?.startsWith(`${player.name} `))
    .map(({ name }) => Number(name.split(" ")[1]));
  assert.ok(counts.length <= 1, "half of a batch was stored");
  const [count = 0] = counts;
  assert.ok(
    count === player.count || count === player.count + 1,
    `${count} is stored, after ${player.count} was acknowledged`,
  );
  assert.ok(tick >= player.tick);
  player.count = count;
}

test(`${KILLS} kills at random moments under load lose nothing acknowledged, and leave one history that replays`, async (t) => {
  const data = temporaryFolder(t);
  const random = seeded(8);
  const players = Array.from({ length: PLAYERS }, (_, name) => ({ name, count: 0, tick: 0 }));
  let firstTick;
  for (let life = 0; life < KILLS; life++) {
    const server = await serve(t, { w: scene }, ["--data", data, ...ADMIN]);
    const hosted = world(server);
    const state = await hosted.scene();
    firstTick ??= state.tick;
    for (const player of players) checkAndCatchUp(player, state);
    const connections = await Promise.all(players.map(() => watch(t, server)));
    const playing = Promise.all(players.map((player, i) => play(connections[i], player)));
    if (life === 0) await eventually(() => players.every((player) => player.count > 0));
    await Promise.race([sleep(random() * 60), playing]);
    await server.stop("SIGKILL");
    await playing;
  }
  const hosted = world(await serve(t, { w: scene }, ["--data", data, ...ADMIN]));
  for (const player of players) checkAndCatchUp(player, await hosted.scene());
  assert.ok(players.every((player) => player.count > 0));
  writeFileSync(join(data, "history"), await hosted.history());
  const [first, last] = lines(["replay", join(data, "history"), "--every", 1e9]);
  assert.ok(first.tick <= firstTick && last.tick >= players[0].tick);
  t.diagnostic(`${players.reduce((sum, player) => sum + player.count, 0)} operations survived`);
});
