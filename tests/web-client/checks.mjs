import assert from "node:assert/strict";

/** Takes numbers, or lists of them. */
export function near(actual, expected, tolerance) {
  const [found, wanted] = [actual, expected].map((value) => (typeof value === "number" ? [value] : [...value]));
  const close = found.length === wanted.length && found.every((each, i) => Math.abs(each - wanted[i]) <= tolerance);
  assert.ok(close, `${found} is not within ${tolerance} of ${wanted}`);
}

/** Positive for a closed mesh that faces outwards. */
export function volumeOf({ vertices, triangles }) {
  return triangles.reduce((sum, corners) => {
    const [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = corners.map((corner) => vertices[corner]);
    return sum + (ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)) / 6;
  }, 0);
}
