import { element, showDialog } from "./dom.ts";

const CONTROLS = [
  ["Drag a body", "Carry it; let go to throw. The wheel pushes it away."],
  ["Drag while paused", "Place it; with Shift, set its velocity"],
  ["Click a body", "Inspect and edit it"],
  ["Drag elsewhere", "Turn the camera; with the right button or two fingers, move it"],
  ["Wheel, pinch, + −", "Zoom"],
  ["Arrows", "Move the camera; with Shift, turn it"],
  ["Drop a file", "A model falls into the world; a scene becomes a new one"],
  ["1 … 0", "Drop a thing from the palette at the pointer"],
  ["G, F, V, C, J", "Grab, shoot, walk, drive, join"],
  ["M", "Move or turn the selected body by handles, while paused"],
  ["Ctrl+Z", "Undo"],
  ["H", "Reset the view"],
  ["[ ]", "Select the body before or after"],
  ["Z, Delete", "Look at or remove the selected body"],
  ["Space , .", "Pause; one tick back; one tick on"],
  ["T", "Slow motion"],
  ["O, P, ?", "Worlds, plots, this list"],
];

export function showHelp(): void {
  const rows = CONTROLS.flatMap(([input, effect]) => [element("dt", "", input), element("dd", "", effect)]);
  showDialog("Controls", "help", element("dl", "", ...rows));
}
