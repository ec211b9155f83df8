// The status line. It says when the connection is lost, the world is overloaded or paused, or the user may only watch.
import type { Viewer } from "../viewer.ts";
import { button, element, fill } from "./dom.ts";
import { report } from "./notices.ts";
import { askForToken } from "./token.ts";

export function createStatus({ world, role, tool }: Viewer): HTMLElement {
  const line = element("div", { className: "status panel", role: "status" });
  let outage: string | undefined;
  let overloaded = false;
  let standing = false;
  let lastTick = -1;

  const seesTimeline = () => role.value === "admin" && !["walk", "drive"].includes(tool.value);

  function show(): void {
    if (outage) fill(line, element("div", "spinner"), outage);
    else if (overloaded) fill(line, "This world has more to do than it has time for, and is running slow.");
    else if (standing && !seesTimeline())
      fill(line, `Paused at ${(world.time + (lastTick - world.tick) / world.rate).toFixed(2)} s`);
    else if (role.value === "view") fill(line, "You can watch, but not touch.", button("Enter a token", askForToken));
    else fill(line);
  }

  world.on("connection", ({ state, error }) => {
    const reason = error?.status && error.code !== "unreachable" ? `: ${error.message}` : "…";
    outage = state === "reconnecting" ? `Reconnecting${reason}` : undefined;
    document.body.classList.toggle("offline", state !== "open");
    show();
  });
  world.on("stats", (stats) => {
    // A world in slow motion is paused too, but its tick moves.
    const stands = stats.paused && stats.tick === lastTick;
    lastTick = stats.tick;
    if (overloaded === stats.overloaded && standing === stands) return;
    overloaded = stats.overloaded;
    standing = stands;
    show();
  });
  world.on("error", ({ message }) => report(message));
  role.watch(show);
  tool.watch(show);
  return line;
}
