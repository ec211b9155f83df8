// How the viewer reaches a world: tokens, reconnection, links and files.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { encode } from "uqr";
import { dropFiles, findMagenta, MAGENTA, newPage, openViewer, seeMagentaAt, worldShown } from "../support/browser.mjs";
import { binaryStl, gltf, gltfParts, textStl, threeMf } from "../support/model-files.mjs";
import { eventually, floor, serve } from "../support/serve.mjs";
import { http } from "../support/wire.mjs";
import { browser, crate, MIDDLE, press, setUp } from "./setting.mjs";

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

test("it says when its world has been deleted, and does not try to reconnect", async (t) => {
  const { server, open } = await setUp(t, { bodies: [floor] });
  const page = await open();
  assert.equal((await http(server, "DELETE", "/worlds/w")).status, 204);
  await page.getByText(/world was deleted/i).waitFor();
  assert.equal(await page.getByText("Reconnecting").count(), 0);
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
  await page.getByText("works only on this computer").waitFor();
  await press(page, "Copy");
  await page.getByText("Copied").waitFor();
  assert.deepEqual(
    [page.url(), await page.evaluate(() => navigator.clipboard.readText())],
    Array(2).fill(`${server.url}?world=w`),
  );
  assert.ok(await page.getByLabel("Time").isVisible());
  await page.goto(`${server.url}?world=missing`);
  await page.getByText("No such world").waitFor();
});

test("a token in the address's fragment makes an admin, and leaves the address", async (t) => {
  const token = "a+b/c=";
  const { url } = await serve(t, { w: { bodies: [floor] } }, ["--admin-token", token]);
  const page = await openViewer(t, browser, url);
  assert.equal(await page.getByLabel("Time").isVisible(), false);
  await page.goto(`${url}#token=${token}`);
  await page.getByLabel("Time").waitFor();
  assert.doesNotMatch(page.url(), /token/);
  await page.goBack();
  assert.doesNotMatch(page.url(), /token/);
});

test("a dropped model falls into everyone's world, and shows its trees", async (t) => {
  const { world, open } = await setUp(t, { bodies: [floor] });
  const page = await open();
  await dropFiles(page, { "broken.obj": "v 0 0 0\nv 1 oops 0" });
  await page.getByText('broken.obj:2: expected a number, but found "oops"', { exact: true }).waitFor();
  await dropFiles(page, { "nan.stl": textStl().replace("vertex 2", "vertex nan") });
  await page.getByText(/^nan\.stl:4: vertex 0 has the coordinate nan/).waitFor();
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
  const parts = gltfParts();
  await dropFiles(page, { "my model.bin": parts.data, "a.png": "", "my model.gltf": gltf(parts, "my%20model.bin") });
  await dropFiles(page, { "part.3mf": threeMf(), "commas.stl": textStl().replace(/ (\d)/g, " $1,0") });
  await eventually(() => world.bodies.size === 5);
  for (const { shape } of [...world.bodies.values()].slice(1)) {
    const { vertices, triangles } = world.meshes.get(shape.mesh);
    assert.deepEqual([triangles.length, Math.max(...vertices.flat())], [20, 0.8]);
  }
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

test("opened by a name on the network, it shares its link as a QR code", async (t) => {
  const { port } = await serve(t, { w: { bodies: [floor] } }, ["--allow-host", "classroom.test"]);
  const link = `http://classroom.test:${port}/?world=w`;
  const page = await openViewer(t, browser, link);
  await press(page, "Share a link");
  const dark = await page.getByRole("img", { name: "QR code" }).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return [...data].filter((_, index) => index % 4 === 0).map((red) => red === 0);
  });
  assert.deepEqual(dark, encode(link, { border: 4 }).data.flat());
  assert.equal(await page.getByLabel("Link", { exact: true }).inputValue(), link);
});
