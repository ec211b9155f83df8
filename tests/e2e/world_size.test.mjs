// The limits in bytes, and worlds at the end of their ids, on a real server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { join } from "./support/client.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";

const sphere = { type: "sphere", radius: 0.5 };
const row = (count, keys) => ({
  bodies: [{ shape: sphere, repeat: { count: [count, 1, 1], step: [2, 0, 0] }, ...keys }],
});

test("a spawn past a world's size, or past that of all worlds, is refused by the flag's name", async (t) => {
  const { url } = await serve(t, { a: {}, b: {} }, ["--max-world-size", "2M", "--max-total-size", "3M"]);
  const [a, b] = [await join(t, url, "a"), await join(t, url, "b")];
  await assert.rejects(a.spawn(row(500)), { code: "limit", message: /--max-world-size/ });
  await a.spawn(row(350));
  await assert.rejects(b.spawn(row(350)), { code: "limit", message: /--max-total-size/ });
  await a.reset();
  await b.spawn(row(350));
});

test("by default, 4 KB of data cannot be repeated on every body that a world may have", async (t) => {
  const world = await join(t, (await serve(t, { w: {} })).url, "w");
  const repeat = { count: [499, 1, 499], step: [2, 0, 2] };
  await assert.rejects(world.spawn(row(1, { repeat, data: "x".repeat(4000) })), { code: "limit" });
  await world.ping();
});

test("viewers follow a body with the last id, in every format", async (t) => {
  const id = 2 ** 32 - 2;
  const { url } = await serve(t, {
    w: {
      gravity: [0, 0, 0],
      bodies: [
        { ...floor, id: 1, position: [0, -9, 0] },
        { id, shape: sphere, velocity: [9, 0, 0] },
      ],
    },
  });
  for (const format of ["plain", "packed"]) {
    const world = await join(t, url, "w", { format });
    const [start] = world.body(id).position;
    await eventually(() => world.body(id).position[0] > start + 1);
  }
});
