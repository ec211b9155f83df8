// Opens files that are dropped or chosen. A model is spawned in this world, and a scene creates a new world.
import { CaromError, type Server } from "../../src/index.ts";
import { tumbling } from "../things/catalog.ts";
import { anyColor, dropPoint, type ScreenPoint } from "../things/place.ts";
import { offerNewWorld } from "../ui/new-world.ts";
import { announce, attempt, notify, report } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { uploadOf, withModels } from "./scene.ts";

export const MODEL_FILES = ".obj,.stl,.ply,.off,.glb,.gltf,.bin,.3mf";

/** Files that come along with a model and are not one themselves. */
const COMPANION = /\.(bin|mtl|png|jpe?g|webp|ktx2)$/i;
const SCENE = /\.jsonc?$/i;

/** Files come in any unit, so every model is scaled to this many metres across. */
const MODEL_SIZE = 1.6;
/** The characters of a file's name that go into the name of its mesh. */
const MAX_STEM_LENGTH = 32;

export function acceptDrops(open: (files: File[], place: ScreenPoint) => void): void {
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

export function openFiles(files: File[], server: Server, viewer: Viewer | undefined, place?: ScreenPoint): void {
  const scenes = files.filter((file) => SCENE.test(file.name));
  const others = files.filter((file) => !SCENE.test(file.name));
  for (const scene of scenes) attempt(offerNewWorld(server, scene.name, () => withModels(server, scene, others)));
  const models = others.filter((file) => !COMPANION.test(file.name));
  for (const file of scenes.length > 0 ? [] : models.length > 0 ? models : others) {
    if (viewer) spawnModel(viewer, file, files, place);
    else notify(`${file.name}: open a world to drop it into, or give its scene with it.`, "error");
  }
}

/** The same files get the same name, so that a model dropped twice is one mesh. */
function meshName(files: File[]): string {
  const stem = files[0].name
    .replace(/\.\w+$/, "")
    .replace(/[^\w-]/g, "_")
    .slice(0, MAX_STEM_LENGTH);
  return `${stem}-${files.reduce((sum, file) => sum + file.size + file.lastModified, 0).toString(36)}`;
}

/** The server reads the model, with the same readers as for a file that a scene names. */
async function spawnModel(viewer: Viewer, model: File, others: File[], place?: ScreenPoint): Promise<void> {
  const done = announce(`Preparing ${model.name}…`);
  try {
    const upload = await uploadOf(model, others);
    const name = meshName([model, ...others.filter((file) => file !== model && file.name in upload)]);
    const body = tumbling({ type: "mesh", mesh: name }, dropPoint(viewer, place), anyColor());
    await viewer.world.spawn({ meshes: { [name]: { upload, fit: MODEL_SIZE } }, bodies: [body] });
  } catch (error) {
    // The server's message about a file starts with the file's name, and the path within the spawn adds nothing.
    if (error instanceof CaromError && error.path.endsWith(".upload"))
      notify(error.message.replace(`${error.path}: `, ""), "error");
    else report(error, model.name);
  } finally {
    done();
  }
}
