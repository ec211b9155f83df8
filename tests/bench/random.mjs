// Seeded random geometry, so that every run measures the same scene.

/** Returns a function that gives numbers in (0, 1), by Park and Miller's generator. */
export function seeded(seed) {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 2654435761) % modulus;
  return () => {
    state = (state * 48271) % modulus;
    return state / modulus;
  };
}

/** A uniform unit vector: a direction in three dimensions, a rotation in four. */
export function randomUnit(random, dimensions) {
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const vector = Array.from({ length: dimensions }, normal);
  return vector.map((value) => value / Math.hypot(...vector));
}
