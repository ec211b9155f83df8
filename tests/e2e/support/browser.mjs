// A real Chromium, found in $CHROMIUM or on the PATH, and ways to look at what it draws.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { defaultToken, eventually, PATIENCE_MS } from "./serve.mjs";

/** WebGL is drawn in software, and nothing but the test's own servers is contacted. */
const FLAGS = [
  "--disable-gpu",
  "--enable-unsafe-swiftshader",
  "--host-resolver-rules=MAP classroom.test 127.0.0.1",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on the PATH; install it, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: FLAGS });
}

/**
 * A blank page that closes with the test. Its `problems` gathers exceptions and breaches of the security policy.
 * Unless `fullGraphics` is set, the viewer draws plainly, which is several times quicker in software.
 */
export async function newPage(t, browser, { fullGraphics, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 720, height: 540 }, ...options });
  t.after(() => context.close());
  if (!fullGraphics)
    await context.addInitScript(() => origin === "null" || localStorage.setItem("carom-graphics", "plain"));
  context.setDefaultTimeout(PATIENCE_MS);
  const page = Object.assign(await context.newPage(), { problems: [] });
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on(
    "console",
    (message) =>
      /Content Security Policy|THREE\.\w+: .*Error|GL_INVALID/.test(message.text()) &&
      page.problems.push(message.text()),
  );
  return page;
}

export const worldShown = (page) => page.waitForFunction(() => globalThis.world, null, { polling: 100 });

/** Opens the viewer with the server's default token, if it has one. */
export const visit = (page, url) => page.goto(defaultToken(url) ? `${url}#token=${defaultToken(url)}` : url);

export async function openViewer(t, browser, url, options) {
  const page = await newPage(t, browser, options);
  await visit(page, url);
  await worldShown(page);
  return page;
}

export const MAGENTA = "#ff00ff";

/** How many pixels of a screenshot are magenta, and where their middle is. */
export async function findMagenta(page) {
  return page.evaluate(
    async (base64) => {
      const image = await createImageBitmap(
        new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]),
      );
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, 0, image.width, image.height);
      const found = { pixels: 0, x: 0, y: 0 };
      for (let pixel = 0; pixel < data.length / 4; pixel++) {
        const [red, green, blue] = data.subarray(4 * pixel);
        if (Math.min(red, blue) < green + 70) continue;
        found.pixels++;
        found.x += ((pixel % image.width) - found.x) / found.pixels;
        found.y += (Math.floor(pixel / image.width) - found.y) / found.pixels;
      }
      return found;
    },
    (await page.screenshot()).toString("base64"),
  );
}

/** Waits until something magenta is drawn around a place in the window. */
export function seeMagentaAt(page, x, y, tolerance = 8) {
  const there = (found) => found.pixels > 50 && Math.hypot(found.x - x, found.y - y) < tolerance;
  return eventually(async () => there(await findMagenta(page)), `magenta at ${x}, ${y}`);
}

/** Drops files on the middle of the page. `files` maps names to contents. */
export function dropFiles(page, files) {
  const list = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
  return page.evaluate((list) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of list) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
    dispatchEvent(
      new DragEvent("drop", { dataTransfer, clientX: innerWidth / 2, clientY: innerHeight / 2, cancelable: true }),
    );
  }, list);
}

/** Spares the software renderer all work, and lists in the page's `drawn` the calls and copies of each picture. */
export function countInsteadOfDrawing(page) {
  return page.addInitScript(() => {
    globalThis.drawn = [];
    let frame;
    const count = (copies) => {
      if (!frame)
        queueMicrotask(() => {
          drawn.push(frame);
          frame = undefined;
        });
      frame = { calls: (frame?.calls ?? 0) + 1, copies: (frame?.copies ?? 0) + copies };
    };
    const gl = WebGL2RenderingContext.prototype;
    gl.clear = () => {};
    gl.drawElements = gl.drawArrays = () => count(1);
    gl.drawElementsInstanced = gl.drawArraysInstanced = (...args) => count(args.at(-1));
    const { getExtension } = gl;
    gl.getExtension = function (name) {
      const extension = getExtension.call(this, name);
      if (extension?.multiDrawElementsWEBGL) extension.multiDrawElementsWEBGL = (...args) => count(args.at(-1));
      return extension;
    };
  });
}
