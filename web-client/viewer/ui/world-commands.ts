// What the menu can do with the world as a whole.
import type { World } from "../../src/index.ts";
import { saveFile } from "../files/choose.ts";
import { button, element, showDialog } from "./dom.ts";
import { attempt, notify } from "./notices.ts";

export async function saveScene({ server, name }: World): Promise<void> {
  saveFile(`${name}.json`, new Blob([JSON.stringify(await server.scene(name))], { type: "application/json" }));
}

export async function saveHistory({ server, name }: World): Promise<void> {
  saveFile(`${name}.history`, await server.history(name));
}

/** Replacing a world with its own present state makes that the scene which `reset` goes back to. */
export async function startFromHere(world: World): Promise<void> {
  const { server, name } = world;
  await server.put(name, { ...(await server.scene(name)), tick: 0 });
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
