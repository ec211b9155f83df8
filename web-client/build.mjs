// Builds all that the server embeds: the client library, the viewer and the demo scenes.
// Usage: node web-client/build.mjs OUTDIR
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const client = fileURLToPath(new URL(".", import.meta.url));
const demos = join(client, "..", "demos");
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

function buildLibrary(outdir) {
  return build({
    ...common,
    entryPoints: { carom: join(client, "src/index.ts") },
    external: ["ws"],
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
    minify: true,
    outdir,
  });
}

/** A demo is a scene file, or a module whose default export is the scene. */
async function readDemo(file) {
  if (file.endsWith(".json")) return JSON.parse(await readFile(file, "utf8"));
  const { outputFiles } = await build({ ...common, entryPoints: [file], write: false });
  return (await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)).default;
}

async function buildDemos(outdir) {
  await mkdir(join(outdir, "demos"), { recursive: true });
  for (const { base, name, ext } of (await readdir(demos)).map(parse)) {
    if (ext !== ".json" && ext !== ".ts") continue;
    await writeFile(join(outdir, "demos", `${name}.json`), JSON.stringify(await readDemo(join(demos, base))));
  }
}

if (process.argv.length !== 3) {
  console.error("usage: node web-client/build.mjs OUTDIR");
  process.exit(2);
}
const outdir = resolve(process.argv[2]);
await mkdir(outdir, { recursive: true });
await Promise.all([buildLibrary(outdir), buildViewer(outdir), buildDemos(outdir)]);
