// The bar with which an admin pauses, steps, slows, scrubs and resets the world.
import { TimeControl } from "../tools/time-control.ts";
import type { Viewer } from "../viewer.ts";
import { element, fill, iconButton } from "./dom.ts";
import { createIcon } from "./icons.ts";
import { onKey } from "./keys.ts";
import { attempt } from "./notices.ts";

const SPEEDS = [1, 0.25, 0.1];

function createPlayButton(time: TimeControl): HTMLElement {
  const toggle = () => attempt(time.toggle());
  const made = iconButton("pause", "Pause", toggle);
  onKey([" "], toggle);
  time.playing.watch((playing) => {
    made.ariaLabel = playing ? "Pause" : "Play";
    made.title = `${made.ariaLabel} (Space)`;
    fill(made, createIcon(playing ? "pause" : "play"));
  });
  return made;
}

function createSpeedButton(time: TimeControl): HTMLElement {
  const next = () => attempt(time.setSpeed(SPEEDS[(SPEEDS.indexOf(time.speed.value) + 1) % SPEEDS.length]));
  const made = iconButton("play", "Slow motion", next, "T");
  made.classList.add("speed");
  onKey(["t"], next);
  time.speed.watch((speed) => {
    made.ariaPressed = String(speed < 1);
    fill(made, `${speed}×`);
  });
  return made;
}

function createScrubber({ world }: Viewer, time: TimeControl): HTMLElement[] {
  const slider = element("input", { type: "range", ariaLabel: "Time", min: "0", max: "0" });
  const clock = element("span", "numeric");

  function show(): void {
    const scrubbing = time.wanted !== undefined || slider.matches(":active");
    slider.max = String(Math.max(Number(slider.max), world.tick));
    if (!scrubbing) slider.valueAsNumber = world.tick;
    clock.textContent = `${world.time.toFixed(world.paused ? 2 : 0)} s`;
    clock.title = `Tick ${world.tick}`;
  }

  slider.oninput = () => attempt(time.seek(slider.valueAsNumber));
  onKey([","], () => attempt(time.seek(Math.max((time.wanted ?? world.tick) - 1, Number(slider.min)))));
  world.on("stats", ({ rewind }) => {
    [slider.min, slider.max] = rewind.map(String);
    show();
  });
  world.on("frame", () => world.paused && show());
  world.on("status", show);
  show();
  return [slider, clock];
}

export function createTimeline(viewer: Viewer): HTMLElement {
  const { world, role } = viewer;
  const time = new TimeControl(world);
  const step = () => attempt(time.step());
  const reset = () => attempt(world.reset());
  onKey(["."], step);
  const timeline = element(
    "div",
    "timeline panel",
    createPlayButton(time),
    iconButton("step", "Step", step, "."),
    createSpeedButton(time),
    ...createScrubber(viewer, time),
    iconButton("reset", "Reset", reset),
  );
  role.watch((now) => {
    timeline.hidden = now !== "admin";
  });
  return timeline;
}
