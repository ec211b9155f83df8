// What the packed stream promises of its rows.
import assert from "node:assert/strict";

function assertClose(got, want, from, to, tolerance) {
  for (let i = from; i < to; i++) {
    if (!(Math.abs(got[i] - want[i]) <= tolerance)) assert.fail(`id ${want[0]}, [${i}]: ${got[i]} for ${want[i]}`);
  }
}

function degreesBetween(p, q) {
  const chord = Math.min(...[1, -1].map((sign) => Math.hypot(...p.map((part, i) => part - sign * q[i]))));
  return (4 * Math.asin(chord / 2) * 180) / Math.PI;
}

const outline = (rows) => rows.map((row) => [row[0], row.length]);

export function assertWithinTolerance(decoded, plain) {
  assert.deepEqual([outline(decoded.bodies), outline(decoded.soft)], [outline(plain.bodies), outline(plain.soft)]);
  plain.bodies.forEach((want, index) => {
    const got = decoded.bodies[index];
    assertClose(got, want, 1, 4, 0.001);
    assert.ok(degreesBetween(got.slice(4, 8), want.slice(4, 8)) <= 0.5, `id ${want[0]} is turned too far`);
    assertClose(got, want, 8, want.length, 0.008);
  });
  plain.soft.forEach((want, index) => {
    assertClose(decoded.soft[index], want, 1, want.length, 0.001);
  });
}
