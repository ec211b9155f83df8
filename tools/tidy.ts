// Runs clang-tidy on the files that it has not passed before. Usage, from the top of a checkout: tidy BUILD FILE...
//
// A pass is remembered in the user's cache folder, under a hash of all that the verdict depends on: clang-tidy's
// version and configuration, the compiler's flags, and the text of the file and of every header that it includes. Paths
// go in relative to the checkout, so a clone in another folder finds the same passes. A failure is never remembered.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

/** An entry of compile_commands.json. */
interface Compilation {
  directory: string;
  command: string;
  file: string;
}

const FORGET_AFTER_MS = 30 * 24 * 3600 * 1000;

/** Flags that change only the speed of the code, and that Clang refuses. */
const GCC_TUNING = / -m(memset-strategy|memcpy-strategy|move-max|store-max)=\S+/g;

const [build, ...files] = process.argv.slice(2);
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "carom/tidy");
const commands = readFileSync(join(build, "compile_commands.json"), "utf8").replace(GCC_TUNING, "");
const compilations: Compilation[] = JSON.parse(commands);
const database = join(build, "tidy");
mkdirSync(database, { recursive: true });
writeFileSync(join(database, "compile_commands.json"), commands);

const run = (program: string, words: string[], cwd?: string) =>
  promisify(execFile)(program, words, { cwd, maxBuffer: 2 ** 26 });
const sha256 = (content: string | Buffer): string => createHash("sha256").update(content).digest("hex");
const withoutCheckout = (text: string): string => text.replaceAll(process.cwd(), ".");

const version = (await run("clang-tidy", ["--version"])).stdout;
const setup = [version, readFileSync(".clang-tidy", "utf8")];
const hashesOfFiles = new Map<string, string>();

function describeFile(path: string): string {
  if (!hashesOfFiles.has(path)) hashesOfFiles.set(path, sha256(readFileSync(path)));
  return `${withoutCheckout(path)} ${hashesOfFiles.get(path)}`;
}

/** Undefined if the build does not compile the file, or the compiler cannot list its headers. */
async function keyOf(file: string): Promise<string | undefined> {
  const compilation = compilations.find((each) => each.file === resolve(file));
  if (!compilation) return undefined;
  const command = compilation.command.replace(/ -o \S+/, "");
  const listed = await run("sh", ["-c", `${command} -M`], compilation.directory).catch(() => undefined);
  if (!listed) return undefined;
  // The list is a rule for make: the target, then paths with their spaces escaped.
  const [, ...words] = listed.stdout
    .replaceAll("\\\n", " ")
    .trim()
    .split(/(?<!\\)\s+/);
  const inputs = words.map((word) => resolve(compilation.directory, word.replaceAll("\\ ", " ")));
  return sha256(JSON.stringify([setup, withoutCheckout(command), inputs.map(describeFile)]));
}

let checked = 0;

async function tidy(file: string): Promise<void> {
  const key = await keyOf(file);
  try {
    if (!key || !existsSync(join(cache, key))) {
      checked++;
      await run("clang-tidy", ["-p", database, "--quiet", file]);
    }
  } catch (failure) {
    const { stdout, message } = failure as Error & { stdout?: string };
    console.error(stdout || message);
    process.exitCode = 1;
    return;
  }
  if (key) writeFileSync(join(cache, key), ""); // also renews an old pass
}

mkdirSync(cache, { recursive: true });
const queue = files.values();
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (const file of queue) await tidy(file);
  }),
);
console.log(`clang-tidy ran on ${checked} of ${files.length} files; it had passed the others as they are`);

for (const path of readdirSync(cache).map((name) => join(cache, name))) {
  const lastUsed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - lastUsed > FORGET_AFTER_MS) rmSync(path, { force: true });
}
