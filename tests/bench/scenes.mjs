// The scenes that speed and bandwidth are measured on.
import { animal, range, sheet } from "./meshes.mjs";
import { box, fixed, floor, grid, sphere, tub } from "./parts.mjs";
import { randomUnit, seeded } from "./random.mjs";

/** 10 × side² cubes and spheres that a paddle never lets rest. */
export function stir(side = 10, half = 8) {
  const paddle = {
    name: "paddle",
    motion: "kinematic",
    shape: box(2 * half - 2, 1.5, 0.4),
    position: [0, 0.75, 0],
    angular_velocity: [0, 8 / half, 0],
  };
  const loose = grid(side, 10, 0.8, 2.5).map((position, i) => ({ shape: i % 2 ? sphere(0.25) : box(0.5), position }));
  return { bodies: [...tub(half, 10), paddle, ...loose] };
}

/** Cubes in one island, kept awake. */
export function pyramid(rows = 100) {
  const cubes = range(rows).flatMap((row) =>
    range(rows - row).map((i) => ({ shape: box(1), position: [i + (row - rows + 1) / 2, row + 0.5, 0] })),
  );
  return { sleep: false, bodies: [floor, ...cubes] };
}

/** Hulls of eight kinds, poured into a tub. */
export function rubble(count = 3000) {
  const random = seeded(1);
  const onEllipsoid = () => randomUnit(random, 3).map((value, axis) => value * [0.5, 0.35, 0.4][axis]);
  const kinds = range(8).map(() => ({ type: "hull", points: range(20).map(onEllipsoid) }));
  const hulls = grid(12, 21, 1.1, 1).map((position) => ({ shape: kinds[Math.floor(8 * random())], position }));
  return { sleep: false, bodies: [...tub(7, 20), ...hulls.slice(0, count)] };
}

/** side² spheres on ball joints, hanging from one edge. */
export function net(side = 60) {
  const bodies = [];
  const joints = [];
  for (const j of range(side)) {
    for (const i of range(side)) {
      const name = `${i}-${j}`;
      bodies.push({ name, motion: j ? "dynamic" : "static", shape: sphere(0.3), position: [i, 0, j] });
      if (j && i) joints.push({ type: "ball", a: name, b: `${i - 1}-${j}`, anchor: [i - 0.5, 0, j] });
      if (j) joints.push({ type: "ball", a: name, b: `${i}-${j - 1}`, anchor: [i, 0, j - 0.5] });
    }
  }
  return { sleep: false, bodies, joints };
}

/** Spheres, boxes and capsules tumbling over 32,768 triangles. */
export function hills(count = 3000) {
  const ground = sheet(120, 128, (x, z) => Math.sin(x / 3) * Math.cos(z / 4) + (x * x + z * z) / 250);
  const kinds = [sphere(0.4), box(0.7), { type: "capsule", radius: 0.25, length: 0.6 }];
  const loose = grid(32, 3, 1.5, 7).map((position, i) => ({ shape: kinds[i % 3], position }));
  return {
    sleep: false,
    meshes: { ground },
    bodies: [fixed({ type: "mesh", mesh: "ground" }), ...loose.slice(0, count)],
  };
}

/** Concave meshes piled in a tub, 25 to a layer. The mesh should be closed, and up to 2 m across. */
export function herd(mesh = animal(), layers = 8) {
  const random = seeded(2);
  const shape = { type: "mesh", mesh: "animal", scale: 0.6 };
  const animals = grid(5, layers, 1.6, 1).map((position) => ({ shape, position, rotation: randomUnit(random, 4) }));
  return { sleep: false, meshes: { animal: mesh }, bodies: [...tub(4, 15), ...animals] };
}

/** A cloth of side² points that falls over a sphere and folds on itself. */
export function drape(side = 64) {
  const cloth = {
    type: "cloth",
    name: "cloth",
    origin: [-1.5, 1.6, -1.5],
    u: [3, 0, 0],
    v: [0, 0, 3],
    resolution: [side, side],
    mass: 1.5,
  };
  return { sleep: false, bodies: [floor, fixed(sphere(0.5), [0, 1, 0])], soft: [cloth] };
}

export const scenes = { stir, stir_10k: () => stir(32, 20), pyramid, rubble, net, hills, herd, drape };
