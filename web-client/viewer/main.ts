// Opens the world that the address names, and puts the viewer together around it.
import { Server } from "../src/index.ts";
import { takeToken } from "./address.ts";
import { createOverlays } from "./draw/overlays.ts";
import { Picture } from "./draw/picture.ts";
import { Stage } from "./draw/stage.ts";
import { acceptDrops, openFiles } from "./files/open.ts";
import { worldHints } from "./hints.ts";
import { type Joined, join } from "./join.ts";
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
import { createPointers } from "./ui/pointers.ts";
import { createStatus } from "./ui/status.ts";
import { createTimeline } from "./ui/timeline.ts";
import { createToolbar } from "./ui/toolbar.ts";
import type { Viewer } from "./viewer.ts";
import { Watched } from "./watched.ts";

const graphics = stored("localStorage", "carom-graphics");

function createViewer({ world, hasVelocities }: Joined, stage: Stage): Viewer {
  const picture = new Picture(world, stage);
  const viewer: Viewer = {
    world,
    hasVelocities,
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
  const overlays = createOverlays(viewer);
  const switches = {
    Plots: plots.shown,
    Velocities: overlays.velocities,
    Trails: overlays.trails,
    "Contact points and normals": overlays.contacts,
    "Bounding boxes": overlays.boxes,
    Paths: overlays.paths,
    "Plain graphics": createPlainSwitch(viewer.stage),
  };
  const menu = createMenu(viewer, switches);
  return [
    element("div", "labels", createLabels(viewer, overlays.velocities), createPointers(viewer)),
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
  shown = createViewer(await join(server, (why) => curtain.wait("Waiting for the server", why)), stage);
  const { world } = shown;
  stage.canvas.after(...layOut(shown));
  curtain.raise();
  world.on("connection", ({ state, error }) => state === "closed" && error && curtain.refuse(error));
  Object.assign(globalThis, { world }); // For the browser's console.
} catch (error) {
  curtain.refuse(error);
}
