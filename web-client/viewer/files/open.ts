// Opens files that are dropped or chosen. A model is spawned in this world, and a scene creates a new world.
import { CaromError, type MeshUpload, type Server } from "../../src/index.ts";
import { tumbling } from "../things/catalog.ts";
import { anyColor, dropPoint, type ScreenPoint } from "../things/place.ts";
import { offerNewWorld } from "../ui/new-world.ts";
import { announce, attempt, notify, report } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";

export const MODEL_FILES = ".obj,.stl,.ply,.off,.glb,.gltf,.bin,.3mf";

/** Files that come along with a model and are not one themselves. */
const COMPANION = /\.(bin|mtl|png|jpe?g|webp|ktx2)$/i;
const SCENE = /\.jsonc?$/i;
const GLTF = /\.(gltf|glb)$/i;
const GLTF_BUFFER = /\.bin$/i;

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
  const main = files.filter((file) => !COMPANION.test(file.name));
  for (const file of main.length > 0 ? main : files) {
    if (SCENE.test(file.name)) attempt(offerNewWorld(server, file.name, async () => file));
    else if (viewer) spawnModel(viewer, file, files, place);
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
    const files = [model, ...others.filter((file) => GLTF.test(model.name) && GLTF_BUFFER.test(file.name))];
    const upload: MeshUpload["upload"] = {};
    for (const file of files) upload[file.name] = new Uint8Array(await file.arrayBuffer());
    const name = meshName(files);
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
