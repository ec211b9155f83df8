// What becomes of files that are dropped or chosen: a model falls into the world, and a scene starts a new one.
import type { Server } from "../../src/index.ts";
import { tumbling } from "../things/catalog.ts";
import { anyColor, dropPoint, type ScreenPlace } from "../things/place.ts";
import { offerNewWorld } from "../ui/new-world.ts";
import { announce, attempt, report } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";

export const MODEL_FILES = ".obj,.stl,.ply,.off,.glb,.gltf,.bin";

/** Files that come along with a model and are not one themselves. */
const COMPANION = /\.(bin|mtl|png|jpe?g|webp|ktx2)$/i;
const SCENE = /\.jsonc?$/i;

export function acceptDrops(open: (files: File[], place: ScreenPlace) => void): void {
  const show = (on: boolean) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (show(event.dataTransfer?.types.includes("Files") ?? false)) event.preventDefault();
  });
  addEventListener("dragleave", () => show(false));
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    show(false);
    if (files.length === 0) return;
    event.preventDefault();
    open(files, event);
  });
}

export function openFiles(files: File[], server: Server, viewer: Viewer | undefined, place?: ScreenPlace): void {
  const main = files.filter((file) => !COMPANION.test(file.name));
  for (const file of main.length > 0 ? main : files) {
    if (SCENE.test(file.name)) attempt(offerNewWorld(server, file.name, async () => file));
    else if (viewer) spawnModel(viewer, file, files, place);
  }
}

async function spawnModel(viewer: Viewer, file: File, companions: File[], place?: ScreenPlace): Promise<void> {
  const done = announce(`Preparing ${file.name}…`);
  try {
    const { readModel } = await import("./models/read-model.ts");
    const { name, mesh } = await readModel(file, companions);
    const body = tumbling({ type: "mesh", mesh: name }, dropPoint(viewer, place), anyColor());
    await viewer.world.spawn({ meshes: { [name]: mesh }, bodies: [body] });
  } catch (error) {
    report(error, file.name);
  } finally {
    done();
  }
}
