// The viewer's tools and inspector, by mouse, keys and touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../../web-client/checks.mjs";
import { findMagenta, openViewer, seeMagentaAt } from "../support/browser.mjs";
import { delayingProxy } from "../support/delaying-proxy.mjs";
import { eventually, floor } from "../support/serve.mjs";
import { browser, crate, MIDDLE, press, restsAt, setUp, view } from "./setting.mjs";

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
  // A new mass makes a new body, so the page has no crate between the two messages.
  await eventually(() => page.evaluate(() => world.body("crate")?.mass === 25));
  await press(page, "Remove");
  await eventually(async () => (await findMagenta(page)).pixels === 0 && !world.body("crate"));
  assert.deepEqual(page.problems, []);
});

test("a shot hits what was clicked", async (t) => {
  const { world, open } = await setUp(t, { data: { ...view, tool: "shoot" } });
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.click(...MIDDLE);
  await eventually(() => world.body("crate")?.position[2] < -2);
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
  assert.equal(boxes.length, 5);
  for (const [index, a] of boxes.entries()) {
    assert.ok(a.left >= 0 && a.top >= 0 && a.right <= 360 && a.bottom <= 640, `panel ${index} sticks out`);
    const overlaps = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!boxes.slice(index + 1).some(overlaps), `panel ${index} overlaps another`);
  }
  assert.deepEqual(page.problems, []);
});

test("a drag in a paused world keeps a body on its track, and with Shift aims it", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor, { ...crate, lock: ["y", "z"] }] });
  await world.configure({ paused: true });
  const page = await open();
  await seeMagentaAt(page, ...MIDDLE);
  await page.mouse.move(...MIDDLE);
  await page.mouse.down();
  await page.mouse.move(500, 130, { steps: 2 });
  await eventually(() => world.body("crate").position[0] > 1.8);
  await page.mouse.up();
  near(world.body("crate").position.slice(1), [0.5, 0], 0.01);

  // 140 pixels are 1.9 m at the crate's face, and an arrow is as long as 0.75 s of travel.
  await page.keyboard.down("Shift");
  await page.mouse.move(500, MIDDLE[1]);
  await eventually(async () => (await findMagenta(page)).x > 480);
  await page.mouse.down();
  await page.mouse.move(...MIDDLE);
  const { velocity } = await eventually(async () => {
    const { body } = await world.get({ body: "crate" });
    return body.velocity[0] < 0 && body;
  });
  near(velocity, [-1.9 / 0.75, 0, 0], 0.1);
});

test("a walker looks with a captured mouse, and after a lost connection goes on from where it was", async (t) => {
  const { server, world } = await setUp(t, { bodies: [floor], data: { ...view, start: [0, 0, 0], tool: "walk" } });
  const proxy = await delayingProxy(t, server.port);
  const page = await openViewer(t, browser, proxy.url, { viewport: { width: 320, height: 400 } });
  const walker = await eventually(() => [...world.bodies.values()][1]);
  await page.mouse.click(100, 300);
  await page.waitForFunction(() => document.pointerLockElement, null, { polling: 100 });
  // A quarter turn to the right. A headless browser reports no movement of a captured mouse by itself.
  await page.evaluate(() => dispatchEvent(new MouseEvent("mousemove", { movementX: 524 })));
  await page.keyboard.down("w");
  await eventually(() => walker.position[0] > 2);
  await page.keyboard.up("w");
  await eventually(async () => (await world.get({ body: walker.id })).body.velocity[0] === 0);
  near(walker.position[2], 0, 0.05 * walker.position[0]);

  proxy.cut();
  const next = await eventually(() => [...world.bodies.values()].find(({ id }) => id > walker.id));
  near(next.position[0], walker.position[0], 0.3);
  await page.keyboard.press("g");
  await page.waitForFunction(() => !document.pointerLockElement, null, { polling: 100 });
  assert.deepEqual(page.problems, []);
});

test("on a phone the stick walks, and lets go", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor], data: { ...view, start: [0, 0, 0], tool: "walk" } });
  const page = await open({ viewport: { width: 320, height: 480 }, hasTouch: true, isMobile: true });
  const walker = await eventually(() => [...world.bodies.values()][1]);
  const { x, y, width } = await page.locator(".stick").boundingBox();
  const touch = await page.context().newCDPSession(page);
  const finger = (type, ...touchPoints) => touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  await finger("touchStart", { x: x + width / 2, y: y + width / 2 });
  await finger("touchMove", { x: x + width / 2, y: y - 20 });
  await eventually(() => walker.position[2] < -1);
  const velocity = async () => (await world.get({ body: walker.id })).body.velocity ?? [0, 0, 0];
  near(await velocity(), [0, 0, -3], 0.1);
  await finger("touchEnd");
  await eventually(async () => Math.hypot(...(await velocity())) < 1e-3);
  assert.deepEqual(page.problems, []);
});
