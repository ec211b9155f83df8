import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { root, temporaryFolder } from "./serve.mjs";

export const run = promisify(execFile);

/** Makes a project with the packed client library installed. Its dependencies come from this checkout, not the network. */
export async function projectWithPackage(t) {
  const folder = temporaryFolder(t);
  const npm = (...args) => run("npm", [...args, "--offline", "--no-audit", "--no-fund"], { cwd: folder });
  writeFileSync(join(folder, "package.json"), '{"private": true, "type": "module"}');
  const { stdout } = await npm("pack", "--silent", join(root, "web-client"));
  // As tarballs: given a folder, npm 9 runs its build script there, whatever it is told.
  await run("tar", ["-czf", "ws.tgz", "-C", join(root, "node_modules"), "ws"], { cwd: folder });
  await run("tar", ["-czf", "msgpack.tgz", "-C", join(root, "node_modules/@msgpack"), "msgpack"], { cwd: folder });
  await npm("install", "--ignore-scripts", `./${stdout.trim()}`, "./ws.tgz", "./msgpack.tgz");
  return folder;
}

/** Rejects with the compiler's complaints, if it has any. */
export async function checkTypes(project, file) {
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  await run(join(root, "node_modules/.bin/tsc"), [...flags, file], { cwd: project }).catch((error) => {
    throw new Error(error.stdout || error.message);
  });
}
