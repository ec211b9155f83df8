// The C encoder against the TypeScript decoder, on random histories.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { decodeMulti } from "@msgpack/msgpack";
import { binary } from "../e2e/support/serve.mjs";
import { load } from "../web-client/load.mjs";
import { assertWithinTolerance } from "./tolerance.mjs";

const { PackedDecoder } = await load("src/packed/decoder.ts");

function history(seed) {
  const bytes = execFileSync(join(dirname(binary), "tests/packed_histories"), [String(seed)], { maxBuffer: 2 ** 26 });
  const frames = [...decodeMulti(bytes)];
  return Array.from({ length: frames.length / 4 }, (_, tick) => {
    const [moved, packed, everything, key] = frames.slice(4 * tick, 4 * tick + 4);
    return { moved, packed, everything, key };
  });
}

test("a viewer that follows a chain sees every state within the tolerance", () => {
  for (let seed = 1; seed <= 6; seed++) {
    const [first, ...rest] = history(seed);
    const decoder = new PackedDecoder();
    assertWithinTolerance(decoder.decode(first.key.data, true), first.everything);
    for (const { packed, moved } of rest) {
      const decoded = decoder.decode(packed.data, false);
      for (const rows of [decoded.bodies, decoded.soft]) rows.sort(([a], [b]) => a - b);
      assertWithinTolerance(decoded, moved);
      assert.equal(decoded.partial, moved.partial);
    }
  }
});

test("a viewer that joins late sees exactly what one sees that was always there", () => {
  for (let seed = 13; seed <= 15; seed++) {
    const ticks = history(seed);
    const [early, late] = [new PackedDecoder(), new PackedDecoder()];
    early.decode(ticks[0].key.data, true);
    late.decode(ticks[0].key.data, true);
    ticks.slice(1).forEach(({ packed, key, everything }, index) => {
      assert.deepEqual(late.decode(packed.data, false), early.decode(packed.data, false));
      if (index % 17 === 0) assertWithinTolerance(late.decode(key.data, true), everything);
    });
  }
});

test("a stream must start with a key frame", () => {
  assert.throws(() => new PackedDecoder().decode(history(1)[1].packed.data, false), /key frame/);
});

test("a frame that is cut short is refused", () => {
  const { data } = history(1)[50].key;
  for (const length of [0, 1, data.length >> 1, data.length - 5]) {
    assert.throws(() => new PackedDecoder().decode(data.subarray(0, length), true), /damaged/);
  }
});
