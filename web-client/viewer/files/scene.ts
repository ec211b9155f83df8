// A scene that comes with the model files that it names.
import { connect, type Scene, type Server } from "../../src/index.ts";

const GLTF = /\.(gltf|glb)$/i;
const GLTF_BUFFER = /\.bin$/i;

/** A model's bytes, with those of the files that it may name. */
export async function uploadOf(model: File, others: File[]): Promise<Record<string, Uint8Array>> {
  const files = [model, ...others.filter((file) => GLTF.test(model.name) && GLTF_BUFFER.test(file.name))];
  const read = async (file: File) => [file.name, new Uint8Array(await file.arrayBuffer())];
  return Object.fromEntries(await Promise.all(files.map(read)));
}

function parse(text: string): Scene {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`with model files, it must be plain JSON with no comments (${(cause as Error).message})`, {
      cause,
    });
  }
}

/** The server reads each model, in a world that lasts just as long, and the scene gets the triangles. */
export async function withModels(server: Server, file: File, models: File[]): Promise<Scene | Blob> {
  if (models.length === 0) return file;
  const scene = parse(await file.text());
  const name = `import-${Math.random().toString(36).slice(2)}`;
  await server.put(name, {}, { replace: false });
  try {
    const world = await connect(server.url, name, { token: server.token, resume: false });
    for (const [key, mesh] of Object.entries(scene.meshes ?? {})) {
      const path = (mesh as { file?: unknown }).file;
      if (typeof path !== "string") continue;
      const model = models.find((each) => each.name === path.split(/[\\/]/).at(-1));
      if (!model) throw new Error(`it needs ${path}; drop that file together with it`);
      await world.spawn({ meshes: { [key]: { upload: await uploadOf(model, models) } } });
      Object.assign(scene.meshes ?? {}, { [key]: world.meshes.get(key) });
    }
    return scene;
  } finally {
    await server.delete(name);
  }
}
