// Scenes like those of games. Each takes a random generator, which sets its sizes and masses.
import { range } from "./meshes.mjs";
import {
  add,
  assemble,
  between,
  box,
  capsule,
  compound,
  cylinder,
  floor,
  grid,
  ragdoll,
  rotate,
  sphere,
  terrain,
  tub,
  turn,
} from "./parts.mjs";
import { randomUnit } from "./random.mjs";

const CORNERS = [-1, 1].flatMap((z) => [1, -1].map((x) => [x, z]));
const loose = (...bodies) => assemble({ bodies: bodies.flat() });

function ragdolls(random) {
  const places = grid(6, 1, 4.5, 2.5).flatMap((foot) => range(5).map((layer) => add(foot, [0, 4.5 * layer, 0])));
  const dolls = places.map((at, i) => ragdoll(i, at, between(random, 0.85, 1.15), randomUnit(random, 4)));
  return assemble({ bodies: [floor] }, ...dolls);
}

function cars(random) {
  const { meshes, land, level } = terrain(random, 200, 128, 0.4, 14);
  const car = ([x, , z], i) => {
    const [y, speed] = [1.2 + level(x, z), between(random, 10, 30)];
    const chassis = {
      name: `${i}`,
      shape: box(1.6, 0.5, 3.8),
      position: [x, y + 0.35, z],
      mass: between(random, 800, 1400),
    };
    const wheels = CORNERS.map(([dx, dz], k) => ({
      name: `${i}-${k}`,
      shape: sphere(0.38),
      position: [x + dx, y, z + 1.3 * dz],
      mass: 20,
      friction: 1,
    }));
    const joints = wheels.map(({ name }) => ({
      type: "hinge",
      a: name,
      b: `${i}`,
      axis: [1, 0, 0],
      motor: { speed, max_force: 500 },
    }));
    return { bodies: [chassis, ...wheels], joints };
  };
  return assemble({ meshes, bodies: [land] }, ...grid(12, 1, 8, 0).map(car));
}

function rally(random) {
  const { meshes, land, level } = terrain(random, 400, 200, 0.4, 20);
  const wheels = CORNERS.map(([x, z]) => ({
    position: [0.85 * x, -0.3, 1.3 * z],
    radius: 0.35,
    steer: z > 0 ? 0.5 : 0,
    drive: z < 0,
  }));
  const vehicle = ([x, , z]) => ({
    shape: box(1.6, 0.5, 4),
    position: [x, 1.3 + level(x, z), z],
    mass: between(random, 800, 1400),
    vehicle: { wheels, max_torque: 1200 },
    throttle: between(random, 0.5, 1),
    steer: between(random, -0.3, 0.3),
  });
  return assemble({ meshes, bodies: [land, ...grid(15, 1, 14, 0).slice(0, 200).map(vehicle)] });
}

/** Links that stick out along x from a point of the world. */
function chain(name, start, count, length, link, joint) {
  const at = (links) => add(start, [length * links, 0, 0]);
  return {
    bodies: range(count).map((i) => ({ name: `${name}-${i}`, position: at(i + 0.5), ...link })),
    joints: range(count).map((i) => ({
      a: `${name}-${i}`,
      b: i ? `${name}-${i - 1}` : undefined,
      anchor: at(i),
      ...joint,
    })),
  };
}

function chains(random) {
  const length = between(random, 0.4, 0.6);
  const [link, hinge] = [{ shape: box(length, 0.15, 0.15) }, { type: "hinge", axis: [0, 0, 1] }];
  return assemble(...range(200).map((i) => chain(i, [0, 9, i], 12, length, link, hinge)));
}

function wreckers(random) {
  const wrecker = (i) => {
    const links = chain(i, [0, 8.2, 5 * i], 11, 0.6, { shape: box(0.6, 0.12, 0.12), mass: 10 }, { type: "ball" });
    Object.assign(links.bodies.at(-1), {
      shape: sphere(0.6),
      position: [6.6, 8.2, 5 * i],
      mass: between(random, 1500, 4000),
    });
    const places = range(30).map((k) => [
      -2.35 + 0.7 * (k % 2),
      0.35 + 0.7 * Math.floor(k / 6),
      5 * i + 0.7 * ((k % 3) - 1),
    ]);
    return [links, { bodies: places.map((position) => ({ shape: box(0.7), position, density: 150 })) }];
  };
  return assemble({ bodies: [floor] }, ...range(40).flatMap(wrecker));
}

function logs(random) {
  const { meshes, land, level } = terrain(random, 150, 200, 0.4, 8);
  const height = between(random, 0.8, 1);
  const ring = (i, y) => range(6).map((k) => rotate(turn([0, 1, 0], (k * Math.PI) / 3), [0.7 * 0.95 ** i, y, 0]));
  const slice = (i) => ({
    shape: { type: "hull", points: [...ring(i, 0), ...ring(i + 1, height)] },
    position: [0, height * i, 0],
  });
  const shape = compound(range(22).map(slice));
  const log = ([x, , z]) => ({
    shape,
    position: [x, 1 + level(x, z), z],
    angular_velocity: [between(random, -1, 1), 0, between(random, -1, 1)],
  });
  return assemble({ meshes, bodies: [land, ...grid(7, 1, 9, 0).slice(0, 48).map(log)] });
}

function ballPit(random) {
  const kinds = [sphere(between(random, 0.18, 0.25)), sphere(0.33), capsule(0.15, 0.4)];
  const restitution = between(random, 0.3, 0.6);
  const ball = (at, i) => ({
    shape: kinds[i % 3],
    position: add(at, [0.03 * Math.sin(i), 0, 0.03 * Math.cos(i)]),
    restitution,
  });
  return loose(tub(7, 20), grid(16, 20, 0.8, 1).map(ball));
}

function mixedSizes(random) {
  const thing = (position) => {
    const size = 0.12 * 10 ** random();
    return { shape: random() < 0.5 ? box(size) : sphere(size / 2), position };
  };
  return loose(tub(8, 25), grid(11, 17, 1.3, 1).slice(0, 2000).map(thing));
}

function blast(random) {
  const brick = (wall, row, i) => ({
    shape: box(0.5, 0.25, 0.25),
    position: [0.5 * i + 0.25 * (row % 2) - 5, 0.125 + 0.25 * row, -4 * wall],
    density: 1800,
  });
  const bricks = range(10).flatMap((wall) => range(10).flatMap((row) => range(20).map((i) => brick(wall, row, i))));
  const shot = (i) => ({
    shape: sphere(0.15),
    position: [between(random, -5, 5), between(random, 0.5, 2.4), 2 - 4 * (i % 10)],
    velocity: [0, 0, -between(random, 50, 70)],
    density: 7800,
  });
  const script = range(100).map((i) => ({ time: 0.2 + 0.04 * i, op: "spawn", bodies: [shot(i)] }));
  return assemble({ bodies: [floor, ...bricks], script });
}

function washer(random) {
  const turns = range(36).map((i) => turn([0, 0, 1], (2 * Math.PI * i) / 36));
  const staves = turns.map((rotation) => ({
    shape: box(1.45, 0.5, 12),
    position: rotate(rotation, [0, 8, 0]),
    rotation,
  }));
  const lids = [-6, 6].map((z) => ({ shape: box(17, 17, 0.5), position: [0, 0, z] }));
  const drum = {
    motion: "kinematic",
    shape: compound([...staves, ...lids]),
    position: [0, 13, 0],
    angular_velocity: [0, 0, between(random, 0.4, 0.7)],
  };
  return loose(
    drum,
    grid(16, 16, 0.6, 8.5).map((position) => ({ shape: box(0.4), position })),
  );
}

function furniture(random) {
  const legs = (x, z, height) =>
    CORNERS.map(([i, k]) => ({ shape: box(0.07, height, 0.07), position: [i * x, -height / 2, k * z] }));
  const table = compound([{ shape: box(1.4, 0.06, 0.8) }, ...legs(0.6, 0.32, 0.7)]);
  const back = { shape: box(0.45, 0.5, 0.05), position: [0, 0.25, -0.2] };
  const chair = compound([{ shape: box(0.45, 0.05, 0.45) }, back, ...legs(0.19, 0.19, 0.45)]);
  const piece = (position) => ({
    shape: random() < 0.5 ? table : chair,
    position,
    rotation: randomUnit(random, 4),
    density: 600,
  });
  return loose(tub(7, 25), grid(7, 11, 1.9, 1.2).slice(0, 500).map(piece));
}

function barrels(random) {
  const barrel = (position) => ({ shape: cylinder(0.3, 0.9), position, rotation: randomUnit(random, 4) });
  return loose(tub(7, 25), grid(11, 13, 1.15, 1).slice(0, 1500).map(barrel));
}

function match(random) {
  const { meshes, land } = terrain(random, 60, 64, 0.2, 9);
  const dolls = grid(4, 1, 4.5, 4).map((at, i) => ragdoll(i, at, 1, randomUnit(random, 4)));
  const thing = (position, i) =>
    i % 11
      ? { shape: box(between(random, 0.4, 0.9)), position, density: 300 }
      : { shape: sphere(0.3), position, density: 300, restitution: 0.7 };
  return assemble({ meshes, bodies: [land, ...grid(11, 1, 1.6, 8).slice(0, 110).map(thing)] }, ...dolls);
}

/** Four kinds of body that the seed picks, each with its shape, size, density, bounce and speed, on a floor or a terrain. */
function medley(random) {
  const pick = (list) => list[Math.floor(list.length * random())];
  const shapes = [
    (size) => sphere(size / 2),
    (size) => box(...range(3).map(() => size * between(random, 0.2, 0.7))),
    (size) => capsule(size / 5, size / 2),
    (size) => cylinder(size * between(random, 0.15, 0.35), size * between(random, 0.2, 0.7)),
    (size) => ({
      type: "hull",
      points: range(pick([8, 16, 32])).map(() => randomUnit(random, 3).map((value) => (value * size) / 2)),
    }),
    (size) => compound([box(size, size / 5, size / 5), box(size / 5, size / 5, size)].map((shape) => ({ shape }))),
  ];
  const thing = () => {
    const keys = {
      shape: pick(shapes)(between(random, 0.4, 1.6)),
      density: pick([300, 1000, 2500]),
      restitution: pick([0, 0, 0.5]),
    };
    return (position, rotation, velocity) => ({ bodies: [{ ...keys, position, rotation, velocity }] });
  };
  const doll = (position, rotation) =>
    ragdoll(position.join(), add(position, rotate(rotation, [0, -0.9, 0])), 1, rotation);
  const kinds = [thing(), thing(), thing(), random() < 0.3 ? doll : thing()];
  const speed = pick([0, 3, 10]);
  const { meshes, land } = terrain(random, 120, pick([40, 160]), 0.4, 10);
  const ground = random() < 0.5 ? { bodies: tub(14, 40) } : { meshes, bodies: [land] };
  const thrown = (position) =>
    pick(kinds)(
      position,
      randomUnit(random, 4),
      randomUnit(random, 3).map((value) => value * speed),
    );
  return assemble(ground, ...grid(12, pick([2, 4, 8]), 2.1, 3).map(thrown));
}

export const gameScenes = {
  ragdolls,
  cars,
  rally,
  chains,
  wreckers,
  logs,
  ball_pit: ballPit,
  mixed_sizes: mixedSizes,
  blast,
  washer,
  furniture,
  barrels,
  match,
  medley,
};
