import { car } from "../web-client/viewer/things/car.ts";
import { demo, fixed, REBUILD, rainbow, times } from "./parts/kit.ts";

const SIZE = 120;
const SAMPLES = 121;
const CARS = 12;
/** The middle of the track, in m from the centre. */
const RADIUS = 24;

/** A round valley with a hill in its middle, and rolling bumps. Its banks steer the cars back onto the track. */
function height(x: number, z: number): number {
  const across = Math.hypot(x, z) - RADIUS;
  const banks = across < 0 ? 7 * (1 - Math.exp(-((across / 17) ** 2))) : Math.min(0.04 * across ** 2, 30);
  return banks + 0.45 * Math.sin(x / 3.1) * Math.sin(z / 3.7) + 0.6 * Math.sin(x / 9 + z / 13);
}

const along = (index: number) => SIZE * (index / (SAMPLES - 1) - 0.5);
const heights = times(SAMPLES, (row) =>
  times(SAMPLES, (column) => Number(height(along(column), along(row)).toFixed(2))),
);
const land = fixed({ type: "heightfield", size: [SIZE, SIZE], heights }, [0, 0, 0], { name: "land", friction: 0.9 });

const cars = times(CARS, (index) => {
  const angle = (2 * Math.PI * index) / CARS;
  const [x, z] = [RADIUS * Math.cos(angle), -RADIUS * Math.sin(angle)];
  const { vehicle, ...keys } = car(`car-${index}`, [x, height(x, z) + 0.5, z], rainbow(index), angle);
  return {
    ...keys,
    vehicle: vehicle && { ...vehicle, top_speed: 8 + (index % 4) / 2 },
    throttle: 1,
    steer: -0.21,
    brake: 0,
  };
});

export default demo(
  {
    title: "Rally",
    description: "Twelve cars race round a bumpy valley with their steering held. Press C to join them.",
    camera: [22, 15, 32],
    target: [8, 0, 14],
    start: [RADIUS + 4, height(RADIUS + 4, 6) + 0.5, 6],
  },
  { bodies: [land, ...cars], script: [{ ...REBUILD, time: 120 }] },
);
