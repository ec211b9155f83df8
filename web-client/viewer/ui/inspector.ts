// The panel for the selected body or soft body.
import type { Body, Soft } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { createBodyForm } from "./body-form.ts";
import { count, element, fill, iconButton } from "./dom.ts";
import { createJointForms } from "./joint-form.ts";
import { onKey } from "./keys.ts";
import { attempt, notify } from "./notices.ts";
import { createReadings } from "./readings.ts";
import { createTreeControl } from "./tree-control.ts";

export const titleOf = (item: Body | Soft): string =>
  item.name ?? `${"type" in item ? item.type : item.shape.type} ${item.id}`;

export function createInspector(viewer: Viewer): HTMLElement {
  const { world, worldRenderer, orbit, role, selected, edits, handles } = viewer;
  const panel = element("section", { className: "inspector panel", ariaLabel: "Inspector" });
  const itemOf = (id = 0) => world.body(id) ?? world.soft.get(id);
  const select = (id?: number) => {
    selected.value = id;
  };
  const lookAt = () => selected.value && orbit.frame(worldRenderer.bounds((id) => id === selected.value));
  let open = new AbortController();

  function remove(): void {
    const id = selected.value;
    if (id) attempt(world.soft.has(id) ? world.remove({ soft: id }) : edits.remove({ body: id }));
  }

  function createHandleButton(mode: "translate" | "rotate", label: string): HTMLElement {
    const toggle = () => {
      handles.value = handles.value === mode ? "none" : mode;
      if (!world.paused && handles.value === mode) notify("The handles show while the world is paused.");
    };
    const made = iconButton(mode, label, toggle, "M");
    handles.watch((now) => {
      made.ariaPressed = String(now === mode);
    });
    return made;
  }
  const handleButtons = [
    createHandleButton("translate", "Move by handles"),
    createHandleButton("rotate", "Turn by handles"),
  ];

  function cycle(step: number): void {
    const ids = [...worldRenderer.renderables.keys()];
    const now = ids.indexOf(selected.value ?? 0);
    select(ids.at(now < 0 ? Math.min(step, 0) : (now + step) % ids.length));
  }

  function show(): void {
    const item = itemOf(selected.value);
    const body = world.body(item?.id ?? 0);
    open.abort();
    open = new AbortController();
    panel.hidden = !item;
    if (!item) return;
    fill(
      panel,
      element(
        "header",
        "",
        element("h2", "", titleOf(item)),
        ...(body && role.value !== "view" ? handleButtons : []),
        iconButton("look", "Look at", lookAt, "Z"),
        role.value !== "view" && iconButton("remove", "Remove", remove, "Delete"),
        iconButton("close", "Close the inspector", () => select()),
      ),
      body ? createBodyForm(viewer, body, open.signal) : describeSoft(item as Soft),
      body && createReadings(world, { body: body.id }, titleOf(item), open.signal),
      body && createJointForms(viewer, body.id, open.signal),
      body && "mesh" in body.shape && role.value !== "view" && createTreeControl(viewer, body, open.signal),
    );
  }

  selected.watch(show);
  // A `hello` removes and adds everything, so the selection is kept if its id still exists afterwards.
  world.on("removed", () => itemOf(selected.value) || select());
  role.watch(show);
  onKey(["escape"], () => select());
  onKey(["delete", "backspace"], remove);
  onKey(["z"], lookAt);
  onKey(["["], () => cycle(-1));
  onKey(["]"], () => cycle(1));
  return panel;
}

function describeSoft(soft: Soft): HTMLElement {
  const facts = [soft.type, count(soft.points.length / 3, "point"), soft.integrator ?? "implicit", `id ${soft.id}`];
  return element("p", "numeric", facts.join(" · "));
}
