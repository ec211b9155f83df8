// What the viewer's tests share: a browser, and a small world whose look is known.
import { after } from "node:test";
import { launchBrowser, MAGENTA, openViewer } from "../support/browser.mjs";
import { join } from "../support/client.mjs";
import { eventually, floor, serve } from "../support/serve.mjs";

export const browser = await launchBrowser();
after(() => browser.close());

/** The camera looks at a resting crate, which is therefore in the middle of the window. */
export const MIDDLE = [360, 270];
export const view = { camera: [0, 2, 10], target: [0, 0.5, 0] };
export const crate = {
  name: "crate",
  shape: { type: "box", size: [1, 1, 1] },
  position: [0, 0.5, 0],
  mass: 10,
  color: MAGENTA,
};

/** A world, a client to check on it with, and a function that opens a page. */
export async function setUp(t, scene = {}, flags = []) {
  const server = await serve(t, { w: { data: view, bodies: [floor, crate], ...scene } }, flags);
  const world = await join(t, server.url, "w", { token: server.token ?? "rule" });
  const open = (options) => openViewer(t, browser, server.url, options);
  return { server, world, open };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const restsAt = (world, id, height) => eventually(() => Math.abs(world.body(id).position[1] - height) < 0.02);
