// The share button, and the main menu.
import type { Vector, World } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import type { Watched } from "../watched.ts";
import { button, element, fill, iconButton } from "./dom.ts";
import { showHelp } from "./help.ts";
import { onKey } from "./keys.ts";
import { attempt } from "./notices.ts";
import { showShare } from "./share.ts";
import { askForToken } from "./token.ts";
import { confirmDeletion, saveHistory, saveScene, saveStart, startFromHere } from "./world-commands.ts";

const GRAVITIES: Record<string, number> = { None: 0, Moon: 1.62, Mars: 3.71, Earth: 9.81, Jupiter: 24.79 };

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

export function createMenu({ world, role, orbit }: Viewer, switches: Record<string, Watched<boolean>>): HTMLElement {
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
    item("Save the start of this run", () => saveStart(world)),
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
      item("Reset the view", () => orbit.reset()),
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
    iconButton("share", "Share a link", () => showShare(world.name)),
    opener,
    menu,
  );
}
