// The time of a whole step beside other engines, on each instruction set, and phase by phase.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { builtPeer, carom, figure, options, output, printTable, sceneFolder } from "./measure.mjs";
import { barChart } from "./plot.mjs";
import { faultOf } from "./soundness.mjs";

const SECONDS = 5;
const LONGEST_REPEATED_MS = 60; // a program with a slower step runs a scene once
const JOINT_CHECK_TICKS = 20;
const BEYOND_RIGID = ["herd", "drape"];

const ours = { name: "Carom", program: carom };
const narrower = ["avx2", "portable"].map((name) => ({ name, program: carom, env: { CAROM_SIMD: name } }));
const givenPeers = options.peers.map((program) => ({ name: basename(program), program }));
const bullet = { name: "Bullet", program: builtPeer("bullet") };

/** Runs the entrants in turn, so that all meet the same machine, and keeps the best run of each. */
function race(name, entrants, threads) {
  const file = join(sceneFolder, `${name}.json`);
  const scene = JSON.parse(readFileSync(file, "utf8"));
  const best = new Map();
  for (let run = 0; run < options.runs; run++) {
    for (const entrant of entrants) {
      if (run && !(best.get(entrant)?.ms < LONGEST_REPEATED_MS)) continue;
      console.error(`${name} on ${entrant.name}, ${threads} thread(s)`);
      const words = ["run", file, "--seconds", SECONDS, "--threads", threads, "--stats"];
      if (scene.joints?.length) words.push("--every", JOINT_CHECK_TICKS);
      const states = output(entrant.program, words, { env: entrant.env });
      const end = states?.at(-1);
      if (!end || best.get(entrant)?.ms < end.stats.step_ms.mean) continue;
      best.set(entrant, { ms: end.stats.step_ms.mean, stats: end.stats, fault: faultOf(name, scene, states) });
    }
  }
  return { name, best };
}

const describe = (result) => (result ? figure(result.ms) + (result.fault ? ` (${result.fault})` : "") : "-");

/** How many times as fast as the fastest sound peer, or failing any, the fastest peer. */
function speedUp({ best }, entrant, peers) {
  const results = peers.map((peer) => best.get(peer)).filter(Boolean);
  const sound = results.filter(({ fault }) => !fault);
  if (!results.length || best.get(entrant).fault) return Number.NaN;
  return Math.min(...(sound.length ? sound : results).map(({ ms }) => ms)) / best.get(entrant).ms;
}

const times = (ratio) => (Number.isNaN(ratio) ? "-" : `${figure(ratio)}×`);

/** Over the rigid scenes that some peer can run. */
function meanSpeedUp(races, entrant, peers) {
  const rigid = races.filter(({ name, best }) => !BEYOND_RIGID.includes(name) && peers.some((peer) => best.has(peer)));
  return times(rigid.reduce((product, each) => product * speedUp(each, entrant, peers), 1) ** (1 / rigid.length));
}

function printRaces(races, entrant, shown, peers) {
  const rows = races.map((each) => [
    each.name,
    ...shown.map((column) => describe(each.best.get(column))),
    times(speedUp(each, entrant, peers)),
  ]);
  const mean = ["rigid scenes, geometric mean", ...shown.map(() => ""), meanSpeedUp(races, entrant, peers)];
  printTable(["Scene", ...shown.map(({ name }) => name), "Speed-up"], [...rows, mean]);
}

function printInstructionSets(races, sets, peers) {
  const row = (each) => [each.name, ...sets.map((set) => describe(each.best.get(set)))];
  const mean = ["mean speed-up", ...sets.map((set) => meanSpeedUp(races, set, peers))];
  console.log("Milliseconds a step on one thread, by instruction set:\n");
  printTable(["Scene", ...sets.map((set) => races[0].best.get(set).stats.simd)], [...races.map(row), mean]);
}

function printPhases(races) {
  const phases = Object.keys(races[0].best.get(ours).stats.stage_ms);
  const rows = races.map(({ name, best }) => {
    const { stage_ms, load_ms } = best.get(ours).stats;
    return [name, ...phases.map((phase) => stage_ms[phase].toFixed(2)), figure(load_ms)];
  });
  console.log("Milliseconds in each phase of a step on one thread, and to load the scene:\n");
  printTable(["Scene", ...phases, "loading, once"], rows);
}

function plot(races, shown) {
  const barsOf = (best) =>
    shown.flatMap((entrant, series) =>
      best.has(entrant) ? [{ series, value: best.get(entrant).ms, label: describe(best.get(entrant)) }] : [],
    );
  const groups = races.map(({ name, best }) => ({ name, bars: barsOf(best) }));
  const names = shown.map(({ name }) => name);
  const chart = barChart("Milliseconds a step on one thread; each scene on its own scale", names, groups);
  writeFileSync(join(process.env.CAROM_PLOTS, "step.svg"), chart);
  console.log("\n![Milliseconds a step, by scene and engine](images/step.svg)\n");
}

function reportOneThread() {
  const peers = [...givenPeers, bullet];
  const probe = { input: "{}" };
  const widest = output(carom, ["run", "-", "--ticks", 1, "--stats"], probe).at(-1).stats.simd;
  const sets = [ours, ...narrower.slice(narrower.findIndex(({ name }) => name === widest) + 1)];
  const races = options.scenes.map((name) => race(name, [...sets, ...peers], 1));
  console.log("Milliseconds a step on one thread:\n");
  printRaces(races, ours, [ours, ...peers], peers);
  printInstructionSets(races, sets, peers);
  printPhases(races);
  plot(races, [ours, ...peers]);
}

/** Debian's Bullet has one thread. */
function reportThreads(threads) {
  const races = options.scenes.map((name) => race(name, [ours, ...givenPeers], threads));
  console.log(`Milliseconds a step on ${threads} threads:\n`);
  printRaces(races, ours, [ours, ...givenPeers], givenPeers);
}

console.log("## The step\n");
for (const threads of options.threads) {
  if (threads === 1) reportOneThread();
  else reportThreads(threads);
}
