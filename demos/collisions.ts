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
  const z = (lane - 1.5) * 2.2;
  const carts = masses.map((mass, index) =>
    body(box(0.7, 0.7 * Math.sqrt(mass), 0.7), [index ? 0 : -4.5, 0.12 + 0.35 * Math.sqrt(mass), z], {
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
    fixed(box(0.3, 0.7, 1), [(end * LENGTH) / 2, 0.35, z], { color: SLATE, data: end < 0 ? { label } : undefined }),
  );
  return [fixed(box(LENGTH, 0.1, 1), [0, 0.05, z], { color: "#8794a8" }), ...stops, ...carts];
});

export default demo(
  {
    title: "Collisions",
    description:
      "Carts of 1 and 3 kg on air tracks. Pause, click a cart to read its momentum or change its mass and bounce, and step through the impact.",
    camera: [-0.5, 10, 13],
    target: [-0.5, 0, 0.6],
  },
  { bounce_threshold: 0, bodies: [FLOOR, ...lanes] },
);
