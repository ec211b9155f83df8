// Keeps the includes of the C code one-way. Usage: check-includes [CHECKOUT]. It prints each fault and exits with 1.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

/** Every folder of C code, lowest first. A file may include from its own folder and from those before it. */
const FOLDERS = `
  core/include/carom core/math core/base core/geometry core/bvh core/shapes/cooking core/shapes
  core/collision core/collision/convex core/collision/convex/kernels core/collision/mesh core/collision/dispatch
  core/dynamics/bodies core/dynamics/joints core/collision/contacts core/collision/broad_phase
  core/dynamics/graph core/dynamics/grabs core/dynamics/islands core/dynamics/solver core/dynamics/solver/kernels
  core/dynamics/ccd core/dynamics/events
  core/soft/model core/soft/kernels core/soft/state core/soft/contact core/soft/motion core/soft
  core/query/mesh_tree core/query core/character core/vehicle core/forces core/fracture
  core/snapshot core/snapshot/validation core/world

  protocol/base protocol/encoding protocol/messages protocol/schema protocol/stream

  simulation/scene simulation/state simulation/operations simulation/rules simulation/world simulation/history

  prediction/platform/sys prediction/platform prediction

  server/base server/import/common server/import/formats server/import/gltf server/import/3mf server/import
  server/scripting server/storage server/identity server/replication server/runner server/rooms
  server/cluster server/net server/cli server
`
  .trim()
  .split(/\s+/);

/** All that the layers above the core may include of it. */
const OPEN_CORE = ["core/include/carom", "core/base", "core/math"];

/** The folder whose files take the place of some of the core's. */
const STAND_INS = "prediction/platform";

/** Where the compiler looks for a header, after the including file's own folder. */
const SEARCH_PATH = ["core/include", "core", "."];

interface Include {
  header: string;
  line: number;
}

type Graph = Map<string, Include[]>;

const layerOf = (path: string): string => path.split("/")[0];

function sourcesIn(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? sourcesIn(root, path) : /\.[ch]$/.test(path) ? [path] : [];
  });
}

/** An include that names none of the project's files is the system's, or the compiler's to complain of. */
function readGraph(root: string): Graph {
  const files = new Set([...new Set(FOLDERS.map(layerOf))].flatMap((layer) => sourcesIn(root, layer)).sort());
  const includesOf = (file: string): Include[] =>
    readFileSync(join(root, file), "utf8")
      .split("\n")
      .flatMap((text, index) => {
        const name = /^\s*#\s*include\s*["<](.+?)[">]/.exec(text)?.[1];
        const candidates = name ? [posix.dirname(file), ...SEARCH_PATH].map((folder) => posix.join(folder, name)) : [];
        const header = candidates.find((path) => files.has(path));
        return header ? [{ header, line: index + 1 }] : [];
      });
  return new Map([...files].map((file) => [file, includesOf(file)]));
}

function* wrongWayIncludes(graph: Graph): Generator<string> {
  for (const [file, includes] of graph) {
    const from = posix.dirname(file);
    if (!FOLDERS.includes(from)) {
      yield `${file}: its folder has no place in the table of tools/check-includes.ts`;
      continue;
    }
    for (const { header, line } of includes) {
      const to = posix.dirname(header);
      if (FOLDERS.indexOf(to) > FOLDERS.indexOf(from))
        yield `${file}:${line}: includes ${header}, but ${to} is above ${from}`;
      else if (layerOf(from) !== "core" && from !== STAND_INS && layerOf(to) === "core" && !OPEN_CORE.includes(to))
        yield `${file}:${line}: includes ${header}, which is private to the core`;
    }
  }
}

/** A depth-first search, in which an include that leads back into the present path closes a cycle. */
function* cycles(graph: Graph): Generator<string> {
  const visited = new Set<string>();
  function* visit(file: string, path: string[]): Generator<string> {
    visited.add(file);
    for (const { header, line } of graph.get(file) ?? []) {
      if (path.includes(header))
        yield `${file}:${line}: closes the cycle ${[...path.slice(path.indexOf(header)), header].join(" -> ")}`;
      else if (!visited.has(header)) yield* visit(header, [...path, header]);
    }
  }
  for (const file of graph.keys()) if (!visited.has(file)) yield* visit(file, [file]);
}

const graph = readGraph(process.argv[2] ?? ".");
for (const fault of [...wrongWayIncludes(graph), ...cycles(graph)]) {
  console.error(fault);
  process.exitCode = 1;
}
