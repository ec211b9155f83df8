// Builds the web client, and writes its files as the C table that assets.h declares.
// Usage: node server/embed.mjs WORKDIR OUTPUT.c ENGINE.wasm
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const root = fileURLToPath(new URL("..", import.meta.url));
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".json": "application/json",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".webp": "image/webp",
};

function isInstalled([name, version]) {
  const manifest = join(root, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

function buildClient(folder) {
  const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  if (!Object.entries(devDependencies).every(isInstalled)) {
    execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { cwd: root, stdio: "inherit" });
  }
  rmSync(folder, { recursive: true, force: true });
  execFileSync(process.execPath, [join(root, "web-client/build.mjs"), folder], { stdio: "inherit" });
}

function* pathsUnder(folder, path = "") {
  for (const entry of readdirSync(join(folder, path), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* pathsUnder(folder, `${path}/${entry.name}`);
    else yield `${path}/${entry.name}`;
  }
}

/** A string compiles many times faster than a list of numbers. */
function literal(bytes) {
  const octal = (letter) => `\\${letter.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `(const uint8_t *)"${bytes.toString("latin1").replace(/[^ -~]|["\\?]/g, octal)}"`;
}

function row(folder, path) {
  const bytes = readFileSync(join(folder, path));
  const smaller = gzipSync(bytes, { level: 9 });
  const gzipped = smaller.length < 0.9 * bytes.length ? smaller : Buffer.alloc(0);
  const tag = `W/"${createHash("sha256").update(bytes).digest("hex").slice(0, 20)}"`;
  const demo = path.match(/^\/demos\/(.+)\.json$/)?.[1];
  const texts = [path, TYPES[extname(path)] ?? "application/octet-stream", tag, demo];
  const fields = texts.map((text) => (text ? JSON.stringify(text) : "NULL"));
  return `{${[...fields, literal(bytes), literal(gzipped), bytes.length, gzipped.length].join(", ")}},\n`;
}

const [folder, output, engine] = process.argv.slice(2).map((path) => resolve(path));
buildClient(folder);
copyFileSync(engine, join(folder, "carom.wasm"));
const rows = [...pathsUnder(folder)].sort().map((path) => row(folder, path));
writeFileSync(output, `#include "server/base/assets.h"\nconst Asset assets[] = {\n${rows.join("")}{0}};\n`);
