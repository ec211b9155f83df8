// `carom collide`, with its default tree, beside FCL's fastest, on a mesh close to a copy of itself.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { builtPeer, carom, figure, options, output, printTable, sceneFolder } from "./measure.mjs";
import { animal, range, toObj } from "./meshes.mjs";
import { randomUnit, seeded } from "./random.mjs";

const POSES = 700;

function save(name, text) {
  writeFileSync(join(sceneFolder, name), text);
  return join(sceneFolder, name);
}

const saveLines = (items) => save("poses.jsonl", items.map((item) => `${JSON.stringify(item)}\n`).join(""));

/** Brings the copy in from random sides until it touches, then moves it up to 3% of its size in or out. */
function nearContactPoses(model) {
  const random = seeded(3);
  const [low, high] = output(carom, ["inspect", model])[0].bounds;
  const size = Math.hypot(...high.map((value, axis) => value - low[axis]));
  const far = 2 * (size + Math.hypot(...low));
  const approaches = range(POSES).map(() => ({ side: randomUnit(random, 3), rotation: randomUnit(random, 4) }));
  const at = ({ side, rotation }, distance) => ({ position: side.map((value) => value * distance), rotation });
  const sweeps = saveLines(approaches.map((approach) => ({ from: at(approach, far), to: at(approach, 0) })));
  return output(carom, ["collide", model, model, "--poses", sweeps]).flatMap(({ hit, time }, index) =>
    hit ? [at(approaches[index], far * (1 - time) + 0.03 * size * (2 * random() - 1))] : [],
  );
}

function compare(model, poses, query) {
  const file = saveLines(poses);
  const run = () => output(carom, ["collide", model, model, "--poses", file, "--query", query, "--stats"]);
  const [best] = range(3)
    .map(run)
    .sort((a, b) => a.at(-1).stats.query_us - b.at(-1).stats.query_us);
  const ours = best.pop().stats.query_us;
  const sum = best.reduce((total, answer) => total + Number(answer[query]), 0);
  const input = poses.map(({ position, rotation }) => [...position, ...rotation].join(" ")).join("\n");
  const [fcl] = output(builtPeer("fcl"), [model, model, query], { input });
  if (Math.abs(sum - fcl.sum) > 1e-3 * fcl.sum)
    throw new Error(`${query} on ${model} sums to ${sum}; FCL's to ${fcl.sum}`);
  return [query, figure(ours), figure(fcl.query_us), `${figure(fcl.query_us / ours)}×`];
}

function rowsFor(model, given) {
  const poses = given
    ? readFileSync(given, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : nearContactPoses(model);
  const { triangles } = output(carom, ["inspect", model])[0];
  const label = `${basename(model, ".obj")}, ${triangles.toLocaleString("en")} triangles`;
  return ["hit", "pairs", "distance"].map((query) => [label, ...compare(model, poses, query)]);
}

const generated = () => [save("animal.obj", toObj(animal())), save("fine-animal.obj", toObj(animal(76)))];
const models = options.models.length ? options.models : generated();
console.log("## Mesh queries\n");
printTable(
  ["Mesh", "Query", "Carom, µs", "FCL, µs", "Speed-up"],
  models.flatMap((model, index) => rowsFor(model, options.poses[index])),
);
