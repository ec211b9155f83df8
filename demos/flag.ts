import { AMBER, bar, CORAL, cylinder, demo, FLOOR, fixed, SLATE, STEEL, sphere, times } from "./parts/kit.ts";

const COLUMNS = 30;
const ROWS = 20;

const pole = [
  bar([0, 0, 0], [0, 5.1, 0], 0.05, STEEL),
  fixed(sphere(0.12), [0, 5.2, 0], { ...STEEL, color: AMBER }),
  fixed(cylinder(0.45, 0.25), [0, 0.125, 0], { color: SLATE }),
];

const GUSTS = [
  [5.5, 0, 1],
  [8, 0.5, -2],
  [4.5, 0, 2],
  [7, 0, -1.5],
];

export default demo(
  {
    title: "Flag",
    description: "Cloth in a gusting wind. Catch a corner.",
    camera: [2.5, 3.2, 8.6],
    target: [1.3, 2.9, 0],
  },
  {
    wind: [5.5, 0, 1],
    sleep: false,
    bodies: [FLOOR, ...pole],
    soft: [
      {
        type: "cloth",
        name: "flag",
        origin: [0.09, 5, 0],
        u: [3, 0, 0],
        v: [0, -2, 0],
        resolution: [COLUMNS, ROWS],
        mass: 0.8,
        pins: times(ROWS, (row) => row * COLUMNS),
        color: CORAL,
      },
    ],
    script: GUSTS.map((wind, gust) => ({ time: 2 * gust, every: 2 * GUSTS.length, op: "configure", wind })),
  },
);
