// `./dev bench`: writes the scenes, then runs each tests/bench/NAME_bench.mjs or NAME_bench.c, which print Markdown.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gameScenes } from "./game_scenes.mjs";
import { seeded } from "./random.mjs";
import { herd, scenes } from "./scenes.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
const docs = join(here, "../../docs");
const build = dirname(process.env.CAROM_BINARY);
const benchmarks = [...new Set(readdirSync(here).flatMap((file) => file.match(/^(.+)_bench\.(c|mjs)$/)?.[1] ?? []))];

const sceneNames = Object.keys({ ...scenes, ...gameScenes });

const USAGE = `usage: ./dev bench [NAME...] [FLAG...]

Runs the named benchmarks, or all: ${benchmarks.join(", ")}.

  --peer PROGRAM   also race this engine; it takes "run SCENE --seconds S --threads T --stats" as carom does
  --scenes A,B     race only these of ${sceneNames.join(", ")}
  --seed N         sets the sizes and masses in the scenes of games, and all of medley (1)
  --threads 1,2    race on each of these thread counts (1)
  --runs N         keep the best of this many runs (3)
  --model OBJ      use this mesh in place of the generated ones; herd takes the first
  --poses FILE     poses for the model at the same place in the list, as carom collide reads them
  --docs           also write the tables into docs/performance.md, and the plots beside it

--peer, --model and --poses may be repeated.`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function parse() {
  const [one, many, flag] = [{ type: "string" }, { type: "string", multiple: true }, { type: "boolean" }];
  const options = {
    peer: many,
    model: many,
    poses: many,
    scenes: one,
    threads: one,
    runs: one,
    seed: one,
    docs: flag,
    help: flag,
  };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

const known = (list, what) => (name) => (list.includes(name) ? name : refuse(`there is no ${what} "${name}"`));
const existing = (path) => (existsSync(path) ? resolve(path) : refuse(`there is no file "${path}"`));
const count = (word) => (/^[1-9]\d*$/.test(word) ? Number(word) : refuse(`"${word}" is not a count`));

function readOptions({ values, positionals }) {
  const named = positionals.filter((word) => !word.includes("/"));
  return {
    names: named.length ? named.map(known(benchmarks, "benchmark")) : benchmarks,
    peers: [...(values.peer ?? []), ...positionals.filter((word) => word.includes("/"))].map(existing),
    models: (values.model ?? []).map(existing),
    poses: (values.poses ?? []).map(existing),
    scenes: values.scenes?.split(",").map(known(sceneNames, "scene")) ?? sceneNames,
    seed: count(values.seed ?? "1"),
    threads: (values.threads ?? "1").split(",").map(count),
    runs: count(values.runs ?? "3"),
    docs: values.docs,
  };
}

function writeScenes(folder, { models: [model], seed }) {
  mkdirSync(folder, { recursive: true });
  for (const [name, make] of Object.entries(scenes)) {
    writeFileSync(
      join(folder, `${name}.json`),
      JSON.stringify(make === herd && model ? herd({ file: model }) : make()),
    );
  }
  for (const [name, make] of Object.entries(gameScenes)) {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(make(seeded(seed))));
  }
}

/** Passes on what the benchmark prints, and returns it; or null if it fails. */
async function run(name, env) {
  const script = join(here, `${name}_bench.mjs`);
  const [program, ...words] = existsSync(script) ? [process.execPath, script] : [join(build, `tests/${name}_bench`)];
  const child = spawn(program, words, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "inherit"] });
  let printed = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    printed += text;
    process.stdout.write(text);
  });
  const [status] = await once(child, "close");
  if (!printed.endsWith("\n\n")) console.log();
  return status === 0 ? printed : null;
}

/** The page has its own headings, and a pair of comments around each benchmark's figures. */
function publish(name, printed) {
  const path = join(docs, "performance.md");
  const page = readFileSync(path, "utf8");
  const place = new RegExp(`(?<=<!-- bench ${name} -->\n)[^]*?(?=<!-- end -->)`);
  if (!place.test(page)) throw new Error(`${path} has no place marked <!-- bench ${name} -->`);
  const hasOneTitle = printed.match(/^## /gm).length === 1;
  const figures = (hasOneTitle ? printed.replace(/^## .*/m, "") : printed.replace(/^#/gm, "##")).trim();
  writeFileSync(
    path,
    page.replace(place, () => `\n${figures}\n\n`),
  );
}

const parsed = parse();
if (parsed.values.help) {
  console.log(USAGE);
  process.exit(0);
}
const options = readOptions(parsed);
const env = {
  CAROM_SCENES: join(build, "bench/scenes"),
  CAROM_PLOTS: options.docs ? join(docs, "images") : join(build, "bench"),
  BENCH_OPTIONS: JSON.stringify(options),
};
writeScenes(env.CAROM_SCENES, options);
mkdirSync(env.CAROM_PLOTS, { recursive: true });
console.log(`# Carom on ${cpus().length} cores of ${cpus()[0].model}\n`);
for (const name of options.names) {
  const printed = await run(name, env);
  if (printed === null) {
    console.error(`the ${name} benchmark failed`);
    process.exitCode = 1;
  } else if (options.docs) publish(name, printed);
}
console.error(`Plots are in ${env.CAROM_PLOTS}`);
