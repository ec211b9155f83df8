// The tools: what the pointer and the keys do to the world.
import { worldHints } from "../hints.ts";
import { startDriving } from "../tools/drive.ts";
import { startGrabbing } from "../tools/grab.ts";
import { sharePointer } from "../tools/hover.ts";
import { startJoining } from "../tools/join.ts";
import { startShooting } from "../tools/shoot.ts";
import { startWalking } from "../tools/walk.ts";
import type { Viewer } from "../viewer.ts";
import { element, iconButton } from "./dom.ts";
import { onKey, onUndoKey } from "./keys.ts";
import { attempt, notify } from "./notices.ts";

const TOUCH = matchMedia("(pointer: coarse)").matches;

const TOOLS = [
  { name: "grab", label: "Grab", key: "G", start: startGrabbing, advice: "" },
  { name: "shoot", label: "Shoot", key: "F", start: startShooting, advice: "Click or tap to fire." },
  {
    name: "walk",
    label: "Walk",
    key: "V",
    start: startWalking,
    advice: TOUCH
      ? "Walk with the stick, and drag to look."
      : "W A S D or the arrows walk. E jumps. Drag or click to look. Esc leaves.",
  },
  {
    name: "drive",
    label: "Drive",
    key: "C",
    start: startDriving,
    advice: TOUCH
      ? "Drive with the stick. Tap to right the car."
      : "W A S D or the arrows drive. R rights the car. Esc leaves.",
  },
  { name: "join", label: "Join", key: "J", start: startJoining, advice: "Click a point on the first body." },
] as const;

export function createToolbar(viewer: Viewer): HTMLElement {
  const { world, sceneView, role, tool } = viewer;
  const bar = element("nav", { className: "toolbar panel", ariaLabel: "Tools" });
  let inHand = new AbortController();

  function take(name: string): void {
    tool.value = role.value === "view" ? "grab" : name;
    sceneView.canvas.focus();
  }

  for (const { name, label, key } of TOOLS) {
    const choice = bar.appendChild(iconButton(name, label, () => take(name), key));
    onKey(name === "grab" ? ["g", "escape"] : [key.toLowerCase()], () => take(name));
    tool.watch((chosen) => {
      choice.ariaPressed = String(chosen === name);
    });
  }
  const undo = () => attempt(viewer.edits.undo().then((done) => done || notify("There is nothing to undo.")));
  bar.append(iconButton("undo", "Undo", undo, "Ctrl+Z"));
  onUndoKey(undo);
  take(TOOLS.find(({ name }) => name === worldHints(world.data).tool)?.name ?? "grab");
  tool.watch((name) => {
    const { start, advice } = TOOLS.find((each) => each.name === name) ?? TOOLS[0];
    inHand.abort();
    inHand = new AbortController();
    document.body.dataset.tool = name;
    start(viewer, inHand.signal);
    if (advice) notify(advice);
  });
  role.watch((now) => {
    bar.hidden = now === "view";
  });
  sharePointer(viewer);
  return bar;
}
