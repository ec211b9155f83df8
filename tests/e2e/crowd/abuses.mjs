// Well-formed operations that ask for far more than their size suggests. Each takes the visitor's dice, so that no two
// are alike.
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const sphere = (radius) => ({ type: "sphere", radius });
const box = (edge) => ({ type: "box", size: [edge, edge, edge] });
const above = (dice) => [dice.between(-8, 8), dice.between(1, 6), dice.between(-9, 4)];
const spawn = (dice, shape, keys) => ({ op: "spawn", bodies: [{ shape, position: above(dice), ...keys }] });
const grid = (side, step) => ({ count: [side, 1, side], step: [step, 0, step] });
const batch = (count, make) => ({ op: "batch", ops: times(count, make) });

const comb = (parts) => ({
  type: "compound",
  parts: times(parts, (i) => ({ shape: box(0.05), position: [(i % 16) / 8, ((i >> 4) % 16) / 8, (i >> 8) / 8] })),
});

/** Points spread over a sphere along the golden spiral, so that every one is a corner of their hull. */
const globe = (count) =>
  times(count, (i) => {
    const y = 1 - (2 * i + 1) / count;
    const radius = Math.sqrt(1 - y * y);
    return [radius * Math.cos(2.4 * i), y, radius * Math.sin(2.4 * i)].map((x) => Math.round(x * 1e4) / 1e4);
  });

function torus(rings, tube) {
  const at = (i, j) => (i % rings) * rings + (j % rings);
  const cells = times(rings * rings, (n) => [Math.floor(n / rings), n % rings]);
  const vertices = cells.map((cell) => {
    const [u, v] = cell.map((index) => (2 * Math.PI * index) / rings);
    const reach = 1 + tube * Math.cos(v);
    return [reach * Math.cos(u), tube * Math.sin(v), reach * Math.sin(u)].map((x) => Math.round(x * 1e4) / 1e4);
  });
  const triangles = cells.flatMap(([i, j]) => [
    [at(i, j), at(i, j + 1), at(i + 1, j)],
    [at(i + 1, j), at(i, j + 1), at(i + 1, j + 1)],
  ]);
  return { vertices, triangles };
}

const sweep = (dice, shape) => ({
  op: "sweep",
  shape,
  from: { position: [-9, dice.between(0.5, 3), -7] },
  to: { position: [9, dice.between(0.5, 3), -7], rotation: [0, 1, 0, 0] },
});

/** The id of one of the first bodies of a demo, which may have gone or may be protected. */
const anyBody = (dice) => dice.whole(1, 40);

export const ABUSES = {
  "a key that breaks decoders": (dice) => ({ op: "set", body: anyBody(dice), data: JSON.parse('{"__proto__": 1}') }),
  "a mesh name that breaks decoders": () => ({ op: "spawn", meshes: { ["__proto__"]: torus(4, 0.3) } }),
  "repeated voxels": (dice) => {
    const filled = times(dice.pick([50, 6000]), (i) => [
      2 * (i % 20),
      2 * (Math.floor(i / 20) % 20),
      2 * Math.floor(i / 400),
    ]);
    return spawn(dice, { type: "voxels", cell: 0.02, filled }, { repeat: grid(dice.pick([3, 14, 70]), 1) });
  },
  "a repeated hull": (dice) =>
    spawn(dice, { type: "hull", points: globe(dice.pick([30, 12000])) }, { repeat: grid(dice.pick([2, 14, 70]), 2) }),
  "a repeated compound": (dice) => spawn(dice, comb(dice.pick([8, 400])), { repeat: grid(dice.pick([2, 14, 50]), 3) }),
  "repeated data": (dice) =>
    spawn(dice, sphere(0.1), { data: "x".repeat(4000), repeat: grid(dice.pick([14, 60, 499]), 0.3) }),
  "overlapping boxes": (dice) => {
    const side = dice.pick([5, 17]);
    return spawn(dice, box(1), { repeat: { count: [side, side, side], step: [0.01, 0.01, 0.01] } });
  },
  "a mesh": (dice) => {
    const name = `mesh${dice.whole(0, 1e9)}`;
    const shape = { type: "mesh", mesh: name, collider: dice.pick(["exact", "parts", "spheres", "voxels", "hull"]) };
    return { ...spawn(dice, shape), meshes: { [name]: torus(dice.pick([6, 20, 120]), dice.between(0.1, 0.4)) } };
  },
  "a fractal": (dice) =>
    spawn(dice, { type: "implicit", field: { type: "julia", c: [dice.between(-0.5, 0), 0.6, 0.2, 0.2] } }),
  "thick hair": (dice) => {
    const name = `head${dice.whole(0, 1e9)}`;
    const hair = { type: "hair", body: name, strands: dice.pick([100, 400, 20000]), radius: 0.1 };
    return { ...spawn(dice, sphere(0.1), { name }), soft: [hair] };
  },
  "an upright rope": (dice) => ({
    op: "spawn",
    soft: [{ type: "rope", from: [2, 0.1, 2], to: [2, 9, 2], segments: dice.pick([200, 3900, 20000]) }],
  }),
  "a crumpled cloth": (dice) => {
    const side = dice.pick([10, 60]);
    const cloth = { type: "cloth", origin: above(dice), u: [0.3, 0, 0], v: [0, 0.3, 0], resolution: [side, side] };
    return { op: "spawn", soft: [cloth] };
  },
  "a bullet": (dice) =>
    spawn(dice, sphere(dice.pick([1e-4, 0.1])), { velocity: [0, -dice.pick([1e3, 1e5]), 0], mass: 1e3 }),
  "a giant": (dice) => spawn(dice, box(dice.pick([20, 1e4])), { position: [0, 1, -6] }),
  "a brittle body": (dice) =>
    spawn(dice, box(1), { break_impulse: 0.001, pieces: 64, repeat: grid(dice.pick([1, 8]), 1) }),
  "a distant joint": (dice) => {
    const name = `far${dice.whole(0, 1e9)}`;
    return {
      ...spawn(dice, sphere(0.2), { name }),
      joints: [{ type: "ball", a: name, anchor: [dice.pick([9e3, 9e6]), 0, 0] }],
    };
  },
  "a body that only an admin may remove": (dice) => spawn(dice, box(3), { access: "admin" }),
  "a full batch of sets": (dice) => {
    const name = `target${dice.whole(0, 1e9)}`;
    const data = "x".repeat(dice.pick([1, 3900]));
    return batch(1000, (i) => (i ? { op: "set", body: name, data } : spawn(dice, sphere(0.1), { name })));
  },
  "a batch of spawns and removals": (dice) =>
    batch(1000, (i) => (i % 2 ? { op: "remove", body: "brief" } : spawn(dice, sphere(0.1), { name: "brief" }))),
  "a batch that fails at its end": (dice) =>
    batch(1000, (i) => (i < 999 ? spawn(dice, sphere(0.1)) : { op: "remove", body: "nobody" })),
  "a batch of descriptions": (dice) => batch(1000, () => ({ op: "get", body: dice.whole(1, 3) })),
  "a sweep of many parts": (dice) => sweep(dice, comb(dice.pick([64, 4096]))),
  "a batch of sweeps": (dice) => batch(dice.pick([50, 1000]), () => sweep(dice, box(dice.between(0.01, 4)))),
  "a batch of overlaps": (dice) => batch(dice.pick([50, 1000]), () => ({ op: "overlap", shape: box(100) })),
  "an overlap of many parts": (dice) => ({ op: "overlap", shape: comb(dice.pick([64, 4096])), position: [0, 0, -7] }),
  "an admin's operation": (dice) =>
    dice.pick([{ op: "reset" }, { op: "step", ticks: 1e5 }, { op: "configure", paused: true }]),
};

/** The spawn of a model file, which may be whole, cut short, or claim far more than it holds. */
export function upload(dice) {
  const { vertices, triangles } = torus(dice.pick([6, 40, 120, 230]), dice.between(0.1, 0.4));
  const lines = (start, rows) => rows.map((row) => `${start}${row.join(" ")}\n`).join("");
  const obj =
    lines("v ", vertices) +
    lines(
      "f ",
      triangles.map((corners) => corners.map((index) => index + 1)),
    );
  const off = (faces) => `OFF\n${vertices.length} ${faces} 0\n${lines("", vertices)}${lines("3 ", triangles)}`;
  const [file, content] = dice.pick([
    () => ["a.obj", obj],
    () => ["a.obj", obj.slice(0, dice.whole(0, obj.length))],
    () => ["a.off", off(triangles.length)],
    () => ["a.off", off(2 ** 31)],
    () => ["a.stl", Buffer.alloc(84, 0xff)],
    () => [dice.pick(["a.glb", "a.3mf", "a.ply", "a.fbx"]), times(1000, () => dice.whole(0, 255))],
  ])();
  const name = `upload${dice.whole(0, 1e9)}`;
  return {
    ...spawn(dice, { type: "mesh", mesh: name, collider: dice.pick(["exact", "parts", "hull"]) }),
    meshes: { [name]: { upload: { [file]: Buffer.from(content) }, fit: dice.pick([1.6, 10]) } },
  };
}

/** Light operations, for floods. */
export function lightOperation(dice) {
  const feeds = ["contact", "separate", "enter", "exit", "break", "stats", "pointers", "contact_points"];
  return dice.pick([
    { op: "ping" },
    { op: "pointer", position: above(dice) },
    { op: "subscribe", events: feeds.filter(() => dice.pick([true, false])) },
    { op: "impulse", body: anyBody(dice), impulse: [0, 20, 0] },
    { op: "set", body: anyBody(dice), data: "x".repeat(900) },
    { op: "grab", body: anyBody(dice) },
    { op: "overlap", shape: box(100) },
    sweep(dice, box(2)),
    spawn(dice, sphere(0.2), { transient: true }),
  ]);
}

/** Bytes that are no operation: broken, too large, or costly to parse. */
export function malformed(dice, limit) {
  const size = dice.pick([100, 60_000, limit - 100, limit + 1]);
  return dice.pick([
    () => Buffer.alloc(size, "["),
    () => Buffer.alloc(size, 0xff),
    () => Buffer.from([0xdd, 0xff, 0xff, 0xff, 0xff]),
    () =>
      Buffer.concat([Buffer.from('{"op": "ping", "x": ['), Buffer.alloc(size - (size % 3), "{},"), Buffer.from("0]}")]),
    () => Buffer.concat([Buffer.from([0xdd, 0, size >> 16, size >> 8, size]), Buffer.alloc(size, 0x90)]),
    () => Buffer.from(times(100, () => dice.whole(0, 255))),
  ])();
}
