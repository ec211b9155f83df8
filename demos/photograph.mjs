// Takes the gallery's pictures from the built server. With `--readme`, it takes docs/images/viewer.png instead.
// Usage: node demos/photograph.mjs [DEMO…|--readme]
import { writeFile } from "node:fs/promises";
import { join as joinPath } from "node:path";
import { launchBrowser, openViewer } from "../tests/e2e/support/browser.mjs";
import { join, library } from "../tests/e2e/support/client.mjs";
import { root, serve } from "../tests/e2e/support/serve.mjs";

/** Seconds into a demo at which it looks its best. */
const MOMENTS = {
  cradle: 0.1,
  collisions: 3,
  pucks: 3.5,
  "wrecking-ball": 2.2,
  integrators: 8.7,
  jelly: 0.72,
  knots: 4,
  hair: 1.8,
  wall: 2.1,
  default: 5,
};

const cleanUps = [];
const scope = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
const { url, token } = await serve(scope, { none: {} });
const server = new library.Server(url, { token });
const browser = await launchBrowser();

/** Hosts the demo, paused at its moment, to be seen from its own camera rather than a walker's or a driver's. */
async function pose(name) {
  const scene = await server.demo(name);
  await server.put(name, { ...scene, data: { ...scene.data, tool: "grab" } });
  const world = await join(scope, server.url, name);
  await world.configure({ paused: true });
  await world.reset();
  await world.step({ ticks: Math.round((MOMENTS[name] ?? MOMENTS.default) * world.rate) });
  return world;
}

const open = (name, viewport) =>
  openViewer(scope, browser, `${server.url}?world=${name}`, { viewport, fullGraphics: true });

async function photographDemo(name) {
  await pose(name);
  const page = await open(name, { width: 640, height: 400 });
  await page.evaluate(async () => {
    for (const layer of document.querySelectorAll(".controls, .labels")) layer.hidden = true;
    await new Promise(requestAnimationFrame);
  });
  const devtools = await page.context().newCDPSession(page);
  const clip = { x: 0, y: 0, width: 640, height: 400, scale: 0.625 };
  const { data } = await devtools.send("Page.captureScreenshot", { format: "webp", quality: 75, clip });
  await writeFile(joinPath(root, `demos/pictures/${name}.webp`), data, "base64");
  await page.context().close();
  await server.delete(name);
}

/** A second client carries a ball, so that the picture shows somebody else at play. */
async function photographViewer() {
  const world = await pose("playground");
  await world.grab({ body: "beach ball", point: world.body("beach ball").position });
  await world.drag({ target: [0.3, 1.8, 0.5] });
  await world.step({ ticks: 90 });
  const page = await open("playground", { width: 1280, height: 720 });
  await page.keyboard.press("p");
  await page.getByText("holds beach ball").waitFor();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.screenshot({ path: joinPath(root, "docs/images/viewer.png") });
}

try {
  const names = process.argv.slice(2);
  if (names.includes("--readme")) await photographViewer();
  else for (const name of names.length > 0 ? names : await server.demos()) await photographDemo(name);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await browser.close();
}
