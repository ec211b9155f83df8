import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { carom, lines } from "./support/command.mjs";
import { floor, root, temporaryFolder } from "./support/serve.mjs";

const ball = { name: "bäll 球", shape: { type: "sphere", radius: 0.5 }, position: [0, 2, 0] };
const scene = { bodies: [floor, ball] };
const run = (input, ...flags) => lines(["run", "-", ...flags], { input });
const manual = (page) => readFileSync(join(root, "docs", page), "utf8");

test("run prints at the start, every K ticks and the end, and seconds round to a tick", () => {
  const ticks = (...flags) => run(scene, ...flags).map((line) => line.tick);
  assert.deepEqual(ticks("--seconds", 0.11), [7]);
  assert.deepEqual(ticks("--ticks", 10, "--every", 4), [0, 4, 8, 10]);
  assert.deepEqual(ticks("--ticks=8", "--every=4"), [0, 4, 8]);
  assert.deepEqual(ticks("--ticks", 0, "--every", 4), [0]);
});

test("run lists what can move in order of id, and goes on from a saved clock", () => {
  const walker = { id: 2, motion: "walker", shape: ball.shape, position: [5, 0.5, 0] };
  const [end] = run({ tick: 30, bodies: [{ ...ball, id: 9 }, floor, walker] }, "--ticks", 30);
  assert.deepEqual([end.tick, end.time], [60, 1]);
  assert.deepEqual(
    end.bodies.map((body) => [body.id, body.name, body.grounded]),
    [
      [2, undefined, true],
      [9, ball.name, undefined],
    ],
  );
});

test("events and replies are printed once, in the line that follows them", () => {
  const printed = run({ ...scene, script: [{ time: 0.1, op: "ping", seq: 1 }] }, "--seconds", 1, "--every", 30);
  assert.deepEqual(
    printed.map((line) => line.replies),
    [[], [{ type: "ok", seq: 1, tick: 6 }], []],
  );
  assert.deepEqual(
    printed.map((line) => line.events.map((event) => event.type)),
    [[], [], ["contact"]],
  );
});

test("stats come on the last line, in place of the events", () => {
  const [first, last] = lines(["run", "-", "--ticks", 60, "--every", 60, "--stats"], {
    input: scene,
    env: { CAROM_SIMD: "portable" },
  });
  assert.deepEqual([first.stats, last.events, last.stats.simd], [undefined, undefined, "portable"]);
  const { step_ms, stage_ms, load_ms, peak_mb } = last.stats;
  assert.ok(
    step_ms.mean > 0 && step_ms.mean <= step_ms.max && step_ms.p99 <= step_ms.max && load_ms > 0 && peak_mb > 1,
  );
  assert.ok(Object.values(stage_ms).reduce((sum, time) => sum + time) <= step_ms.mean);
});

test("a scene reads the same however an editor saved it", () => {
  const text = JSON.stringify(scene, null, 2);
  const want = run(text, "--ticks", 5);
  const wide = Buffer.from(`\ufeff${text}`, "utf16le");
  const commented = `// mine\n${text.replace("[", "[ /* first */").replace(/\n}$/, ",\n}")}`;
  for (const saved of [`\ufeff${text}`, wide, Buffer.from(wide).swap16(), text.replaceAll("\n", "\r\n"), commented])
    assert.deepEqual(run(saved, "--ticks", 5), want);
});

test("a mesh file is sought beside its scene, with either kind of slash", (t) => {
  const folder = join(temporaryFolder(t), "my scenes");
  mkdirSync(join(folder, "models"), { recursive: true });
  writeFileSync(
    join(folder, "models/corner.obj"),
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
  );
  for (const file of ["models/corner.obj", "models\\corner.obj"]) {
    const bodies = [{ shape: { type: "mesh", mesh: "m" }, density: 6 }];
    writeFileSync(join(folder, "a.json"), JSON.stringify({ meshes: { m: { file } }, bodies }));
    assert.ok(Math.abs(lines(["run", join(folder, "a.json"), "--ticks", 0])[0].bodies[0].mass - 1) < 1e-6);
  }
});

test("bad input exits with 1, and names the file, the place and the cause", (t) => {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, "typo.json"), JSON.stringify({ bodies: [{ ...ball, postion: [0, 0, 0] }] }));
  writeFileSync(join(cwd, "broken.json"), '{\n "bodies": [\n  {"shape": oops}\n ]\n}');
  writeFileSync(join(cwd, "lost.json"), JSON.stringify({ meshes: { m: { file: "cow.obj" } } }));
  for (const [file, message] of [
    ["typo.json", /typo\.json: bodies\[0\]\.postion: .*did you mean "position"/],
    ["broken.json", /broken\.json:3:13: /],
    ["lost.json", /lost\.json: meshes\.m\.file: .*cow\.obj/],
    ["absent.json", /absent\.json: cannot be opened/],
    [".", /cannot be read/],
  ]) {
    const { status, stdout, stderr } = carom(["run", file, "--ticks", 1], { cwd });
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
  }
});

test("a wrong call exits with 2 and says what would be right", () => {
  for (const [words, message] of [
    [[], /Commands:/],
    [["rnu"], /did you mean "run"/],
    [["run", "--ticks", 1], /argument is missing/],
    [["run", "-"], /--seconds and --ticks/],
    [["run", "-", "--ticks", 1, "--seconds", 1], /--seconds and --ticks/],
    [["run", "-", "--tick", 1], /did you mean --ticks/],
    [["run", "-", "--ticks"], /needs a value/],
    [["run", "-", "--ticks", "1.5"], /whole number/],
    [["run", "-", "--seconds", "nan"], /must be a number/],
    [["run", "a", "b", "--ticks", 1], /"b" is one argument too many/],
  ]) {
    const { status, stdout, stderr } = carom(words);
    assert.deepEqual([status, stdout], [2, ""], words.join(" "));
    assert.match(stderr, message);
  }
  assert.match(carom(["serve"], { env: { CAROM_PORT: "eighty" } }).stderr, /CAROM_PORT is "eighty"/);
  assert.equal(carom(["run", "-", "--ticks", 1], { env: { CAROM_SIMD: "mmx" } }).status, 2);
});

test("every command has help with an example, and the manual has every flag", () => {
  assert.match(carom(["--version"]).stdout, /^carom \d+\.\d+\.\d+\n$/);
  const commands = [...carom(["--help"]).stdout.matchAll(/^ {2}(\w+) {2,}[A-Z]/gm)].map((match) => match[1]);
  assert.ok(commands.length >= 7);
  for (const command of commands) {
    const { status, stdout } = carom([command, "--help"]);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Examples:[^]*carom ${command}`));
    for (const [, flag] of stdout.matchAll(/^ {2}(--[\w-]+)/gm))
      assert.ok(manual("command-line.md").includes(`\`${flag}`), `${command} ${flag}`);
  }
});

test("check goes through every scene, and through their scripts in order of time", (t) => {
  const cwd = temporaryFolder(t);
  const push = (time) => ({ time, op: "impulse", body: "late", impulse: [1, 0, 0] });
  const spawn = { time: 2, op: "spawn", bodies: [{ ...ball, name: "late" }] };
  writeFileSync(join(cwd, "good.json"), JSON.stringify({ script: [push(3), spawn] }));
  writeFileSync(join(cwd, "bad.json"), JSON.stringify({ script: [spawn, push(1)] }));
  const { status, stdout, stderr } = carom(["check", "bad.json", "good.json"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /^good\.json: ok/);
  assert.match(stderr, /bad\.json: script\[1\]\.body: no body is named "late"/);
});

const examplesOf = (page) => [...manual(page).matchAll(/```json\n([\s\S]*?)```/g)].map((match) => JSON.parse(match[1]));

test("the manual's scenes run and fit the schema, which refuses mistakes", () => {
  const fits = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(lines(["schema"])[0]);
  const examples = [...examplesOf("scenes.md"), ...examplesOf("operations.md")].filter((example) => !example.type);
  assert.ok(examples.length >= 5);
  for (const example of examples) {
    const input = example.op ? { bodies: [floor], script: [{ time: 0, ...example }] } : example;
    assert.ok(fits(input), JSON.stringify(fits.errors));
    assert.equal(carom(["check", "-"], { input }).stderr, "");
    assert.equal(run(input, "--ticks", 3).length, 1);
  }
  for (const mistake of [{ postion: [0, 0, 0] }, { mass: -1 }, { shape: { type: "box", radius: 1 } }, { lock: ["w"] }])
    assert.ok(!fits({ bodies: [{ ...ball, ...mistake }] }), JSON.stringify(mistake));
});

test("to spell out the schema's defaults changes nothing", () => {
  const { definitions } = lines(["schema"])[0];
  const spelled = (form, item) => {
    const named = ({ properties }) => (properties.op ?? properties.type).const === (item.type ?? item.op);
    const keys = Object.entries((definitions[form].oneOf?.find(named) ?? definitions[form]).properties);
    return { ...Object.fromEntries(keys.map(([name, key]) => [name, key.default])), ...item };
  };
  const hashOf = (fill) => {
    const path = { keys: [fill("path_key", { time: 0 })] };
    const input = {
      bodies: [
        { ...ball, name: "a", velocity: [1, 0, 0] },
        { ...ball, name: "b", position: [3, 1, 0], motion: "kinematic", path },
        fill("body", { ...ball, position: [9, 0, 0], motion: "walker", break_impulse: 1e6 }),
      ],
      joints: [fill("joint", { type: "distance", a: "a", b: "b", stiffness: 100 })],
      soft: [fill("soft_body", { type: "rope", from: [0, 3, 0], to: [0, 4, 0], pins: [fill("pin", { point: 0 })] })],
      script: [{ op: "configure" }, { op: "set", body: "a" }, { op: "impulse", body: "a", impulse: [0, 0, 99] }].map(
        (entry) => fill("script_entry", { time: 0, ...entry }),
      ),
    };
    return run(input, "--ticks", 5)[0].hash;
  };
  assert.equal(
    hashOf(spelled),
    hashOf((_, item) => item),
  );
});

test("the manual has every key, type and operation of the schema", () => {
  const text = ["scenes.md", "operations.md", "players.md", "rules.md", "vehicles.md"].map(manual).join("");
  const names = new Set();
  JSON.parse(carom(["schema"]).stdout, (key, value) => {
    const found = { properties: Object.keys(value ?? {}), const: [value], enum: value }[key];
    for (const name of Array.isArray(found) ? found : []) names.add(name);
    return value;
  });
  assert.ok(names.size > 100);
  assert.deepEqual(
    [...names].filter((name) => !text.includes(`\`${name}\``)),
    [],
  );
});
