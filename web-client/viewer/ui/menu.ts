// The share button, and the menu of all that has no button of its own.
import type { Vector, World } from "../../src/index.ts";
import { linkTo } from "../address.ts";
import { saveFile } from "../files/choose.ts";
import type { Viewer } from "../viewer.ts";
import type { Watched } from "../watched.ts";
import { button, element, fill, iconButton, showDialog } from "./dom.ts";
import { showHelp } from "./help.ts";
import { onKey } from "./keys.ts";
import { attempt, notify } from "./notices.ts";
import { askForToken } from "./token.ts";

const GRAVITIES: Record<string, number> = { None: 0, Moon: 1.62, Mars: 3.71, Earth: 9.81, Jupiter: 24.79 };

/** A page that is not on HTTPS or loopback has no clipboard, and shows the link instead. */
async function share({ name }: World): Promise<void> {
  try {
    await navigator.clipboard.writeText(linkTo(name));
    notify(`Copied ${linkTo(name)}`);
  } catch {
    const link = element("input", { value: linkTo(name), readOnly: true, ariaLabel: "Link", autofocus: true });
    showDialog("Share this world", "narrow", link);
    link.select();
  }
}

async function saveScene({ server, name }: World): Promise<void> {
  saveFile(`${name}.json`, new Blob([JSON.stringify(await server.scene(name))], { type: "application/json" }));
}

async function saveHistory({ server, name }: World): Promise<void> {
  saveFile(`${name}.history`, await server.history(name));
}

/** Replacing a world with its own present state makes that the scene which `reset` goes back to. */
async function startFromHere(world: World): Promise<void> {
  const { server, name } = world;
  await server.put(name, { ...(await server.scene(name)), tick: 0 });
  await world.configure({ paused: true });
  await world.reset();
  notify("Reset now comes back to this moment.");
}

function confirmDeletion({ server, name }: World): void {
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

function createSwitch(label: string, state: Watched<boolean>): HTMLElement {
  const box = element("input", { type: "checkbox" });
  box.onchange = () => {
    state.value = box.checked;
  };
  state.watch((on) => {
    box.checked = on;
  });
  return element("label", "", label, box);
}

function createGravity(world: World): HTMLElement {
  const choice = element("select", {});
  const down = (name: string): Vector => [0, 0 - GRAVITIES[name], 0];
  const show = () => {
    const known = Object.keys(GRAVITIES).find((name) =>
      down(name).every((part, axis) => Math.abs(part - world.gravity[axis]) < 1e-3),
    );
    fill(
      choice,
      !known && element("option", { disabled: true }, "Other"),
      ...Object.keys(GRAVITIES).map((name) => new Option(name)),
    );
    choice.value = known ?? "Other";
  };
  choice.onchange = () => attempt(world.configure({ gravity: down(choice.value) }));
  world.on("configured", show);
  world.on("hello", show);
  show();
  return element("label", "", "Gravity", choice);
}

export function createMenu({ world, role }: Viewer, switches: Record<string, Watched<boolean>>): HTMLElement {
  const item = (label: string, action: () => unknown) =>
    button(label, () => {
      menu.hidePopover();
      attempt(Promise.resolve(action()));
    });
  const forAdmins = element(
    "div",
    "",
    createGravity(world),
    item("Make this the start", () => startFromHere(world)),
    item("Download the history", () => saveHistory(world)),
    item("Delete this world…", () => confirmDeletion(world)),
  );
  const menu = element(
    "div",
    { className: "menu panel", popover: "auto" },
    element("div", "", ...Object.entries(switches).map(([label, state]) => createSwitch(label, state))),
    forAdmins,
    element(
      "div",
      "",
      item("Save as a scene", () => saveScene(world)),
      item("Enter a token…", askForToken),
      item("Controls", showHelp),
    ),
  );
  const opener = iconButton("menu", "Menu", () => {});
  opener.popoverTargetElement = menu;
  onKey(["?"], showHelp);
  role.watch((now) => {
    forAdmins.hidden = now !== "admin";
  });
  return element(
    "div",
    "corner panel",
    iconButton("share", "Share a link", () => share(world)),
    opener,
    menu,
  );
}
