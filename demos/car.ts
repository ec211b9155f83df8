import { car } from "../web-client/viewer/things/car.ts";
import {
  AMBER,
  BLUE,
  body,
  box,
  brickWall,
  CORAL,
  cylinder,
  demo,
  FLOOR,
  fixed,
  REBUILD,
  rainbow,
  SLATE,
  sphere,
  TEAL,
  times,
  turn,
  X,
  Z,
} from "./parts/kit.ts";

const HALF = 45;

const fence = [-1, 1].flatMap((side) => [
  fixed(box(1, 1.2, 2 * HALF), [side * HALF, 0.6, 0], { color: SLATE }),
  fixed(box(2 * HALF + 1, 1.2, 1), [0, 0.6, side * HALF], { color: SLATE }),
]);

/** A slab that rises from the ground towards -z, or falls to it if the slope is negative. */
const ramp = (x: number, z: number, slope: number, color: string) =>
  fixed(box(5, 0.4, 8), [x, 4 * Math.sin(Math.abs(slope)) - 0.2, z], {
    rotation: turn(X, slope),
    color,
    friction: 0.9,
  });

const ramps = [ramp(0, 4, 0.2, CORAL), ramp(16, -4, 0.25, TEAL), ramp(16, -11.85, -0.25, TEAL)];
const bumps = fixed(cylinder(0.3, 5), [16, -0.12, 8], {
  rotation: turn(Z, Math.PI / 2),
  color: AMBER,
  repeat: { count: [1, 1, 6], step: [0, 0, 1.8] },
});
const barrels = body(cylinder(0.4, 1.1), [-9, 0.55, -20], {
  mass: 12,
  color: AMBER,
  rolling_resistance: 0.05,
  repeat: { count: [1, 1, 7], step: [0, 0, 6] },
});
const wall = brickWall([0, 0, -16], [1.2, 0.6, 0.6], 7, 6, (row) => ({ mass: 6, color: rainbow(row) }));
const balls = times(3, (ball) =>
  body(sphere(1.3), [-18 - 3 * ball, 1.3, -5 * ball], {
    mass: 15,
    restitution: 0.6,
    rolling_resistance: 0.05,
    color: [BLUE, CORAL, TEAL][ball],
  }),
);
const parked = car("parked", [5.5, 0, 14], AMBER);

export default demo(
  {
    title: "Car",
    description: "One body on four sprung wheels, steered by the keys. Everyone who comes gets a car of their own.",
    camera: [14, 9, 30],
    target: [1, 0, 8],
    tool: "drive",
    start: [0, 0, 22],
  },
  {
    bodies: [FLOOR, ...fence, ...ramps, bumps, barrels, ...wall, ...balls, parked],
    script: [REBUILD],
  },
);
