// What the benchmarks' scenes are built from.
import { range, sheet } from "./meshes.mjs";

export const box = (x, y = x, z = x) => ({ type: "box", size: [x, y, z] });
export const sphere = (radius) => ({ type: "sphere", radius });
export const capsule = (radius, length) => ({ type: "capsule", radius, length });
export const cylinder = (radius, height) => ({ type: "cylinder", radius, height });
export const compound = (parts) => ({ type: "compound", parts });
export const fixed = (shape, position) => ({ motion: "static", shape, position });
export const floor = fixed({ type: "plane" });

export const between = (random, low, high) => low + (high - low) * random();
export const add = (a, b) => a.map((value, axis) => value + b[axis]);
export const scaled = (vector, factor) => vector.map((value) => value * factor);
const cross = ([ax, ay, az], [bx, by, bz]) => [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
export const turn = (axis, angle) => [...scaled(axis, Math.sin(angle / 2)), Math.cos(angle / 2)];
export const rotate = (q, vector) => add(vector, scaled(cross(q, add(cross(q, vector), scaled(vector, q[3]))), 2));

export function tub(half, height) {
  const walls = [-half - 0.5, half + 0.5].flatMap((out) => [
    fixed(box(1, height, 2 * half + 2), [out, height / 2, 0]),
    fixed(box(2 * half + 2, height, 1), [0, height / 2, out]),
  ]);
  return [floor, ...walls];
}

export function grid(side, layers, pitch, base) {
  const line = range(side).map((index) => (index - (side - 1) / 2) * pitch);
  return range(layers).flatMap((layer) => line.flatMap((x) => line.map((z) => [x, base + layer * pitch, z])));
}

/** A bowl with waves of that height, as a static mesh. `level` is the bowl's own height at a place. */
export function terrain(random, size, cells, height, wavelength) {
  const [a, b] = range(2).map(() => (2 * Math.PI) / (wavelength * between(random, 0.8, 1.2)));
  const level = (x, z) => (30 * (x * x + z * z)) / size ** 2;
  const ground = sheet(size, cells, (x, z) => height * Math.sin(a * x) * Math.cos(b * z) + level(x, z));
  return { meshes: { ground }, land: { ...fixed({ type: "mesh", mesh: "ground" }), friction: 0.9 }, level };
}

/** Eleven parts on ten joints with limits, of about 70 kg at size 1. */
export function ragdoll(name, at, size, rotation) {
  const place = (point) => add(at, rotate(rotation, scaled(point, size)));
  const part = (label, radius, length, x, y) => ({
    name: `${name}-${label}`,
    shape: capsule(radius * size, length * size),
    position: place([x, y, 0]),
    rotation,
  });
  const tie = (a, b, x, y, axis) => ({
    a: `${name}-${a}`,
    b: `${name}-${b}`,
    anchor: place([x, y, 0]),
    axis: rotate(rotation, axis),
  });
  const ball = (a, b, x, y, cone, twist) => ({
    type: "ball",
    ...tie(a, b, x, y, [0, 1, 0]),
    cone,
    twist: [-twist, twist],
  });
  const hinge = (a, b, x, y, limits) => ({ type: "hinge", ...tie(a, b, x, y, [1, 0, 0]), limits });
  const bodies = [
    part("hips", 0.14, 0.08, 0, 1.03),
    part("chest", 0.15, 0.15, 0, 1.36),
    part("head", 0.1, 0.04, 0, 1.7),
  ];
  const joints = [ball("chest", "hips", 0, 1.17, 0.5, 0.4), ball("head", "chest", 0, 1.58, 0.6, 0.8)];
  for (const side of [-1, 1]) {
    const [thigh, shin, arm, hand] = ["thigh", "shin", "arm", "hand"].map((label) => label + side);
    const [hip, shoulder] = [0.1 * side, 0.23 * side];
    bodies.push(part(thigh, 0.075, 0.3, hip, 0.7), part(shin, 0.055, 0.34, hip, 0.25));
    bodies.push(part(arm, 0.05, 0.2, shoulder, 1.35), part(hand, 0.04, 0.26, shoulder, 1.03));
    joints.push(ball(thigh, "hips", hip, 0.92, 0.9, 0.3), hinge(shin, thigh, hip, 0.48, [0, 2.2]));
    joints.push(ball(arm, "chest", shoulder, 1.5, 1.4, 0.6), hinge(hand, arm, shoulder, 1.2, [-2.3, 0]));
  }
  return { bodies, joints };
}

/** One scene, which never sleeps, from fragments of scenes. */
export const assemble = (...fragments) => ({
  ...Object.assign({ sleep: false }, ...fragments),
  bodies: fragments.flatMap(({ bodies = [] }) => bodies),
  joints: fragments.flatMap(({ joints = [] }) => joints),
});
