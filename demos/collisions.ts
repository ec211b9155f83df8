// For a class: four head-on collisions on frictionless tracks.
import { BLUE, body, box, CORAL, demo, FLOOR, fixed, SLATE } from "./parts/kit.ts";

const SPEED = 2;
const LENGTH = 12;

const LANES = [
  { label: "elastic, equal masses", restitution: 1, masses: [1, 1] },
  { label: "elastic, light into heavy", restitution: 1, masses: [1, 3] },
  { label: "elastic, heavy into light", restitution: 1, masses: [3, 1] },
  { label: "inelastic", restitution: 0, masses: [1, 1] },
];

const lanes = LANES.flatMap(({ label, restitution, masses }, lane) => {
  const z = (lane - 1.5) * 2.6;
  const carts = masses.map((mass, index) =>
    body(box(0.7 * Math.cbrt(mass)), [index ? 0 : -4.5, 0.12 + 0.35 * Math.cbrt(mass), z], {
      name: `${index ? "target" : "striker"}-${lane + 1}`,
      mass,
      restitution,
      friction: 0,
      gravity_scale: 0, // Leaves only kinetic energy in the plot.
      lock: ["y", "z", "rx", "ry", "rz"],
      velocity: [index ? 0 : SPEED, 0, 0],
      color: index ? BLUE : CORAL,
    }),
  );
  const stops = [-1, 1].map((end) =>
    fixed(box(0.3, 0.7, 1.2), [(end * LENGTH) / 2, 0.35, z], { color: SLATE, data: end < 0 ? { label } : undefined }),
  );
  return [fixed(box(LENGTH, 0.1, 1.2), [0, 0.05, z], { color: "#8794a8" }), ...stops, ...carts];
});

export default demo(
  {
    title: "Collisions",
    description:
      "Carts on air tracks. Reset to see the first impacts. Click a cart for its momentum, or to change its mass and bounce.",
    camera: [0, 13, 13],
    target: [0, 0, 0.9],
    show: ["velocities"],
  },
  { bounce_threshold: 0, bodies: [FLOOR, ...lanes] },
);
