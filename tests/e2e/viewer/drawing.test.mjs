// What the viewer draws, judged by its pixels and its draw calls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../../web-client/checks.mjs";
import { countInsteadOfDrawing, MAGENTA, newPage, seeMagentaAt, worldShown } from "../support/browser.mjs";
import { eventually, floor, serve } from "../support/serve.mjs";
import { browser, crate, MIDDLE, press, setUp, view } from "./setting.mjs";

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

test("a soft body takes a new colour", async (t) => {
  const sheet = { type: "cloth", name: "sheet", origin: [-1, -0.5, 0], u: [2, 0, 0], v: [0, 2, 0], resolution: [4, 4] };
  const { world, open } = await setUp(t, { gravity: [0, 0, 0], bodies: [], soft: [{ ...sheet, color: "#00ff00" }] });
  const page = await open();
  await world.set({ soft: "sheet", color: MAGENTA });
  await seeMagentaAt(page, ...MIDDLE);
});

test("a moving body leaves a dot every tenth of a second, until the world starts afresh", async (t) => {
  const scene = {
    data: { ...view, show: ["trails"] },
    gravity: [0, 0, 0],
    bodies: [{ ...crate, velocity: [1, 0, 0] }],
  };
  const { server, world } = await setUp(t, scene);
  await world.configure({ paused: true });
  await world.reset();
  const page = await newPage(t, browser, { viewport: { width: 160, height: 120 } });
  await countInsteadOfDrawing(page);
  await page.goto(server.url);
  const copies = () => page.evaluate(() => drawn.at(-1)?.copies);
  await worldShown(page);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const bare = await copies();
  await world.step({ ticks: 63 });
  await eventually(async () => (await copies()) === bare + 10);
  await world.reset();
  await eventually(async () => (await copies()) === bare);
});
