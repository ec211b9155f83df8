// The viewer in real Chromium, judged by its pixels, its text and the server's state.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { near } from "../web-client/checks.mjs";
import { binaryStl, glb } from "../web-client/model-files.mjs";
import {
  countInsteadOfDrawing,
  dropFiles,
  findMagenta,
  launchBrowser,
  MAGENTA,
  newPage,
  openViewer,
  seeMagentaAt,
  worldShown,
} from "./support/browser.mjs";
import { join } from "./support/client.mjs";
import { delayingProxy } from "./support/delaying-proxy.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/** The camera looks at a resting crate, which is therefore in the middle of the window. */
const MIDDLE = [360, 270];
const view = { camera: [0, 2, 10], target: [0, 0.5, 0] };
const crate = {
  name: "crate",
  shape: { type: "box", size: [1, 1, 1] },
  position: [0, 0.5, 0],
  mass: 10,
  color: MAGENTA,
};

/** A world, a client to check on it with, and a way to open pages that must end with no problems. */
async function setUp(t, scene = {}, flags = []) {
  const server = await serve(t, { w: { data: view, bodies: [floor, crate], ...scene } }, flags);
  const world = await join(t, server.url, "w", { token: "rule" });
  const open = (options) => openViewer(t, browser, server.url, options);
  return { server, world, open };
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const restsAt = (world, id, height) => eventually(() => Math.abs(world.body(id).position[1] - height) < 0.02);

test("a body spawned in one page lands in both", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor] });
  const pages = [await open(), await open({ fullGraphics: true })];
  await press(pages[0], "Box");
  const { id } = await eventually(() => [...world.bodies.values()][1]);
  await eventually(async () => (await world.get({ body: id })).body.asleep);
  await world.set({ body: id, color: MAGENTA });
  const [x, y, z] = world.body(id).position;
  near(y, 0.35, 0.02);

  // Seen from the camera: along the line of sight, and across it.
  const tilt = Math.atan2(1.5, 10);
  const depth = (10 - z) * Math.cos(tilt) + (2 - y) * Math.sin(tilt);
  const up = (10 - z) * Math.sin(tilt) - (2 - y) * Math.cos(tilt);
  const pixels = MIDDLE[1] / Math.tan((21 * Math.PI) / 180) / depth;
  for (const page of pages) {
    await seeMagentaAt(page, MIDDLE[0] + x * pixels, MIDDLE[1] - up * pixels);
    assert.deepEqual(page.problems, []);
  }
});

test("a body dragged in one page moves in the other, which shows who holds it", async (t) => {
  const { world, open } = await setUp(t);
  const [holder, watcher] = [await open(), await open()];
  await seeMagentaAt(holder, ...MIDDLE);
  await holder.mouse.move(...MIDDLE);
  await holder.mouse.down();
  await holder.mouse.move(500, 130, { steps: 3 });
  await seeMagentaAt(watcher, 500, 130, 45);
  await watcher.getByText(/Guest \d+ holds crate/).waitFor();
  await holder.mouse.up();
  await restsAt(world, "crate", 0.5);
  assert.deepEqual([...holder.problems, ...watcher.problems], []);
});

test("motion is smooth through 100 ms of delay and 30 ms of jitter", async (t) => {
  const glider = { ...crate, motion: "kinematic", velocity: [10, 0, 0] };
  const { server } = await setUp(t, { bodies: [glider] });
  const proxy = await delayingProxy(t, server.port, 100, 30);
  const page = await newPage(t, browser, { viewport: { width: 320, height: 240 } });
  await countInsteadOfDrawing(page);
  await page.goto(proxy.url);
  await worldShown(page);

  // The viewer's own frame runs first, so this sees the pose that it drew, beside the newest one.
  const sample = () =>
    page.evaluate(async () => {
      const samples = [];
      while (samples.length < 20 || samples.at(-1).time < samples[0].time + 1000) {
        const time = await new Promise(requestAnimationFrame);
        const { smooth, position } = world.body("crate");
        samples.push({ time, drawn: smooth.position[0], newest: position[0] });
      }
      return samples;
    });
  // The upper quartile of how much the speed changes from one picture to the next, as a share of the mean speed.
  const jerkiness = (samples, key) => {
    const speed = (from, to) => (to[key] - from[key]) / (to.time - from.time);
    const speeds = samples.slice(1).map((to, index) => speed(samples[index], to) / speed(samples[0], samples.at(-1)));
    const changes = speeds.slice(1).map((next, index) => Math.abs(next - speeds[index]));
    return changes.sort((a, b) => a - b)[Math.floor(0.75 * changes.length)];
  };
  // A busy machine adds stalls of its own, so it may take some tries. The client's unit tests bound every picture.
  await eventually(async () => {
    const samples = await sample();
    const [drawn, newest] = ["drawn", "newest"].map((key) => jerkiness(samples, key));
    t.diagnostic(`speed changes by ${drawn.toFixed(3)} as drawn, and by ${newest.toFixed(3)} as received`);
    return drawn < 0.05 && newest > 3 * drawn;
  }, "steady motion from unsteady frames");
});

test("10,000 bodies of five shapes take a handful of draw calls", async (t) => {
  const shapes = [
    { type: "box", size: [1, 1, 1] },
    { type: "sphere", radius: 0.5 },
    { type: "cylinder", radius: 0.5, height: 1 },
    { type: "capsule", radius: 0.3, length: 0.4 },
    {
      type: "hull",
      points: [
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ],
    },
  ];
  const repeat = { count: [50, 1, 40], step: [2, 0, 2] };
  const bodies = shapes.map((shape, layer) => ({ shape, repeat, position: [-50, 2 * layer + 1, -80], color: MAGENTA }));
  const { url } = await serve(t, { w: { data: view, gravity: [0, 0, 0], bodies: [floor, ...bodies] } });
  const page = await newPage(t, browser, { viewport: { width: 160, height: 120 }, fullGraphics: true });
  await countInsteadOfDrawing(page);
  await page.goto(url);
  const full = await eventually(() => page.evaluate(() => drawn.findLast(({ copies }) => copies > 20_000)));
  assert.equal(await page.evaluate(() => world.bodies.size), 10_001);
  assert.ok(full.calls <= 10, `${full.calls} draw calls, shadows included`);
  assert.deepEqual(page.problems, []);
});

test("names and data from users stay text", async (t) => {
  const markup = "<img src=x id=injected>";
  const data = { ...view, title: markup, description: markup, demo: "../x" };
  const { open } = await setUp(t, { data, bodies: [floor, { ...crate, name: markup, data: { label: markup } }] });
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.click(...MIDDLE);
  await press(page, "Worlds");
  // The title, the description, the label, the inspector's heading and the gallery's card.
  await eventually(async () => (await page.getByText(markup, { exact: true }).count()) === 5);
  assert.equal(await page.locator("img").count(), 0);
});

test("the inspector shows a body and edits it, its mass included", async (t) => {
  const hinge = { type: "hinge", a: "crate", anchor: [0, 0.5, 0], axis: [0, 1, 0] };
  const { world, open } = await setUp(t, { joints: [hinge] });
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.click(...MIDDLE);
  const type = async (label, text) => {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  };
  await eventually(async () => (await page.getByLabel("Mass").inputValue()) === "10");
  await type("Data", '{"note": 1}');
  await eventually(() => world.body("crate").data?.note === 1);
  await type("Mass", "-3");
  await page.locator(".notice.error", { hasText: "mass" }).waitFor();
  await type("Mass", "25");
  await eventually(async () => (await world.get({ body: "crate" })).body.mass === 25);
  assert.deepEqual([world.joints.size, world.body("crate").data], [1, { note: 1 }]);
  await eventually(() => page.evaluate(() => world.body("crate").mass === 25));
  await press(page, "Remove");
  await eventually(async () => (await findMagenta(page)).pixels === 0 && !world.body("crate"));
  assert.deepEqual(page.problems, []);
});

test("the timeline pauses, steps, and scrubs both ways", async (t) => {
  const glider = { ...crate, motion: "kinematic", velocity: [1, 0, 0] };
  const { world, open } = await setUp(t, { bodies: [glider] });
  const page = await open({ viewport: { width: 400, height: 300 } });
  await eventually(() => world.tick > 60);
  await press(page, "Pause");
  await page.getByRole("button", { name: "Play" }).waitFor();
  const { tick } = await world.ping();
  await press(page, "Step");
  await eventually(() => world.tick === tick + 1);
  for (const back of [50, 20]) {
    await page.getByLabel("Time").fill(String(tick - back));
    await eventually(() => world.tick === tick - back);
    near(world.body("crate").position[0], (tick - back) / 60, 0.002);
  }
  await press(page, "Reset");
  await seeMagentaAt(page, 200, 150, 25);
  assert.deepEqual(page.problems, []);
});

test("a teacher's set-up, arranged while paused, becomes the start", async (t) => {
  const { world, open } = await setUp(t);
  const page = await open();
  await press(page, "Pause");
  await page.getByRole("button", { name: "Play" }).waitFor();
  await page.mouse.move(...MIDDLE);
  await page.mouse.down();
  await page.mouse.move(460, 170, { steps: 2 });
  await page.mouse.up();
  await seeMagentaAt(page, 460, 170, 15);
  const [, height] = (await world.get({ body: "crate" })).body.position;
  await press(page, "Menu");
  await press(page, "Make this the start");
  await page.getByText("Reset now comes back").waitFor();

  await press(page, "Slow motion");
  await eventually(() => world.paused && world.body("crate").position[1] < height - 0.2);
  await press(page, "Reset");
  await eventually(() => world.tick === 0);
  near(world.body("crate").position[1], height, 0.002);
  assert.deepEqual(page.problems, []);
});

test("a shot hits what was clicked", async (t) => {
  const { world, open } = await setUp(t, { data: { ...view, tool: "shoot" } });
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.click(...MIDDLE);
  await eventually(() => world.body("crate")?.position[2] < -2);
});

test("it says when it is reconnecting, and then shows the world as it now is", async (t) => {
  const { server, open } = await setUp(t, { bodies: [floor] });
  const page = await open();
  await server.stop();
  await page.getByText("Reconnecting").waitFor();
  await serve(t, { w: { bodies: [floor, crate] } }, ["--port", String(server.port)]);
  await seeMagentaAt(page, ...MIDDLE);
  assert.equal(await page.getByText("Reconnecting").count(), 0);
  assert.deepEqual(page.problems, []);
});

test("it asks for a token, shows what the role allows, and keeps the token out of links", async (t) => {
  const { server } = await setUp(t, {}, ["--view-token", "look", "--play-token", "play", "--admin-token", "rule"]);
  const page = await newPage(t, browser, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(server.url);
  for (const [says, token] of [
    ["This server needs a token", "wrong"],
    ["That token was refused", "look"],
  ]) {
    await page.getByText(says).waitFor();
    await page.getByLabel("Token").fill(token);
    await press(page, "Use token");
  }
  await page.getByText("You can watch").waitFor();
  assert.equal(await page.getByLabel("Palette").isVisible(), false);

  await page.goto(`${server.url}?world=w&token=rule`);
  await press(page, "Share a link");
  await page.getByText("Copied").waitFor();
  assert.deepEqual(
    [page.url(), await page.evaluate(() => navigator.clipboard.readText())],
    Array(2).fill(`${server.url}?world=w`),
  );
  assert.ok(await page.getByLabel("Time").isVisible());
  await page.goto(`${server.url}?world=missing`);
  await page.getByText("No such world").waitFor();
});

test("a dropped model falls into everyone's world, and shows its trees", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor] });
  const page = await open();
  await dropFiles(page, { "broken.obj": "v 0 0 0\nv 1 oops 0" });
  await page.getByText(/broken\.obj: line 2/).waitFor();
  await dropFiles(page, { "part.stl": binaryStl("") });
  const body = await eventually(() => [...world.bodies.values()][1]);
  assert.equal(world.meshes.get(body.shape.mesh).triangles.length, 20);
  await world.set({ body: body.id, color: MAGENTA });
  await eventually(async () => body.position[1] < 1 && (await findMagenta(page)).pixels > 500);

  await page.keyboard.press("[");
  await page.getByLabel("Tree").selectOption("aabb");
  await page.getByText(/Level 2: \d+ boxes/).waitFor();
  await page.getByLabel("Level").fill("0");
  await page.getByText("Level 0: 1 box").waitFor();
  await dropFiles(page, { "part.glb": glb([1, 2, 1]) });
  await eventually(() => world.bodies.size === 3);
  assert.deepEqual(page.problems, []);
});

test("a saved scene, dropped again, is a new world; so is a demo from the gallery", async (t) => {
  const { server, open } = await setUp(t);
  const page = await open();
  await press(page, "Menu");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save as a scene")]);
  await dropFiles(page, { "my scene.json": await readFile(await download.path()) });
  await press(page, "Create");
  await page.waitForURL(`${server.url}?world=my-scene`);
  await seeMagentaAt(page, ...MIDDLE);

  await dropFiles(page, { "bad.json": '{"bodys": []}' });
  await press(page, "Create");
  await page.getByText(/bad\.json.*bodies/).waitFor();
  await page.keyboard.press("Escape");
  await press(page, "Worlds");
  await page.getByLabel("New from a demo").selectOption("maze");
  await press(page, "Create");
  await page.waitForURL(`${server.url}?world=maze`);
  await worldShown(page);
  assert.equal(await page.title(), "Maze · Carom");
  assert.deepEqual(page.problems, []);
});

test("the keys walk a walker and drive a car, which go when the tool is put down", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor], data: { ...view, start: [0, 0, 0] } });
  const page = await open({ viewport: { width: 160, height: 120 } });
  for (const key of ["v", "c"]) {
    await page.keyboard.press(key);
    const avatar = await eventually(() => [...world.bodies.values()][1]);
    await page.keyboard.down("w");
    await eventually(() => avatar.position[2] < -2);
    await page.keyboard.down("d");
    await eventually(() => avatar.position[0] > 2);
    for (const held of ["w", "d"]) await page.keyboard.up(held);
    await page.keyboard.press("Escape");
    await eventually(() => world.bodies.size === 1 && world.joints.size === 0);
  }
  assert.deepEqual(page.problems, []);
});

test("on a phone every control fits, none overlaps another, and a finger drags", async (t) => {
  const { world, open } = await setUp(t);
  const page = await open({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  await seeMagentaAt(page, 180, 320);
  const touch = await page.context().newCDPSession(page);
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 180, y: 320 }] });
  for (const y of [280, 200])
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 180, y }] });
  await eventually(() => world.body("crate").position[1] > 2);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  await page.keyboard.press("[");
  await page.getByLabel("Inspector", { exact: true }).waitFor();
  const boxes = await page
    .locator(".controls .panel:visible")
    .evaluateAll((panels) => panels.map((panel) => panel.getBoundingClientRect().toJSON()));
  assert.equal(boxes.length, 6);
  for (const [index, a] of boxes.entries()) {
    assert.ok(a.left >= 0 && a.top >= 0 && a.right <= 360 && a.bottom <= 640, `panel ${index} sticks out`);
    const overlaps = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!boxes.slice(index + 1).some(overlaps), `panel ${index} overlaps another`);
  }
  assert.deepEqual(page.problems, []);
});

test("everything in the palette is accepted and drawn, and so are the overlays", async (t) => {
  const { world, open } = await setUp(t);
  const page = await open();
  const crop = () => page.screenshot({ clip: { x: 300, y: 220, width: 120, height: 100 } });
  await seeMagentaAt(page, ...MIDDLE);
  for (const overlay of ["Bounding boxes", "Contact points and normals"]) {
    const before = await crop();
    await press(page, "Menu");
    await page.getByLabel(overlay).check();
    await page.keyboard.press("Escape");
    await eventually(async () => !before.equals(await crop()), overlay);
  }

  await world.configure({ paused: true });
  const things = (await page.getByLabel("Palette").getByRole("button").all()).slice(0, -1);
  for (const thing of things) await thing.dispatchEvent("click");
  // The hair comes with a ball to grow on.
  await eventually(() => world.bodies.size + world.soft.size === 2 + things.length + 1);
  assert.deepEqual([...world.soft.values()].map(({ type }) => type).sort(), ["cloth", "hair", "rope", "solid"]);
  await eventually(() => page.evaluate(() => world.soft.size === 4));
  await page.screenshot();
  assert.deepEqual(page.problems, []);
});
