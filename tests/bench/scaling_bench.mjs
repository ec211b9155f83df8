// How the time and memory of a step grow with the number of awake bodies.
import { carom, figure, options, output, printTable } from "./measure.mjs";
import { box, sphere, tub } from "./parts.mjs";

const PITCH = 0.6;

/** A heap ten bodies deep whatever its width, so that a body has as many contacts in each. */
function heap(side) {
  const half = ((side + 1) * PITCH) / 2;
  const layers = (shape, first, shift) => ({
    shape,
    position: [PITCH - half + shift, (first + 0.5) * PITCH, PITCH - half + shift / 2],
    repeat: { count: [side, 5, side], step: [PITCH, 2 * PITCH, PITCH] },
  });
  return { sleep: false, bodies: [...tub(half, 10), layers(box(0.5), 0, 0), layers(sphere(0.25), 1, 0.27)] };
}

const statsOf = (scene) =>
  output(carom, ["run", "-", "--seconds", 2, "--threads", 1, "--stats"], { input: JSON.stringify(scene) }).at(-1).stats;

const emptyMegabytes = statsOf({}).peak_mb;

function measure(side) {
  const run = () => statsOf(heap(side));
  const [best] = Array.from({ length: options.runs }, run).sort((a, b) => a.step_ms.mean - b.step_ms.mean);
  const count = 10 * side * side;
  const ms = best.step_ms.mean;
  return { count, ms, us: (1000 * ms) / count, mb: best.peak_mb, kb: (1000 * (best.peak_mb - emptyMegabytes)) / count };
}

const [small, large] = [32, 100].map(measure);
console.log("## Many awake bodies\n");
printTable(
  ["Bodies", "ms a step", "µs a body", "Peak MB", "KB a body"],
  [
    ...[small, large].map(({ count, ms, us, mb, kb }) => [count.toLocaleString("en"), ...[ms, us, mb, kb].map(figure)]),
    ["growth", "", `${figure(large.us / small.us)}×`, "", `${figure(large.kb / small.kb)}×`],
  ],
);
