// Time, for an admin: pause, single steps, slow motion, scrubbing through the past, and reset.
import type { World } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { element, fill, iconButton } from "./dom.ts";
import { createIcon } from "./icons.ts";
import { onKey } from "./keys.ts";
import { attempt, report } from "./notices.ts";

const SLOW_MOTION = 4;

/** Returns what pauses the world and takes it to a tick. Ticks asked for while it is on its way give way to the last. */
function createSeeker(world: World): { seek(tick: number): void; readonly wanted: number | undefined } {
  let wanted: number | undefined;
  async function travel(): Promise<void> {
    if (!world.paused) await world.configure({ paused: true });
    for (let reached: number | undefined; wanted !== undefined && wanted !== reached; ) {
      reached = wanted;
      await world.rewind({ tick: reached, scrub: true });
    }
  }
  return {
    get wanted() {
      return wanted;
    },
    async seek(tick) {
      const travelling = wanted !== undefined;
      wanted = tick;
      if (travelling) return;
      await travel().catch(report);
      wanted = undefined;
    },
  };
}

async function stepOnce(world: World): Promise<void> {
  if (!world.paused) await world.configure({ paused: true });
  await world.step();
}

/** Slow motion is a paused world that this viewer steps. */
async function crawl(world: World, signal: AbortSignal): Promise<void> {
  const rest = () => new Promise((resolve) => setTimeout(resolve, (SLOW_MOTION * 1000) / world.rate));
  if (!world.paused) await world.configure({ paused: true });
  while (!signal.aborted) await Promise.all([world.step(), rest()]);
}

export function createTimeline({ world, role }: Viewer): HTMLElement {
  const seeker = createSeeker(world);
  let slow: AbortController | undefined;

  function setSlow(on: boolean): void {
    slow?.abort();
    slow = on ? new AbortController() : undefined;
    slowButton.ariaPressed = String(on);
    if (slow) crawl(world, slow.signal).catch((error) => report(error) && setSlow(false));
  }

  /** Any other control ends slow motion. */
  const control = (action: () => unknown) => () => {
    setSlow(false);
    attempt(Promise.resolve(action()));
  };
  const togglePause = control(() => world.configure({ paused: !world.paused }));
  const step = control(() => stepOnce(world));
  const back = control(() => seeker.seek(Math.max((seeker.wanted ?? world.tick) - 1, Number(slider.min))));

  const pauseButton = iconButton("pause", "Pause", togglePause, "Space");
  const slowButton = iconButton("slow", "Slow motion", () => (slow ? togglePause() : setSlow(true)));
  const slider = element("input", { type: "range", ariaLabel: "Time", min: "0", max: "0" });
  const clock = element("span", "figures");
  slider.oninput = control(() => seeker.seek(slider.valueAsNumber));

  function showTime(): void {
    const scrubbing = seeker.wanted !== undefined || slider.matches(":active");
    slider.max = String(Math.max(Number(slider.max), world.tick));
    if (!scrubbing) slider.valueAsNumber = world.tick;
    clock.textContent = `${(world.tick / world.rate).toFixed(world.paused ? 2 : 0)} s`;
    clock.title = `Tick ${world.tick}`;
  }

  function showPause(): void {
    pauseButton.ariaLabel = world.paused ? "Play" : "Pause";
    pauseButton.title = `${pauseButton.ariaLabel} (Space)`;
    fill(pauseButton, createIcon(world.paused ? "play" : "pause"));
    if (!world.paused && slow) setSlow(false);
    showTime();
  }

  world.on("stats", ({ rewind }) => {
    [slider.min, slider.max] = rewind.map(String);
    showTime();
  });
  world.on("frame", () => world.paused && showTime());
  world.on("status", showPause);
  world.on("hello", showPause);
  showPause();
  onKey([" "], togglePause);
  onKey(["."], step);
  onKey([","], back);

  const stepButton = iconButton("step", "Step", step, ".");
  const resetButton = iconButton("reset", "Reset", control(world.reset));
  const timeline = element("div", "timeline panel", pauseButton, stepButton, slowButton, slider, clock, resetButton);
  role.watch((now) => {
    timeline.hidden = now !== "admin";
  });
  return timeline;
}
