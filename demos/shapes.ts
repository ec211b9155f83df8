// One body of every kind of shape that can move.
import {
  type BodyDefinition,
  body,
  box,
  capsule,
  cylinder,
  demo,
  FLOOR,
  rainbow,
  sphere,
  times,
  turn,
  type Vector,
  X,
} from "./parts/kit.ts";
import { knot } from "./parts/meshes.ts";

const GOLDEN = (1 + Math.sqrt(5)) / 2;

const icosahedron = [-0.4, 0.4].flatMap((short) =>
  [-0.4 * GOLDEN, 0.4 * GOLDEN].flatMap((long): Vector[] => [
    [0, short, long],
    [short, long, 0],
    [long, 0, short],
  ]),
);

const stool = [
  { shape: cylinder(0.6, 0.14), position: [0, 0.45, 0] as Vector },
  ...times(3, (leg) => ({
    shape: capsule(0.07, 0.8),
    position: [0.42 * Math.cos(leg * 2.094), 0, 0.42 * Math.sin(leg * 2.094)] as Vector,
  })),
];

const sponge = times(
  27,
  (cell): Vector => [(cell % 3) - 1, (Math.floor(cell / 3) % 3) - 1, Math.floor(cell / 9) - 1],
).filter((cell) => cell.filter((index) => index === 0).length < 2);

const SHAPES: Record<string, BodyDefinition["shape"]> = {
  compound: { type: "compound", parts: stool },
  mesh: { type: "mesh", mesh: "trefoil" },
  julia: { type: "implicit", field: { type: "julia", c: [-0.2, 0.6, 0.2, 0.2], iterations: 7 } },
  implicit: {
    type: "implicit",
    field: {
      type: "subtract",
      blend: 0.05,
      of: [
        { type: "box", size: [1.2, 1.2, 1.2] },
        { type: "sphere", radius: 0.74 },
      ],
    },
  },
  voxels: { type: "voxels", cell: 0.4, filled: sponge },
  sphere: sphere(0.6),
  box: box(1.1),
  capsule: capsule(0.35, 0.9),
  cylinder: cylinder(0.55, 1),
  hull: { type: "hull", points: icosahedron },
};

const bodies = Object.entries(SHAPES).map(([label, shape], index) =>
  body(shape, [((index % 5) - 2) * 2.7, 1.5, index < 5 ? -1.8 : 1.8], {
    name: label,
    rotation: turn(X, label === "capsule" ? Math.PI / 2 : 0),
    color: rainbow(index),
    density: 200,
    rolling_resistance: 0.05,
    data: { label },
  }),
);

export default demo(
  {
    title: "Shapes",
    description:
      "Each collides with all the others. Click one that is made of triangles to see its bounding-volume trees, or drop in a model file of your own.",
    camera: [1.5, 7, 13],
    target: [0, 0.3, 0],
  },
  { meshes: { trefoil: knot(2, 3, 0.55, 0.14) }, bodies: [FLOOR, ...bodies] },
);
