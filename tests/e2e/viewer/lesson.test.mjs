// Setting up an experiment, and managing worlds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { near } from "../../web-client/checks.mjs";
import { dropFiles, findMagenta, newPage, seeMagentaAt, worldShown } from "../support/browser.mjs";
import { eventually, floor } from "../support/serve.mjs";
import { http } from "../support/wire.mjs";
import { browser, crate, MIDDLE, press, setUp } from "./setting.mjs";

async function inspect(t, scene) {
  const { server, world, open } = await setUp(t, scene);
  await world.configure({ paused: true });
  await world.reset();
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.click(...MIDDLE);
  await page.getByLabel("Mass").waitFor();
  return { server, world, page };
}

async function drag(page, [x, y], [toX, toY]) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(toX, toY, { steps: 4 });
  await page.mouse.up();
}

async function download(page, action) {
  const [file] = await Promise.all([page.waitForEvent("download"), action()]);
  return readFileSync(await file.path(), "utf8");
}

const fromMenu = async (page, item) => {
  await press(page, "Menu");
  await press(page, item);
};

test("typing goes on from field to field, an emptied one changes nothing, and undo takes it all back", async (t) => {
  const { world, page } = await inspect(t);
  await page.getByLabel("Mass").fill("3");
  await page.keyboard.press("Tab");
  await eventually(() => world.body("crate").mass === 3);
  await page.keyboard.press("Backspace");
  await page.keyboard.type("0.5");
  await page.keyboard.press("Tab");
  await eventually(() => world.body("crate").restitution === 0.5);
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Tab");
  await eventually(async () => (await page.getByLabel("Friction").inputValue()) === "0.5");
  assert.deepEqual([world.bodies.size, world.tick, world.body("crate").friction], [2, 0, undefined]);

  await press(page, "Remove");
  await eventually(() => !world.body("crate"));
  for (let i = 0; i < 3; i++) await press(page, "Undo");
  await eventually(() => world.body("crate")?.mass === 10 && !world.body("crate").restitution);
  assert.deepEqual(page.problems, []);
});

test("the start of a run has its edits, on the timeline and in a file", async (t) => {
  const lift = { ...crate, name: "lift", color: "#888888", motion: "kinematic" };
  lift.path = { keys: [0, 100].map((time) => ({ time, position: [9, time, 0] })) };
  const { world, page } = await inspect(t, { bodies: [floor, crate, lift] });
  await world.set({ body: "crate", mass: 3, velocity: [2, 0, 0] });
  await world.step({ ticks: 60 });
  const start = JSON.parse(await download(page, () => fromMenu(page, "Save the start of this run")));
  assert.deepEqual([start.bodies[1].mass, start.bodies[1].position, world.tick], [3, [0, 0.5, 0], 60]);
  await page.getByLabel("Time").fill("0");
  await eventually(() => world.tick === 0);
  assert.deepEqual((await world.get({ body: "crate" })).body.velocity, [2, 0, 0]);

  await world.step({ ticks: 60 });
  await fromMenu(page, "Make this the start");
  await page.getByText("Reset now comes back").waitFor();
  await world.step();
  near((await world.get({ body: "lift" })).body.position, [9, 1, 0], 0.05);
});

test("a spring is made with the pointer, edited, plotted and saved as a table", async (t) => {
  const { world, page } = await inspect(t);
  await press(page, "Join");
  await page.mouse.click(...MIDDLE);
  await page.mouse.click(MIDDLE[0], 100);
  await press(page, "Spring");
  const joint = await eventually(() => [...world.joints.values()][0]);
  await page.getByLabel(/^Stiffness of/).fill("1234");
  await page.keyboard.press("Enter");
  await eventually(() => joint.stiffness === 1234);

  await page.getByLabel("Plot a reading of crate").selectOption("Velocity y (m/s)");
  await world.set({ body: "crate", velocity: [0, 3, 0] });
  const table = await eventually(async () => {
    await world.step();
    const lines = (await download(page, () => press(page, "Download CSV"))).trim().split("\r\n");
    return lines.length > 3 && lines.map((line) => line.split(","));
  });
  const column = table[0].indexOf("Velocity y (m/s)");
  assert.ok(table.at(-1)[0] > table[1][0] && table.at(-1)[column] < 3 && Number(table.at(-1)[column]) !== 0);
  await press(page, "Menu");
  await page.getByLabel("Forces on the selected body").check();
  await page.keyboard.press("Escape");
  assert.deepEqual(page.problems, []);
});

test("handles move a body along one axis, and nothing drags it or the camera under the floor", async (t) => {
  const { world, page } = await inspect(t);
  const { position } = world.body("crate");
  await drag(page, MIDDLE, [MIDDLE[0], 500]);
  await press(page, "Move by handles");
  await page.screenshot();
  await drag(page, [MIDDLE[0], MIDDLE[1] - 50], [MIDDLE[0] + 40, MIDDLE[1] - 120]);
  await eventually(() => world.body("crate").position[1] > 1);
  near([position[0]], [0], 0.002);
  await press(page, "Undo");
  await eventually(() => world.body("crate").position[1] < 0.6);
  assert.ok(world.body("crate").position[1] > 0.49);

  await world.reset();
  await page.keyboard.press("Escape");
  await drag(page, [100, 400], [100, 10]);
  await eventually(async () => (await findMagenta(page)).pixels > 1000);
  await page.mouse.wheel(0, 2000);
  await page.keyboard.press("h");
  await seeMagentaAt(page, ...MIDDLE);
});

test("creating a world never overwrites one, and a scene brings its models along", async (t) => {
  const { server, open } = await setUp(t);
  const page = await open();
  const scene = {
    meshes: { m: { file: "models/m.obj" } },
    bodies: [{ name: "it", shape: { type: "mesh", mesh: "m" } }],
  };
  const model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
  await dropFiles(page, { "lab.json": JSON.stringify(scene), "m.obj": model });
  await page.getByRole("button", { name: "Create" }).waitFor();
  await http(server, "PUT", "/worlds/lab", { bodies: [floor] });
  await press(page, "Create");
  await page.getByText('there is a world "lab" already').waitFor();
  assert.equal((await http(server, "GET", "/worlds/lab")).json.bodies[0].name, "floor");

  await page.getByLabel("Name").fill("lab2");
  await press(page, "Create");
  await page.waitForURL(/lab2/);
  assert.equal((await http(server, "GET", "/worlds/lab2")).json.meshes.m.triangles.length, 4);
  const { worlds } = (await http(server, "GET", "/worlds")).json;
  assert.deepEqual(
    worlds.map(({ name, bodies }) => `${name} ${bodies}`),
    ["lab 1", "lab2 1", "w 2"],
  );
});

test("a mistyped token leaves a phone watching, with only what its role can do", async (t) => {
  const { server } = await setUp(t);
  const page = await newPage(t, browser, { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  await page.goto(`${server.url}#token=wrong`);
  await worldShown(page);
  await page.getByText("That token was refused").waitFor();
  await page.reload();
  await worldShown(page);
  await press(page, "Worlds");
  await page.getByRole("button", { name: "Enter the admin token to make a world" }).waitFor();
  assert.equal(await page.getByLabel("New from a demo").count(), 0);
});
