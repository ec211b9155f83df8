import { bar, body, demo, FLOOR, rainbow, STEEL, times, turn, X } from "./parts/kit.ts";
import { ring } from "./parts/meshes.ts";

const RINGS = 13;
const PITCH = 0.7;
const HEIGHT = 4.6;
const END = ((RINGS - 1) / 2) * PITCH;

const chain = times(RINGS, (index) =>
  body({ type: "mesh", mesh: "ring" }, [index * PITCH - END, HEIGHT, 0], {
    name: `ring-${index}`,
    motion: index === 0 || index === RINGS - 1 ? "static" : "dynamic",
    rotation: turn(X, index % 2 ? 0 : Math.PI / 2),
    mass: 10,
    friction: 0.3,
    linear_damping: 0.1,
    ...STEEL,
    color: rainbow(index),
  }),
);

const posts = [-1, 1].map((side) => bar([side * (END + 0.6), 0, 0], [side * (END + 0.6), HEIGHT + 0.4, 0], 0.16));

export default demo(
  {
    title: "Chain of rings",
    description: "There are no joints here: only triangle meshes that pass through each other's holes. Give it a pull.",
    camera: [4, 5, 13.5],
    target: [0, 2.6, 0],
  },
  { meshes: { ring: ring(0.5, 0.1) }, bodies: [FLOOR, ...posts, ...chain] },
);
