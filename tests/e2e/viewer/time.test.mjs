// Time in the viewer: smooth motion, the timeline, and what a class sees.
import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../../web-client/checks.mjs";
import { countInsteadOfDrawing, newPage, seeMagentaAt, visit, worldShown } from "../support/browser.mjs";
import { delayingProxy } from "../support/delaying-proxy.mjs";
import { run } from "../support/package.mjs";
import { binary, eventually, floor } from "../support/serve.mjs";
import { browser, crate, MIDDLE, press, setUp, view } from "./setting.mjs";

const glider = (speed) => ({ ...crate, motion: "kinematic", velocity: [speed, 0, 0] });

async function openUndrawn(t, url) {
  const page = await newPage(t, browser, { viewport: { width: 320, height: 240 } });
  await countInsteadOfDrawing(page);
  await visit(page, url);
  await worldShown(page);
  return page;
}

async function assertSmooth(t, page) {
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
  // The upper quartile of how much the speed changes from one frame to the next, as a fraction of the mean speed.
  const jerkiness = (samples, key) => {
    const speed = (from, to) => (to[key] - from[key]) / (to.time - from.time);
    const speeds = samples.slice(1).map((to, index) => speed(samples[index], to) / speed(samples[0], samples.at(-1)));
    const changes = speeds.slice(1).map((next, index) => Math.abs(next - speeds[index]));
    return changes.sort((a, b) => a - b)[Math.floor(0.75 * changes.length)];
  };
  // A busy machine adds stalls of its own, so it may take some tries. The client's unit tests bound every frame.
  await eventually(async () => {
    const samples = await sample();
    const [drawn, newest] = ["drawn", "newest"].map((key) => jerkiness(samples, key));
    t.diagnostic(`speed changes by ${drawn.toFixed(3)} as drawn, and by ${newest.toFixed(3)} as received`);
    return drawn < 0.05 && newest > 3 * drawn;
  }, "steady motion from unsteady frames");
}

test("motion is smooth through 100 ms of delay and 30 ms of jitter", async (t) => {
  const { server } = await setUp(t, { bodies: [glider(10)] });
  const proxy = await delayingProxy(t, server.port, 100, 30);
  await assertSmooth(t, await openUndrawn(t, proxy.url));
});

test("slow motion is smooth for those who only watch, and slow", async (t) => {
  const { server, world } = await setUp(t, { bodies: [glider(10)] });
  const [teacher, pupil] = [await openUndrawn(t, server.url), await openUndrawn(t, server.url)];
  await teacher.keyboard.press("t");
  await eventually(() => world.speed === 0.25);
  await assertSmooth(t, pupil);
  const [first, start] = [(await world.ping()).tick, performance.now()];
  await eventually(() => world.tick > first + 15);
  assert.ok(world.tick - first <= 3 + (0.25 * 60 * (performance.now() - start)) / 1000);

  await teacher.keyboard.press(" ");
  await teacher.getByRole("button", { name: "Play" }).waitFor();
  await teacher.keyboard.type(" t");
  await teacher.getByText("0.1×").waitFor();
  await teacher.keyboard.press("t");
  await eventually(() => !world.paused && world.speed === 1);
  assert.deepEqual([...teacher.problems, ...pupil.problems], []);
});

test("the timeline pauses, steps, and scrubs both ways", async (t) => {
  const { world, open } = await setUp(t, { bodies: [glider(1)] });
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
  await press(page, "Play");
  await eventually(() => world.speed < 1 && world.body("crate").position[1] < height - 0.2);
  await press(page, "Pause");
  await press(page, "Reset");
  await eventually(() => world.tick === 0);
  near(world.body("crate").position[1], height, 0.002);
  assert.deepEqual(page.problems, []);
});

test("a pupil sees velocities, and that the world is paused", async (t) => {
  const scene = {
    data: { ...view, show: ["velocities"] },
    gravity: [0, 0, 0],
    bodies: [{ ...crate, velocity: [3, 0, 0] }],
  };
  const { world, open } = await setUp(t, scene, ["--play-token", "play", "--admin-token", "rule"]);
  await world.configure({ paused: true });
  await world.reset();
  const page = await open();
  await page.getByText(/10 kg\s3\.0 m\/s/).waitFor();
  await page.getByText("Paused at 0.00 s").waitFor();

  // The arrow is 2.25 m long, which is 157 pixels. The crate reaches 37 pixels either way.
  const beside = (side) =>
    page.screenshot({ clip: { x: MIDDLE[0] + 100 * side - 30, y: MIDDLE[1] - 9, width: 60, height: 18 } });
  const [left, right] = [await beside(-1), await beside(1)];
  await world.set({ body: "crate", velocity: [0, 0, 0] });
  await eventually(async () => !right.equals(await beside(1)), "the arrow to go");
  assert.ok(left.equals(await beside(-1)));
  await world.set({ body: "crate", velocity: [-3, 0, 0] });
  await eventually(async () => !left.equals(await beside(-1)), "the arrow to point left");
  assert.deepEqual(page.problems, []);
});

test("a large world's stream has no velocities until they are asked for", async (t) => {
  const crowd = { ...crate, repeat: { count: [20, 1, 20], step: [2, 0, -2] } };
  const { server } = await setUp(t, { bodies: [floor, crowd] });
  const page = await openUndrawn(t, server.url);
  assert.equal(await page.evaluate(() => world.body("crate.0").velocity), undefined);
  await press(page, "Menu");
  await page.getByLabel("Velocities").click();
  await page.waitForURL(/velocities/);
  await page.waitForFunction(() => globalThis.world?.body("crate.0").velocity, null, { polling: 100 });
});

test("the history that the menu downloads replays to where the world stands", async (t) => {
  const { world, open } = await setUp(t);
  const page = await open({ viewport: { width: 400, height: 600 } });
  await world.configure({ paused: true });
  await world.impulse({ body: "crate", impulse: [20, 50, 0] });
  await world.step({ ticks: 20 });
  await press(page, "Menu");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download the history")]);
  const { stdout } = await run(binary, ["replay", await download.path()]);
  const [replayed] = JSON.parse(stdout.trim().split("\n").at(-1)).bodies;
  assert.deepEqual(replayed.position, (await world.get({ body: "crate" })).body.position);
});
