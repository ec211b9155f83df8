// Builds all that the server embeds: the client library, the viewer and the demo scenes.
// Usage: node web-client/build.mjs OUTDIR
import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const client = fileURLToPath(new URL(".", import.meta.url));
const demos = join(client, "..", "demos");
const examples = join(client, "..", "examples");
const GAMES = ["football", "shooter"];
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

function buildLibrary(outdir) {
  return build({
    ...common,
    entryPoints: { carom: join(client, "src/index.ts") },
    external: ["ws"],
    banner: {
      js: "// Carom's client library, MIT licence. It includes @msgpack/msgpack, ISC licence, © The MessagePack community.",
    },
    minify: true,
    outdir,
  });
}

/** The viewer loads the library from /carom.js, as any other page would. */
const servedLibrary = {
  name: "served-library",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/src\/index\.ts$/ }, () => ({ path: "./carom.js", external: true })),
};

async function buildViewer(outdir) {
  await cp(join(client, "viewer/static"), outdir, { recursive: true });
  await build({
    ...common,
    entryPoints: [
      { in: join(client, "viewer/main.ts"), out: "viewer" },
      { in: join(client, "viewer/styles/index.css"), out: "viewer" },
    ],
    plugins: [servedLibrary],
    banner: {
      js: "// Carom's viewer, MIT licence. It includes three.js, and uqr, © Project Nayuki and Anthony Fu: both MIT licence.",
    },
    splitting: true,
    chunkNames: "viewer-[name]",
    minify: true,
    outdir,
  });
}

/** A demo is a module whose default export is its scene. */
async function buildDemos(outdir) {
  const entryPoints = (await readdir(demos)).filter((file) => file.endsWith(".ts")).map((file) => join(demos, file));
  const { outputFiles } = await build({ ...common, entryPoints, outdir, write: false });
  await rm(join(outdir, "demos"), { recursive: true, force: true });
  await mkdir(join(outdir, "demos"));
  await cp(join(demos, "pictures"), join(outdir, "pictures"), {
    recursive: true,
    filter: (file) => !file.endsWith(".md"),
  });
  for (const { path, text } of outputFiles) {
    const { name } = parse(path);
    const { default: scene } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
    await writeDemo(outdir, name, scene);
  }
  for (const name of GAMES) await buildGame(outdir, name);
}

/** An example game is a demo with its rules inside, and a page to play it on. */
async function buildGame(outdir, name) {
  const read = (file) => readFile(join(examples, name, file), "utf8");
  const scene = JSON.parse(await read(`${name}.json`));
  const { file, ...rules } = scene.rules;
  await writeDemo(outdir, name, { ...scene, rules: { ...rules, source: await read(file) } });
  for (const part of ["index.html", "style.css", "game.js"])
    await cp(join(examples, name, part), join(outdir, "games", name, part));
}

function writeDemo(outdir, name, scene) {
  const json = JSON.stringify({ ...scene, data: { ...scene.data, demo: name } }, shortNumbers);
  return writeFile(join(outdir, "demos", `${name}.json`), json);
}

/** Six decimals keep the files small, and the same whatever the last bits of this Node's sines. */
const shortNumbers = (_key, value) => (typeof value === "number" ? Number(value.toFixed(6)) : value);

if (process.argv.length !== 3) {
  console.error("usage: node web-client/build.mjs OUTDIR");
  process.exit(2);
}
const outdir = resolve(process.argv[2]);
await mkdir(outdir, { recursive: true });
await Promise.all([buildLibrary(outdir), buildViewer(outdir), buildDemos(outdir)]);
