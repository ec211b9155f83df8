// Scenes for prediction, and a player who draws them at 60 frames a second.
import { setTimeout as sleep } from "node:timers/promises";
import { floor } from "./serve.mjs";

export const box = (size, position, keys = {}) => ({ shape: { type: "box", size }, position, ...keys });
const fixed = (size, position) => box(size, position, { motion: "static" });

export const walker = (position, keys = {}) => ({
  name: "me",
  controller: "ada",
  motion: "walker",
  shape: { type: "capsule", radius: 0.3, length: 1.2 },
  position,
  mass: 80,
  ...keys,
});

const wheel = (x, z) => ({ position: [x, -0.2, z], radius: 0.35, steer: z > 0 ? 0.5 : 0, drive: true });
export const car = box([1.8, 0.5, 3.6], [0, 0.8, 0], {
  name: "me",
  controller: "ada",
  mass: 1000,
  vehicle: { wheels: [wheel(-0.9, 1.3), wheel(0.9, 1.3), wheel(-0.9, -1.3), wheel(0.9, -1.3)] },
});

const walls = (half) =>
  [-1, 1].flatMap((side) => [
    fixed([1, 9, 2 * half], [side * half, 4.5, 0]),
    fixed([2 * half, 9, 1], [0, 4.5, side * half]),
  ]);
const stairs = [0, 1, 2, 3].map((step) => fixed([4 - 0.5 * step, 0.2, 9], [3 + 0.25 * step, 0.1 + 0.2 * step, 0]));
const keys = [0, 2, 4].map((time) => ({ time, position: [-3, time === 2 ? 1.5 : -0.1, 0] }));
const lift = box([3, 0.2, 9], keys[0].position, { name: "lift", motion: "kinematic", path: { keys, loop: true } });

/** Walls, stairs and a lift. */
export const yard = { players: {}, bodies: [floor, ...walls(5), ...stairs, lift, walker([0, 0.9, 0])] };

const ball = { name: "ball", shape: { type: "sphere", radius: 1 }, position: [0.3, 1, 9], mass: 20, restitution: 0.5 };
export const pitch = { players: {}, bodies: [floor, ...walls(14), car, ball] };

/** 200 boxes that never sleep, with the player among them. */
export const crowd = {
  players: {},
  sleep: false,
  bodies: [
    floor,
    ...walls(5),
    box([0.4, 0.4, 0.4], [-3.6, 0.2, -3.6], { density: 100, repeat: { count: [10, 2, 10], step: [0.8, 0.41, 0.8] } }),
    walker([0, 2, 0]),
  ],
};

/** Calls `decide` before every sixth frame for an input. Resolves to the milliseconds that each frame's prediction took. */
export async function play(world, seconds, decide) {
  const times = [];
  for (const start = performance.now(); times.length < 60 * seconds; ) {
    if (times.length % 6 === 0) world.input(decide(times.length / 60)).catch(() => {});
    const now = performance.now();
    world.interpolate(now);
    times.push(performance.now() - now);
    await sleep(start + (times.length * 1000) / 60 - performance.now());
  }
  return times;
}

/** Crosses the yard from wall to wall, with a jump now and then. */
export const roam = (time) => ({
  move: [Math.sin(1.1 * time) > 0 ? 1 : -1, Math.cos(0.7 * time)],
  jump: Math.round(10 * time) % 17 === 16,
});
