import assert from "node:assert/strict";
import { test } from "node:test";
import { carom, lines } from "./support/command.mjs";
import { floor } from "./support/serve.mjs";

const ball = (keys) => ({ shape: { type: "sphere", radius: 0.5 }, mass: 2, position: [0, 5, 0], ...keys });
const csv = (input, columns, ...flags) => carom(["run", "-", "--csv", columns, ...flags], { input });

function rows(input, columns, ...flags) {
  const { status, stdout, stderr } = csv(input, columns, ...flags);
  assert.equal(status, 0, stderr);
  const [head, ...rest] = stdout.replace(/\n$/, "").split("\n");
  assert.equal(head.split(",").length, columns.split(",").length);
  return rest.map((row) => row.split(","));
}

test("the table has a row for each tick, with the very numbers of the JSON", () => {
  const scene = { bodies: [floor, ball({ name: "b", velocity: [1, 0, 0] })] };
  const table = rows(scene, "tick,time,energy,b.position.y,b.rotation.w,2.velocity.0,b.asleep", "--ticks", 9);
  const states = lines(["run", "-", "--ticks", 9, "--every", 1], { input: scene });
  assert.deepEqual(
    table.map((row) => row.map(Number)),
    states.map(({ tick, time, energy, bodies: [b] }) => [tick, time, energy, b.position[1], b.rotation[3], 1, 0]),
  );
  assert.ok(Math.abs(states[9].energy - (1 + 2 * 9.81 * 5)) < 0.1);
  assert.deepEqual(rows(scene, "tick", "--ticks", 9, "--every", 4), [["0"], ["4"], ["8"], ["9"]]);
});

test("a column reaches whatever get gives: copies, defaults, data, contacts, joints and soft points", () => {
  const scene = {
    bodies: [
      floor,
      ball({ name: "b", position: [0, 0.5, 0], data: { score: [7] }, repeat: { count: [2, 1, 1], step: [3, 0, 0] } }),
      ball({ name: "bob" }),
    ],
    joints: [{ name: "rod", type: "distance", a: "bob", anchor_b: [0, 7, 0] }],
    soft: [{ name: "r", type: "rope", from: [9, 3, 0], to: [9, 2, 0], segments: 2, pins: [{ point: 0 }] }],
  };
  const columns = "b.1.position.x,b.1.force.z,b.0.data.score.0,b.0.contacts.0.force.y,rod.length,r.points.2.y";
  const last = rows(scene, columns, "--ticks", 20).at(-1);
  for (const [i, wanted] of [3, 0, 7, 2 * 9.81, 2, 2].entries())
    assert.ok(last[i] !== "" && Math.abs(last[i] - wanted) < 0.1, `${columns.split(",")[i]} is ${last[i]}`);
});

test("a cell is empty while its thing is not there", () => {
  const script = [
    { time: 2 / 60, op: "spawn", bodies: [ball({ name: "b" })] },
    { time: 4 / 60, op: "remove", body: "b" },
  ];
  const masses = rows({ script }, "tick,b.mass", "--ticks", 6).map(([, mass]) => mass && Number(mass));
  assert.deepEqual(masses, ["", "", "", 2, 2, "", ""]);
});

test("names and data stay text in a spreadsheet", () => {
  const names = ["=1+1", "-2", "@x", 'a"b;c', "bäll"];
  const scene = { bodies: names.map((name) => ball({ name, mask: 0, data: "+1,2" })) };
  const { stdout } = csv(scene, [...names.map((name) => `${name}.name`), "1.data"].join(), "--ticks", 0);
  assert.equal(
    stdout,
    `\ufeff"'=1+1.name",'-2.name,"'@x.name","a""b;c.name","bäll.name",'1.data\n` +
      `"'=1+1",'-2,"'@x","a""b;c","bäll","'+1,2"\n`,
  );
});

test("a wrong column is named, with the cause", () => {
  const scene = { bodies: [ball({ name: "b" })] };
  for (const [column, status, message] of [
    ["enrgy", 2, /enrgy.*did you mean "energy"/],
    ["b.position", 2, /b\.position.*add \.x/],
    ["b.position.q", 2, /must be x, y, z, w or an index/],
    ["b.mass.x", 2, /after a single value/],
    ["b.postion.x", 1, /did you mean "position".*empty in every row/s],
    ["c.mass", 1, /c\.mass.*does not start with the name/],
  ]) {
    const done = csv(scene, `time,${column}`, "--ticks", 1);
    assert.equal(done.status, status, column);
    assert.match(done.stderr, message);
  }
  assert.match(csv(scene, "time", "--ticks", 1, "--stats").stderr, /only one of/);
});
