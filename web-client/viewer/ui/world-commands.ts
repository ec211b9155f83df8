// What the menu can do with the world as a whole.
import type { Scene, World } from "../../src/index.ts";
import { saveFile } from "../files/choose.ts";
import { button, element, showDialog } from "./dom.ts";
import { attempt, notify } from "./notices.ts";

const saveJson = (name: string, scene: Scene) =>
  saveFile(`${name}.json`, new Blob([JSON.stringify(scene)], { type: "application/json" }));

export async function saveScene({ server, name }: World): Promise<void> {
  saveJson(name, await server.scene(name));
}

export async function saveStart({ server, name }: World): Promise<void> {
  saveJson(name, await server.start(name));
}

export async function saveHistory({ server, name }: World): Promise<void> {
  saveFile(`${name}.history`, await server.history(name));
}

/**
 * Replacing a world with its own present state makes that the scene which `reset` goes back to. Paths and
 * scripts go by the clock, so that keeps its time.
 */
export async function startFromHere(world: World): Promise<void> {
  const { server, name } = world;
  const scene = await server.scene(name);
  const isTimed = scene.script || scene.bodies?.some(({ path }) => path);
  const time = (scene.clock?.offset ?? 0) + (scene.tick ?? 0) / world.rate;
  await server.put(name, { ...scene, tick: 0, clock: { offset: isTimed ? time : 0 } });
  await world.configure({ paused: true });
  await world.reset();
  notify("Reset now comes back to this moment.");
}

export function confirmDeletion({ server, name }: World): void {
  const confirm = () => {
    dialog.close();
    attempt(server.delete(name));
  };
  const warning = element("p", "", "It ends for everyone, and its history goes with it.");
  const dialog = showDialog(
    `Delete ${name}?`,
    "narrow",
    warning,
    element("div", "row", button("Delete", confirm, "danger")),
  );
}
