// When a link gives a silent socket up. The test turns the watchdog's clock by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { load } from "./load.mjs";

const { Link } = await load("src/link.ts");
const [CONNECTING, OPEN] = [0, 1];

function linkIn(readyState) {
  const link = { socket: { readyState, OPEN, close() {} }, lost: false };
  const { setInterval } = globalThis;
  globalThis.setInterval = (check, period) => {
    link.wait = (milliseconds) => {
      for (let time = period; time <= milliseconds; time += period) check();
    };
  };
  const lost = () => {
    link.lost = true;
  };
  new Link(link.socket, { message() {}, lost });
  globalThis.setInterval = setInterval;
  return link;
}

test("a handshake that hangs is given up", () => {
  const link = linkIn(CONNECTING);
  link.wait(10_000);
  assert.ok(!link.lost);
  link.wait(10_000);
  assert.ok(link.lost);
});

test("the first message may take any time, and a silence after it may not", () => {
  const link = linkIn(OPEN);
  link.wait(600_000);
  assert.ok(!link.lost);
  link.socket.onmessage({ data: encode({ type: "status" }) });
  link.wait(20_000);
  assert.ok(link.lost);
});
