// Where a visitor lands: a thousand bodies in a mixer, and toys around an empty patch to drop things on.
import {
  AMBER,
  BLUE,
  type BodyDefinition,
  body,
  box,
  brickWall,
  CORAL,
  cylinder,
  demo,
  FLOOR,
  fixed,
  GLASS,
  type Part,
  rainbow,
  SLATE,
  sphere,
  TEAL,
  times,
  turn,
  type Vector,
  WOOD,
  X,
  Y,
  Z,
} from "./parts/kit.ts";

const TUB = { z: -6.5, radius: 4.8, height: 2.4, panes: 18 };

const panes = times(TUB.panes, (pane): Part => {
  const angle = (2 * Math.PI * pane) / TUB.panes;
  const width = 2 * TUB.radius * Math.tan(Math.PI / TUB.panes);
  return {
    shape: box(width, TUB.height, 0.12),
    position: [TUB.radius * Math.sin(angle), 0, TUB.radius * Math.cos(angle)],
    rotation: turn(Y, angle),
  };
});

const blades: Part[] = [{ shape: box(8, 0.6, 0.25) }, { shape: cylinder(0.45, 2), position: [0, 0.7, 0] }];

const mixer: BodyDefinition[] = [
  fixed({ type: "compound", parts: panes }, [0, TUB.height / 2, TUB.z], { name: "tub", ...GLASS }),
  body({ type: "compound", parts: blades }, [0, 0.32, TUB.z], {
    name: "paddle",
    motion: "kinematic",
    angular_velocity: [0, 0.8, 0],
  }),
  ...[box(0.36), sphere(0.2)].map((shape, kind) =>
    body(shape, [-2.7 + 0.15 * kind, 2.4 + 0.6 * kind, TUB.z - 2.7 + 0.1 * kind], {
      density: 300,
      friction: 0.3,
      repeat: { count: [10, 5, 10], step: [0.6, 1.2, 0.6] },
    }),
  ),
];

const dominoes = times(22, (index) => {
  const angle = -1.5 + index * 0.2;
  const position: Vector = [4.4 + 2.2 * Math.cos(angle), 0.45, 0.6 + 2.2 * Math.sin(angle)];
  return body(box(0.5, 0.9, 0.12), position, { rotation: turn(Y, -angle), color: rainbow(index), density: 300 });
});

const seesaw = [
  fixed(cylinder(0.3, 1), [-4, 0.3, 2], { rotation: turn(X, Math.PI / 2), color: SLATE }),
  body(box(4.6, 0.12, 0.9), [-4, 0.66, 2], { name: "seesaw", color: WOOD, mass: 20, friction: 0.9 }),
  body(box(0.5), [-5.9, 0.97, 2], { color: TEAL, mass: 6, friction: 0.9 }),
];

const balls = [CORAL, AMBER, BLUE].map((color, index) =>
  body(sphere(0.7 - 0.15 * index), [6.2 + 1.2 * index, 3 + index, -3 - 0.7 * index], {
    name: index === 0 ? "beach ball" : undefined,
    color,
    density: 60,
    restitution: 0.7,
    rolling_resistance: 0.05,
  }),
);

const crates = brickWall([-7, 0, -3], [0.9, 0.55, 0.55], 4, 5, (row) => ({ color: rainbow(row), density: 200 }));

export default demo(
  {
    title: "Playground",
    description:
      "Drag anything, or drop something in from the palette. Everyone who opens this page shares it with you.",
    camera: [1, 8.5, 13.5],
    target: [0, 0.2, -1.6],
    drop: [0, 0, 2.5],
  },
  {
    bodies: [FLOOR, ...mixer, ...dominoes, ...seesaw, ...balls, ...crates],
    joints: [{ type: "hinge", a: "seesaw", anchor: [-4, 0.66, 2], axis: Z }],
  },
);
