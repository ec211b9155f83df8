import {
  AMBER,
  bar,
  body,
  box,
  CORAL,
  cylinder,
  demo,
  FLOOR,
  fixed,
  GLASS,
  type JointDefinition,
  REBUILD,
  rainbow,
  SLATE,
  STEEL,
  sphere,
  times,
  turn,
  WOOD,
  X,
} from "./parts/kit.ts";

const RAIL = 3.6;
const GUN = { x: 4.2, y: RAIL - 1.1, z: -0.5 };

const plates = times(5, (plate) =>
  body(cylinder(0.42, 0.02), [(plate - 2) * 2.1, GUN.y, -6], {
    name: `plate-${plate}`,
    rotation: turn(X, Math.PI / 2),
    mass: 4,
    angular_damping: 1.5,
    color: plate % 2 ? AMBER : CORAL,
  }),
);

const hinges = plates.map(
  ({ name = "" }, plate): JointDefinition => ({
    type: "hinge",
    a: name,
    anchor: [(plate - 2) * 2.1, RAIL - 0.1, -6],
    axis: X,
  }),
);

const rail = [
  bar([-5.4, RAIL, -6], [5.4, RAIL, -6], 0.07),
  ...[-5.4, 5.4].map((x) => bar([x, 0, -6], [x, RAIL, -6], 0.07)),
];

const stalls = [-3.4, 0].flatMap((x) => [
  fixed(box(2.4, 0.7, 0.9), [x, 0.35, -3], { color: WOOD }),
  ...times(4, (row) =>
    body(cylinder(0.15, 0.36), [x - (3 - row) * 0.17, 0.88 + row * 0.36, -3], {
      mass: 1,
      color: rainbow(row + 2),
      rolling_resistance: 0.05,
      repeat: { count: [4 - row, 1, 1], step: [0.34, 0, 0] },
    }),
  ),
]);

const gun = [
  fixed(cylinder(0.12, 1.4), [GUN.x, GUN.y, GUN.z + 0.8], { rotation: turn(X, Math.PI / 2), ...STEEL }),
  bar([GUN.x, 0, GUN.z + 1.1], [GUN.x, GUN.y, GUN.z + 1.1], 0.08),
];

const backstop = [
  fixed(box(13, 5, 0.02), [0, 2.5, -9], { name: "pane", ...GLASS }),
  fixed(box(13.2, 0.2, 0.3), [0, 0.1, -9], { color: SLATE }),
];

const bullet = body(sphere(0.04), [GUN.x, GUN.y, GUN.z], {
  velocity: [0, 0, -300],
  mass: 0.04,
  rolling_resistance: 0.2,
  color: SLATE,
});

export default demo(
  {
    title: "Shooting range",
    description:
      "The gun fires at 300 m/s: five metres a tick, at a plate 2 cm thick. Nothing passes through. Click to fire your own.",
    camera: [-0.8, 3.4, 9.5],
    target: [0.6, 1.7, -4],
    tool: "shoot",
  },
  {
    max_spawned: 80,
    bodies: [FLOOR, ...rail, ...plates, ...stalls, ...gun, ...backstop],
    joints: hinges,
    script: [{ time: 1, every: 3, op: "spawn", bodies: [bullet] }, REBUILD],
  },
);
