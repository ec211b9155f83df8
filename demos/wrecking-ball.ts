import {
  AMBER,
  bar,
  body,
  box,
  capsule,
  demo,
  FLOOR,
  fixed,
  type JointDefinition,
  REBUILD,
  rainbow,
  SLATE,
  STEEL,
  sphere,
  times,
  turn,
  type Vector,
  Z,
} from "./parts/kit.ts";

const PIVOT: Vector = [-1.5, 11, 0];
const LINKS = 14;
const LINK = 0.55;
const LINK_MASS = 8;
const RADIUS = 0.95;
const SWING = 1.15;

const along = (distance: number): Vector => [
  PIVOT[0] - distance * Math.sin(SWING),
  PIVOT[1] - distance * Math.cos(SWING),
  0,
];

const chain = [
  ...times(LINKS, (link) =>
    body(capsule(0.09, LINK - 0.14), along((link + 0.5) * LINK), {
      name: `link-${link}`,
      rotation: turn(Z, -SWING),
      mass: LINK_MASS,
      angular_damping: 0.5,
      ...STEEL,
    }),
  ),
  body(sphere(RADIUS), along(LINKS * LINK + RADIUS), {
    name: "ball",
    mass: 200 * LINK_MASS,
    ...STEEL,
    color: "#59647a",
  }),
];

const joints = chain.map(
  ({ name = "" }, link): JointDefinition => ({
    type: "ball",
    a: name,
    b: chain[link - 1]?.name,
    anchor: along(link * LINK),
  }),
);

const crane = [
  fixed(box(3, 0.6, 3), [-1.5, 0.3, -6], { color: SLATE }),
  fixed(box(0.7, 11.4, 0.7), [-1.5, 6.3, -6], { color: AMBER }),
  fixed(box(0.5, 0.5, 9.5), [-1.5, 11.35, -4.3], { color: AMBER }),
  fixed(box(1.2, 1.2, 1.4), [-1.5, 10.5, -8.3], { color: SLATE }),
  bar([-1.5, 8, -6], [-1.5, 11.2, -2.5], 0.12, { color: AMBER }),
];

/** Storeys of three beams, each across the one below. */
const tower = (x: number, z: number, storeys: number) =>
  times(storeys, (storey) =>
    [-1, 0, 1].map((beam) => {
      const [across, y] = [beam * 0.62, (storey + 0.5) * 0.45];
      const keys = { color: rainbow(Math.floor(storey / 2)), density: 120 };
      return storey % 2
        ? body(box(1.8, 0.45, 0.55), [x, y, z + across], keys)
        : body(box(0.55, 0.45, 1.8), [x + across, y, z], keys);
    }),
  ).flat();

export default demo(
  {
    title: "Wrecking ball",
    description:
      "The ball weighs 200 times as much as a link, and the chain does not stretch. Drag it back for another swing. The towers are rebuilt every five minutes.",
    camera: [-7, 7, 22],
    target: [-1, 5, 0],
  },
  {
    bodies: [FLOOR, ...crane, ...chain, ...tower(1.5, -1, 14), ...tower(1.5, 1, 14), ...tower(4, 0, 18)],
    joints,
    script: [REBUILD],
  },
);
