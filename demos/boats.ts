import {
  AMBER,
  BLUE,
  type BodyDefinition,
  body,
  box,
  CORAL,
  capsule,
  cylinder,
  demo,
  fixed,
  type Part,
  rainbow,
  SLATE,
  sphere,
  TEAL,
  times,
  turn,
  type Vector,
  WOOD,
  Y,
} from "./parts/kit.ts";

const HALF = 16;
const DEPTH = 3;
const SAND = "#dcc9a0";

const lake = fixed(box(2 * HALF, DEPTH, 2 * HALF), [0, -DEPTH / 2, 0], { name: "lake", water: {} });
const bed = fixed({ type: "plane" }, [0, -DEPTH, 0], { color: SAND });
const quays = [-1, 1].flatMap((side) => [
  fixed(box(2, DEPTH + 0.6, 2 * HALF), [side * (HALF + 1), 0.3 - DEPTH / 2, 0], { color: SAND, friction: 0 }),
  fixed(box(2 * HALF + 4, DEPTH + 0.6, 2), [0, 0.3 - DEPTH / 2, side * (HALF + 1)], { color: SAND, friction: 0 }),
]);

/** One side of a hull whose bow is at +z. */
const SIDE: Vector[] = [
  [0.8, 0.35, -1.7],
  [0.9, 0.35, 0.4],
  [0, 0.45, 2.2],
  [0.6, -0.3, -1.6],
  [0.6, -0.3, 0.4],
  [0, -0.2, 1.6],
];
const BOAT: Part[] = [
  {
    shape: {
      type: "hull",
      points: SIDE.flatMap(([x, y, z]): Vector[] => [
        [x, y, z],
        [-x, y, z],
      ]),
    },
  },
  { shape: box(1, 0.6, 1.1), position: [0, 0.65, -0.4] },
  { shape: cylinder(0.14, 0.6), position: [0, 1.2, -0.6] },
  // A skeg at the stern keeps it on its course.
  { shape: box(0.05, 0.6, 1), position: [0, -0.55, -1.2] },
];

/** Its propeller is a force in its own frame, and its rudder a torque. */
function boat(name: string, position: Vector, heading: number, color: string, rudder: number): BodyDefinition {
  return body({ type: "compound", parts: BOAT }, position, {
    name,
    color,
    rotation: turn(Y, heading),
    mass: 900,
    center_of_mass: [0, -0.25, -0.15],
    local_force: [0, 0, 1800],
    local_torque: [0, rudder, 0],
  });
}

const boats = [boat("tug", [-7, 0, 0], 0, CORAL, 700), boat("launch", [7, 0, 0], Math.PI, AMBER, 700)];

/** From cork to nearly water: each floats as deep as its density says. */
const floats = times(5, (index) =>
  body(box(1.4, 0.6, 1.4), [2 * index - 4, 0.5, 13], {
    name: `float-${index}`,
    density: 100 + 200 * index,
    color: rainbow(index),
  }),
);
const logs = times(3, (index) =>
  body(capsule(0.3, 3), [11 + index, 1, -11], { rotation: [1, 0, 0, 1], density: 550, color: WOOD }),
);

const buoy = body(
  {
    type: "compound",
    parts: [
      { shape: sphere(0.6), density: 150 },
      { shape: cylinder(0.07, 1.6), position: [0, 1, 0], density: 150 },
      { shape: sphere(0.22), position: [0, -0.8, 0], density: 7800 },
    ],
  },
  [0, 0, 0],
  { name: "buoy", color: TEAL },
);

const belt = fixed(box(7, 0.3, 1.6), [-15, 1.6, -11], { name: "belt", surface_velocity: [1.5, 0, 0], color: SLATE });
const cargo = {
  time: 0,
  every: 3,
  op: "spawn",
  bodies: [body(box(0.7), [-17.5, 2.2, -11], { density: 300, color: BLUE })],
};

export default demo(
  {
    title: "Boats",
    description: "Water buoys up whatever is in it. Push a boat under, or drop things in.",
    camera: [13, 11, 25],
    target: [0, -1, 2],
    start: [0, 0.6, HALF + 1],
  },
  {
    max_spawned: 40,
    bodies: [bed, lake, ...quays, ...boats, ...floats, ...logs, buoy, belt],
    joints: [{ type: "distance", a: "buoy", anchor: [0, -1, 0], anchor_b: [0, -DEPTH, 0], stiffness: 300 }],
    script: [cargo],
  },
);
