import { bar, box, demo, FLOOR, fixed, rainbow, SLATE, type SoftDefinition } from "./parts/kit.ts";

const INTEGRATORS = ["forward_euler", "euler", "midpoint", "rk4", "implicit"] as const;
const TOP = 5.6;
const REST = 2.2;
/** With a kilogram on its end: 3.9 radians a second, which forward Euler amplifies by e in 8 seconds. */
const STIFFNESS = 15;

const place = (index: number) => (index - 2) * 1.9;

const springs = INTEGRATORS.map(
  (integrator, index): SoftDefinition => ({
    type: "springs",
    name: integrator,
    integrator,
    points: [
      [place(index), TOP - 0.35, 0],
      [place(index), TOP - 0.35 - REST, 0],
    ],
    springs: [[0, 1, STIFFNESS, 0]],
    pins: [0],
    mass: 2,
    color: rainbow(index),
  }),
);

const plates = INTEGRATORS.map((label, index) =>
  fixed(box(0.5, 0.2, 0.3), [place(index), TOP, 0], { color: SLATE, data: { label } }),
);
const frame = [bar([-4.9, TOP, 0], [4.9, TOP, 0], 0.07), ...[-4.9, 4.9].map((x) => bar([x, 0, 0], [x, TOP, 0], 0.07))];

export default demo(
  {
    title: "Integrators",
    description:
      "One undamped spring, five ways. Forward Euler gains energy, implicit Euler loses it, and the others keep it. It starts again every ten seconds.",
    camera: [-0.5, 4, 14],
    target: [-0.5, 3.1, 0],
  },
  {
    substeps: 1,
    sleep: false,
    bodies: [FLOOR, ...frame, ...plates],
    soft: springs,
    script: [{ time: 10, op: "reset" }],
  },
);
