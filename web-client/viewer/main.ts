// Opens the world that the address names, and puts the viewer together around it.
import { CaromError, Server } from "../src/index.ts";
import { forgetToken, takeToken } from "./address.ts";
import { createOverlays } from "./draw/overlays.ts";
import { SceneView } from "./draw/scene-view.ts";
import { WorldRenderer } from "./draw/world-renderer.ts";
import { Edits } from "./edits.ts";
import { acceptDrops, openFiles } from "./files/open.ts";
import { worldHints } from "./hints.ts";
import { type Joined, join } from "./join.ts";
import { stored } from "./stored.ts";
import { createHandles, type HandleMode } from "./tools/handles.ts";
import { Orbit } from "./tools/orbit.ts";
import { element } from "./ui/dom.ts";
import { createHeader } from "./ui/header.ts";
import { createInspector } from "./ui/inspector.ts";
import { createLabels } from "./ui/labels.ts";
import { LoadingOverlay } from "./ui/loading-overlay.ts";
import { createMenu } from "./ui/menu.ts";
import { report } from "./ui/notices.ts";
import { createPalette } from "./ui/palette.ts";
import { createPlots } from "./ui/plots.ts";
import { createPointers } from "./ui/pointers.ts";
import { createStatus } from "./ui/status.ts";
import { createTimeline } from "./ui/timeline.ts";
import { createToolbar } from "./ui/toolbar.ts";
import type { Viewer } from "./viewer.ts";
import { Watched } from "./watched.ts";

const graphics = stored("localStorage", "carom-graphics");

function createViewer({ world, hasVelocities }: Joined, sceneView: SceneView): Viewer {
  const worldRenderer = new WorldRenderer(world, sceneView);
  const viewer: Viewer = {
    world,
    hasVelocities,
    sceneView,
    worldRenderer,
    orbit: new Orbit(sceneView),
    edits: new Edits(world),
    handles: new Watched<HandleMode>("none"),
    isOnHandle: () => false,
    role: new Watched(world.role),
    selected: new Watched<number | undefined>(undefined),
    tool: new Watched("grab"),
  };
  viewer.orbit.frameWorld(worldHints(world.data), world, worldRenderer);
  world.on("hello", () => {
    viewer.role.value = world.role;
  });
  return viewer;
}

/** A WebGL context's antialiasing cannot be changed, so the switch reloads the page. */
function createPlainSwitch(sceneView: SceneView): Watched<boolean> {
  const plain = new Watched(sceneView.plain);
  plain.watch((wanted) => wanted !== sceneView.plain && graphics.set(wanted ? "plain" : "") && location.reload());
  return plain;
}

function layOut(viewer: Viewer): HTMLElement[] {
  const plots = createPlots(viewer);
  const overlays = createOverlays(viewer);
  const switches = {
    Plots: plots.shown,
    Velocities: overlays.velocities,
    "Forces on the selected body": overlays.forces,
    Trails: overlays.trails,
    "Contact points and normals": overlays.contacts,
    "Bounding boxes": overlays.boxes,
    Paths: overlays.paths,
    "Plain graphics": createPlainSwitch(viewer.sceneView),
  };
  createHandles(viewer);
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

/** A token that is refused is forgotten, and the page goes on as far as it can without one. */
async function findServer(): Promise<Server> {
  const given = new Server(".", { token: takeToken() });
  const refusal =
    given.token &&
    (await given.worlds().then(
      () => undefined,
      (error) => error,
    ));
  if (!(refusal instanceof CaromError) || refusal.status !== 401) return given;
  forgetToken();
  report(new CaromError({ code: "unauthorized", message: "That token was refused, so this page goes on without it." }));
  return new Server(".");
}

const server = await findServer();
const loadingOverlay = new LoadingOverlay(server);
let shown: Viewer | undefined;
acceptDrops((files, place) => openFiles(files, server, shown, place));
loadingOverlay.showWaiting("Loading");
try {
  const sceneView = new SceneView(graphics.get() === "plain");
  document.body.prepend(sceneView.canvas);
  shown = createViewer(
    await join(server, (why) => loadingOverlay.showWaiting("Waiting for the server", why)),
    sceneView,
  );
  const { world } = shown;
  sceneView.canvas.after(...layOut(shown));
  loadingOverlay.hide();
  world.on("connection", ({ state, error }) => state === "closed" && error && loadingOverlay.showError(error));
  Object.assign(globalThis, { world }); // For the browser's console.
} catch (error) {
  loadingOverlay.showError(error);
}
