import { body, box, capsule, demo, fixed, seeded, sphere, times, type Vector } from "./parts/kit.ts";

const random = seeded(104729);
const overhead = (): Vector => [28 * (random() - 0.5), 12 + 6 * random(), 28 * (random() - 0.5)];
const SHAPES = [sphere(0.55), sphere(0.4), box(0.9), capsule(0.35, 0.8)];

const noise = { seed: 7, amplitude: 5, wavelength: 24, octaves: 5, resolution: 129 };
const land = fixed({ type: "heightfield", size: [60, 60], noise }, [0, 0, 0], { name: "land", friction: 0.8 });
const falling = (index: number) =>
  body(SHAPES[index % SHAPES.length], overhead(), { density: 200, rolling_resistance: 0.03 });

/** Each of twenty things falls again every ten seconds, and the oldest make room. */
const rain = times(20, (index) => ({ time: index / 2, every: 10, op: "spawn", bodies: [falling(index)] }));

export default demo(
  {
    title: "Terrain",
    description: "Fractal hills from five numbers. Press V to walk on them, or C to drive.",
    camera: [22, 22, 36],
    target: [0, -2, 0],
  },
  { max_spawned: 120, bodies: [land, ...times(60, falling)], script: rain },
);
