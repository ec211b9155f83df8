// How soon a mesh is ready to collide with each collider, and what a budget buys.
import { carom, figure, options, output, printTable } from "./measure.mjs";
import { animal } from "./meshes.mjs";
import { herd } from "./scenes.mjs";

const mesh = options.models.length ? { file: options.models[0] } : animal();

/** The last line of the run that is best by `cost`. */
function best(scene, seconds, cost) {
  const input = JSON.stringify(scene);
  const run = () => output(carom, ["run", "-", "--seconds", seconds, "--threads", 1, "--stats"], { input }).at(-1);
  return Array.from({ length: options.runs }, run).sort((a, b) => cost(a.stats) - cost(b.stats))[0];
}

function readiness(collider) {
  const scene = { meshes: { model: mesh }, bodies: [{ shape: { type: "mesh", mesh: "model", collider } }] };
  return [`\`${collider}\``, figure(best(scene, 0.1, (stats) => stats.load_ms).stats.load_ms)];
}

const pile = (budget) => best({ ...herd(mesh), budget }, 5, (stats) => stats.step_ms.mean);

function spending(label, { stats, bodies }) {
  const lowest = Math.min(...bodies.map(({ position }) => position[1]));
  return [
    label,
    stats.volume_tests.max.toLocaleString("en"),
    ...[stats.step_ms.mean, stats.step_ms.max, lowest].map(figure),
  ];
}

console.log("## Concave bodies\n");
printTable(
  ["Collider", "ms from the file to the first step"],
  ["exact", "parts", "spheres", "voxels", "hull"].map(readiness),
);
const unlimited = pile(undefined);
const peak = unlimited.stats.volume_tests.max;
printTable(
  ["Budget of `herd`", "Most tests in a tick", "ms a step", "Longest step", "Lowest body, m"],
  [
    spending("none", unlimited),
    ...[3, 10].map((part) => spending(`1/${part} of the peak`, pile(Math.floor(peak / part)))),
  ],
);
