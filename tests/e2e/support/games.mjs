// The example games, and a bot for car football.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./serve.mjs";

export const gameFile = (game, name) => join(root, "examples", game, name);

/** The scene, such that it can be served from any folder. */
export function gameScene(game) {
  const scene = JSON.parse(readFileSync(gameFile(game, `${game}.json`), "utf8"));
  return { ...scene, rules: { file: gameFile(game, scene.rules.file) } };
}

export const bodyOf = (world, player = world.player) =>
  [...world.bodies.values()].find(({ controller }) => controller === player);

/** The input that takes a car to a point, backing up if that lies close behind it. */
export function driveTo({ position, rotation: [x, y, z, w] }, [toX, toZ]) {
  const heading = Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));
  const [dx, dz] = [toX - position[0], toZ - position[2]];
  const toLeft = Math.atan2(Math.sin(Math.atan2(dx, dz) - heading), Math.cos(Math.atan2(dx, dz) - heading));
  if (Math.abs(toLeft) > 1.2 && Math.hypot(dx, dz) < 8) return { throttle: -1, steer: Math.sign(toLeft) };
  return { throttle: Math.abs(toLeft) < 0.5 ? 1 : 0.4, steer: Math.max(-1, Math.min(-1.5 * toLeft, 1)) };
}

/** Gets behind the ball, as seen from the goal that the team attacks, and then runs through it. */
export function chaseBall(car, ball, team) {
  const [x, , z] = ball.position;
  const [dx, dz] = [(team === "red" ? 33 : -33) - x, -z];
  const back = Math.min(0.5 * Math.hypot(x - car.position[0], z - car.position[2]), 6) / Math.hypot(dx, dz);
  return driveTo(car, [x - back * dx, z - back * dz]);
}
