// Builds from a git URL, which has only what is committed. Each compiles the core afresh, so they are in the long run.
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, temporaryFolder } from "../e2e/support/serve.mjs";
import { assertExampleBounces, assertMainJob, cmakeBuild, example, run } from "./support.mjs";

const LONG_ONLY = { skip: process.env.CAROM_LONG !== "1" && "./dev long runs it" };

/** The URL of a repository whose one commit is the working tree as it stands. */
function publish(t) {
  const folder = temporaryFolder(t);
  const git = (...words) => run("git", ["--git-dir", folder, "--work-tree", root, "-C", root, ...words]);
  run("git", ["init", "--bare", "--initial-branch", "main", folder]);
  git("add", "--all");
  git("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "--message", "Test");
  return `file://${folder}`;
}

test("a clone builds and installs a program that does the main job once the clone is gone", LONG_ONLY, async (t) => {
  const [clone, prefix] = [join(temporaryFolder(t), "a clone"), temporaryFolder(t)];
  run("git", ["clone", publish(t), clone]);
  const build = cmakeBuild(t, clone, ["-DCMAKE_BUILD_TYPE=None"], { npm_config_prefer_offline: "true" });
  run("cmake", ["--install", build, "--prefix", prefix]);
  for (const folder of [clone, build]) rmSync(folder, { recursive: true });
  await assertMainJob(t, join(prefix, "bin/carom"));
});

test("the core builds as a shared subproject where Qhull and xxHash are the only libraries", LONG_ONLY, (t) => {
  const packages = temporaryFolder(t);
  for (const name of ["qhull_r", "libxxhash"])
    cpSync(join(run("pkg-config", ["--variable=pcfiledir", name]).trim(), `${name}.pc`), join(packages, `${name}.pc`));
  const options = [`-DCAROM_GIT_URL=${publish(t)}`, "-DBUILD_SHARED_LIBS=ON"];
  const build = cmakeBuild(t, example, options, { PKG_CONFIG_LIBDIR: packages });
  assertExampleBounces(join(build, "bounce"));

  const symbols = run("nm", ["--dynamic", "--defined-only", join(build, "_deps/carom-build/libcarom.so")]);
  assert.deepEqual(
    symbols
      .trim()
      .split("\n")
      .filter((line) => !line.includes(" carom_")),
    [],
  );
});
