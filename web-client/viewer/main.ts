// Opens the world that the address names, and puts the viewer together around it.
import { CaromError, connect, Server, type World } from "../src/index.ts";
import { takeToken, worldInAddress } from "./address.ts";
import { createOverlays } from "./draw/overlays.ts";
import { Picture } from "./draw/picture.ts";
import { Stage } from "./draw/stage.ts";
import { acceptDrops, openFiles } from "./files/open.ts";
import { worldHints } from "./hints.ts";
import { stored } from "./stored.ts";
import { Orbit } from "./tools/orbit.ts";
import { Curtain } from "./ui/curtain.ts";
import { element } from "./ui/dom.ts";
import { createHeader } from "./ui/header.ts";
import { createInspector } from "./ui/inspector.ts";
import { createLabels } from "./ui/labels.ts";
import { createMenu } from "./ui/menu.ts";
import { createPalette } from "./ui/palette.ts";
import { createPlots } from "./ui/plots.ts";
import { createStatus } from "./ui/status.ts";
import { createTimeline } from "./ui/timeline.ts";
import { createToolbar } from "./ui/toolbar.ts";
import type { Viewer } from "./viewer.ts";
import { Watched } from "./watched.ts";

const RETRY_MS = 2000;
const graphics = stored("localStorage", "carom-graphics");

async function defaultWorld(server: Server): Promise<string> {
  const names = (await server.worlds()).map((world) => world.name);
  if (names.length === 0) throw new CaromError({ code: "not_found", message: "this server has no worlds" }, 404);
  return names.includes("playground") ? "playground" : names[0];
}

/** Keeps trying while the server is away or full, and gives up only on a refusal that waiting will not mend. */
async function join(server: Server, curtain: Curtain): Promise<World> {
  for (;;) {
    try {
      return await connect(server.url, worldInAddress() ?? (await defaultWorld(server)), { token: server.token });
    } catch (error) {
      if (!(error instanceof CaromError) || [400, 401, 403, 404].includes(error.status ?? 0)) throw error;
      curtain.wait("Waiting for the server", error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function createViewer(world: World, stage: Stage): Viewer {
  const picture = new Picture(world, stage);
  const viewer: Viewer = {
    world,
    stage,
    picture,
    orbit: new Orbit(stage),
    role: new Watched(world.role),
    selected: new Watched<number | undefined>(undefined),
    tool: new Watched("grab"),
  };
  viewer.orbit.frameWorld(worldHints(world.data), world, picture);
  world.on("hello", () => {
    viewer.role.value = world.role;
  });
  return viewer;
}

/** A canvas keeps the settings that it was made with, so a change loads the page again. */
function createPlainSwitch(stage: Stage): Watched<boolean> {
  const plain = new Watched(stage.plain);
  plain.watch((wanted) => wanted !== stage.plain && graphics.set(wanted ? "plain" : "") && location.reload());
  return plain;
}

function layOut(viewer: Viewer): HTMLElement[] {
  const plots = createPlots(viewer);
  const switches = { Plots: plots.shown, ...createOverlays(viewer), "Plain graphics": createPlainSwitch(viewer.stage) };
  const menu = createMenu(viewer, switches);
  return [
    createLabels(viewer),
    element(
      "main",
      "controls",
      createHeader(viewer),
      menu,
      createToolbar(viewer),
      element("aside", "side", createInspector(viewer), plots.panel),
      element("footer", "dock", createStatus(viewer), createPalette(viewer), createTimeline(viewer)),
    ),
  ];
}

const server = new Server(".", { token: takeToken() });
const curtain = new Curtain(server);
let shown: Viewer | undefined;
acceptDrops((files, place) => openFiles(files, server, shown, place));
curtain.wait("Loading");
try {
  const stage = new Stage(graphics.get() === "plain");
  document.body.prepend(stage.canvas);
  const world = await join(server, curtain);
  shown = createViewer(world, stage);
  stage.canvas.after(...layOut(shown));
  curtain.raise();
  world.on("connection", ({ state, error }) => state === "closed" && error && curtain.refuse(error));
  Object.assign(globalThis, { world }); // For the browser's console.
} catch (error) {
  curtain.refuse(error);
}
