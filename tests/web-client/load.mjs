import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports a TypeScript module, given its path in web-client/. */
export async function load(path) {
  const entryPoints = [join(fileURLToPath(new URL("../../web-client", import.meta.url)), path)];
  const footer = { js: `//# sourceURL=${path}` }; // Or every stack trace would hold the whole module.
  const { outputFiles } = await build({
    entryPoints,
    footer,
    bundle: true,
    format: "esm",
    external: ["ws"],
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}
