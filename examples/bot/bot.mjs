// A bot that plays sumo: it runs at the nearest player, and turns back when it nears the edge.
// Usage: node bot.mjs [SERVER]
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "carom-client";

const PUSH = 700; // N
const SAFE_RADIUS = 4.8; // m
const LOOK_AHEAD = 0.6; // s

const world = await connect(process.argv[2] ?? "http://127.0.0.1:8080", "sumo", { velocities: true });
let myId;

world.on("contact", ({ a, b, impulse }) => {
  const player = world.body(a === myId ? b : a)?.data?.player;
  if ((a === myId || b === myId) && player) console.log(`hit ${player} with ${impulse.toFixed(0)} N·s`);
});

function join() {
  const shape = { type: "sphere", radius: 0.6 };
  const data = { player: "Bot", score: 0 };
  return world.spawn({
    bodies: [{ shape, data, position: [0, 2, 0], mass: 80, linear_damping: 0.8, access: "owner", transient: true }],
  });
}

function aim({ position: [x, , z], velocity: [vx, , vz] = [0, 0, 0] }) {
  const [soonX, soonZ] = [x + LOOK_AHEAD * vx, z + LOOK_AHEAD * vz];
  const ways = [...world.bodies.values()]
    .filter(({ id, data }) => id !== myId && data?.player)
    .map(({ position }) => [position[0] - x, position[2] - z])
    .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
  const [dx, dz] = ways.length > 0 && Math.hypot(soonX, soonZ) < SAFE_RADIUS ? ways[0] : [-soonX, -soonZ];
  const strength = PUSH / Math.max(Math.hypot(dx, dz), 1);
  return [dx * strength, 0, dz * strength];
}

for (;;) {
  const me = world.body(myId);
  try {
    if (me?.owner === world.client) await world.set({ body: myId, force: aim(me) });
    else [myId] = (await join()).ids;
  } catch (error) {
    // The ball may have just fallen, or the connection may be coming back.
    if (error.code !== "not_found" && error.code !== "disconnected") throw error;
  }
  await sleep(100);
}
