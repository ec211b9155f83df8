// `cmake --install` and the Debian package, made from the build under test and used outside the checkout.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, root, temporaryFolder } from "../e2e/support/serve.mjs";
import { assertExampleBounces, assertMainJob, cmakeBuild, example, run } from "./support.mjs";

const STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

function install(t) {
  const prefix = temporaryFolder(t);
  run("cmake", ["--install", dirname(binary), "--prefix", prefix]);
  return prefix;
}

const find = (folder, name) => run("find", [folder, "-name", name]).trim();

/** Returns the program. */
function compile(prefix, source, compiler = ["cc", "-std=c99"]) {
  const flags = run("pkg-config", ["--cflags", "--libs", find(prefix, "carom.pc")])
    .trim()
    .split(/\s+/);
  run(compiler[0], [...compiler.slice(1), ...STRICT, source, ...flags, "-o", join(prefix, "program")]);
  return join(prefix, "program");
}

function compileText(prefix, name, text, compiler) {
  writeFileSync(join(prefix, name), text);
  return compile(prefix, join(prefix, name), compiler);
}

test("the installed program does the main job", (t) => assertMainJob(t, join(install(t), "bin/carom")));

test("the C example builds with pkg-config", (t) => {
  assertExampleBounces(compile(install(t), join(example, "bounce.c")));
});

test("the C example builds with the CMake package", (t) => {
  assertExampleBounces(join(cmakeBuild(t, example, [`-DCMAKE_PREFIX_PATH=${install(t)}`]), "bounce"));
});

test("the snippets of the C API's page are a program whose assertions hold", (t) => {
  const snippets = [...readFileSync(join(root, "docs/c-api.md"), "utf8").matchAll(/^```c\n([\s\S]*?)^```/gm)];
  assert.ok(snippets.length > 0);
  const text = `#include <assert.h>\n#include <carom/carom.h>\nint main(void) {\n${snippets.map((match) => match[1]).join("")}}\n`;
  run(compileText(install(t), "page.c", text));
});

test("the headers have the package's version", (t) => {
  const prefix = install(t);
  const text = `#include <carom/carom.h>\n#include <stdio.h>\nint main(void) {
    printf("%d.%d.%d\\n", CAROM_VERSION_MAJOR, CAROM_VERSION_MINOR, CAROM_VERSION_PATCH);\n}\n`;
  assert.equal(
    run(compileText(prefix, "version.c", text)),
    run("pkg-config", ["--modversion", find(prefix, "carom.pc")]),
  );
});

test("each header stands alone in C++, and the library exports just the functions that they declare", (t) => {
  const prefix = install(t);
  const headers = readdirSync(join(prefix, "include/carom")).map((name) => join(prefix, "include/carom", name));
  run("c++", ["-std=c++11", ...STRICT, "-fsyntax-only", "-I", join(prefix, "include"), "-x", "c++", ...headers]);

  const code = run("cc", ["-E", "-P", "-I", join(prefix, "include"), ...headers]);
  const declared = [...new Set(code.match(/\bcarom_\w+(?=\()/g))].sort();
  const symbols = run("nm", ["--extern-only", "--defined-only", find(prefix, "libcarom.a")]);
  assert.deepEqual(symbols.match(/(?<= \w )\S+$/gm).sort(), declared);

  const uses = declared.map((name) => `any = reinterpret_cast<void (*)()>(${name});`).join("\n");
  const text = `#include <carom/carom.h>\nvoid (*volatile any)();\nint main() {\n${uses}\n}\n`;
  run(compileText(prefix, "all.cpp", text, ["c++"]));
});

test("the Debian package names what it needs, does the main job and builds the C example", async (t) => {
  const folder = temporaryFolder(t);
  run("cpack", ["--config", join(dirname(binary), "CPackConfig.cmake"), "-B", folder]);
  const deb = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".deb")),
  );
  const depends = run("dpkg-deb", ["--field", deb, "Depends"]);
  for (const library of ["libwslay1", "libuv1", "libsqlite3"]) assert.ok(depends.includes(library), depends);

  const unpacked = temporaryFolder(t);
  run("dpkg-deb", ["--extract", deb, unpacked]);
  await assertMainJob(t, join(unpacked, "usr/bin/carom"));
  assertExampleBounces(compile(unpacked, join(example, "bounce.c")));

  await t.test("its systemd unit is valid and confined", () => {
    const unit = join(unpacked, "usr/lib/systemd/system/carom.service");
    // systemd looks for the program only in the system's own folders.
    writeFileSync(unit, readFileSync(unit, "utf8").replace("ExecStart=carom", `ExecStart=${unpacked}/usr/bin/carom`));
    assert.doesNotMatch(run("sh", ["-c", 'systemd-analyze verify "$0" 2>&1', unit]), /carom\.service/);
    // Its scale runs from 0 to 100; a unit with no hardening scores 96.
    run("systemd-analyze", ["security", "--offline=true", "--threshold=20", unit]);
  });
});
