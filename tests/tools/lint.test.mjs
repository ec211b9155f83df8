// The lint's own scripts, on small trees with planted faults.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root, temporaryFolder } from "../e2e/support/serve.mjs";

function tree(t, files) {
  const folder = realpathSync(temporaryFolder(t));
  for (const layer of ["core", "protocol", "simulation", "prediction", "server"]) mkdirSync(join(folder, layer));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const tool = (words, cwd, env) =>
  spawnSync(join(root, "tools/run.sh"), words, { cwd, env: { ...process.env, ...env }, encoding: "utf8" });

const layered = {
  "core/include/carom/types.h": "#include <stdint.h>",
  "core/base/array.h": '#include "carom/types.h"',
  "core/world/world.h": '#include "base/array.h"',
  "protocol/base/buffer.h": '#include "base/array.h"\n#include <carom/types.h>',
  "server/net/routes.h": '#include "protocol/base/buffer.h"',
};

test("includes that point down pass", (t) => {
  const { status, stderr } = tool(["check-includes"], tree(t, layered));
  assert.deepEqual([status, stderr], [0, ""]);
});

for (const [fault, files, message] of [
  [
    "an upward include",
    { "core/base/a.c": '\n#include "world/world.h"' },
    /^core\/base\/a.c:2: .* is above core\/base/,
  ],
  ["one by a relative path", { "core/base/a.c": '#include "../world/world.h"' }, /core\/world is above/],
  ["one of a higher layer", { "protocol/base/a.c": "# include <server/net/routes.h>" }, /server\/net is above/],
  ["a private header of the core", { "server/net/a.c": '#include "world/world.h"' }, /private to the core/],
  ["a folder with no place", { "core/new/a.c": "" }, /no place in the table/],
  [
    "a cycle of headers in one folder",
    { "core/base/a.h": '#include "base/b.h"', "core/base/b.h": '#include "a.h"' },
    /cycle core\/base\/a.h -> core\/base\/b.h -> core\/base\/a.h/,
  ],
])
  test(`the check of includes fails on ${fault}`, (t) => {
    const { status, stderr } = tool(["check-includes"], tree(t, { ...layered, ...files }));
    assert.equal(status, 1);
    assert.match(stderr, message);
  });

test("clang-tidy runs again only when its verdict could change, whatever the checkout's folder", (t) => {
  const cache = temporaryFolder(t);
  const configuration = (check) => `Checks: "-*,${check}"\nWarningsAsErrors: "*"\nHeaderFilterRegex: ".*"\n`;
  const faulty = "static inline int f(int a) { return a == a; }";
  function tidy(changes = {}, flags = "") {
    const folder = tree(t, {
      ".clang-tidy": configuration("misc-redundant-expression"),
      "a.c":
        '#include "a.h"\nint g(int unused) { return f(1); }\n#ifdef MORE\nint h(int a) { return a < a; }\n#endif\n',
      "a.h": `${faulty} // NOLINT`,
      ...changes,
    });
    const file = join(folder, "a.c");
    const compilation = { directory: folder, command: `cc ${flags} -I${folder} -o a.o -c ${file}`, file };
    writeFileSync(join(folder, "compile_commands.json"), JSON.stringify([compilation]));
    const { status, stdout, stderr } = tool(["tidy", ".", "a.c"], folder, { XDG_CACHE_HOME: cache });
    assert.match(stdout, /ran on/, stderr);
    return { passed: status === 0, ran: stdout.includes("ran on 1") };
  }
  const failure = { passed: false, ran: true };
  assert.deepEqual(tidy(), { passed: true, ran: true });
  assert.deepEqual(tidy(), { passed: true, ran: false });
  assert.deepEqual(tidy({ "a.h": faulty }), failure, "a comment in a header changed");
  assert.deepEqual(tidy({ "a.h": faulty }), failure, "a failure is not remembered");
  assert.deepEqual(tidy({ ".clang-tidy": configuration("misc-unused-parameters") }), failure);
  assert.deepEqual(tidy({}, "-DMORE"), failure);
});
