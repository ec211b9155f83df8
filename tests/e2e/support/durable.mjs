// A server with a --data folder of its own, and the world "w" on it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { box, sphere, tub } from "../../bench/parts.mjs";
import { carom } from "./command.mjs";
import { serve, temporaryFolder } from "./serve.mjs";
import { http } from "./wire.mjs";
import { ADMIN, world } from "./world.mjs";

export const boxes = {
  shape: box(0.5),
  position: [-1, 1, -1],
  rotation: [1, 2, 3, 9],
  repeat: { count: [3, 4, 3], step: [0.9, 0.9, 0.9] },
};
export const spinner = { motion: "kinematic", shape: box(3, 0.3, 0.3), angular_velocity: [0, 2, 0] };
export const heap = { bodies: [...tub(2, 10), spinner, boxes] };
export const spawn = (name, keys) => ({ bodies: [{ name, shape: sphere(0.3), position: [0, 6, 0], ...keys }] });
export const fileIn = (data) => join(data, "carom.sqlite");

/** `restart` kills or stops the server and starts another. With a `scene` of null, it hosts the demos. */
export async function durable(t, scene = heap, flags = []) {
  const data = join(temporaryFolder(t), "new/data");
  const host = {
    data,
    async start(next = scene, more = flags) {
      host.server = await serve(t, next ? { w: next } : {}, ["--data", data, ...ADMIN, ...more]);
      return Object.assign(host, world(host.server));
    },
    async restart(signal, ...settings) {
      await host.server.stop(signal);
      return host.start(...settings);
    },
    call: (method, name, body) =>
      http(host.server, method, `worlds/${name}`, body, { headers: { authorization: "Bearer a" } }),
    names: async () => (await host.scene()).bodies.map((body) => body.name).filter(Boolean),
    /** A limit of 1 byte on the size of files makes every write fail, as on a full disk. */
    limitFiles: (size) => execFileSync("prlimit", ["--pid", host.server.child.pid, `--fsize=${size}:`]),
  };
  return host.start();
}

export async function pauseAtStart(host) {
  await host.do("configure", { paused: true });
  await host.do("reset");
}

/** The message with which a server refuses to start on the folder. */
export function refusal(data) {
  const { status, stdout, stderr } = carom(["serve", "--port", 0, "--data", data]);
  assert.deepEqual([status, stdout], [1, ""], stderr);
  return stderr;
}
