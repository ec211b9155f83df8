// The world's title, and the button that opens the gallery.
import { worldHints } from "../hints.ts";
import type { Viewer } from "../viewer.ts";
import { count, element, iconButton } from "./dom.ts";
import { showGallery } from "./gallery.ts";
import { onKey } from "./keys.ts";

export function createHeader({ world }: Viewer): HTMLElement {
  const title = element("h1", "");
  const summary = element("span", "numeric");
  const about = element("p", { className: "about", title: "Click to hide" });
  about.onclick = () => about.remove();
  const openGallery = () => showGallery(world.server, world.role === "admin", world.name);

  function describe(): void {
    const hints = worldHints(world.data);
    title.textContent = hints.title ?? world.name;
    about.textContent = hints.description ?? "";
    document.title = `${title.textContent} · Carom`;
  }

  describe();
  world.on("hello", describe);
  world.on("stats", ({ viewers }) => {
    const bodies = count(world.bodies.size + world.soft.size, "body", "bodies");
    summary.textContent = `${world.name} · ${bodies} · ${viewers.toLocaleString("en")} here`;
  });
  onKey(["o"], openGallery);
  const names = element("div", { className: "names", onclick: openGallery }, title, summary);
  return element(
    "header",
    "heading",
    element("div", "panel", iconButton("worlds", "Worlds", openGallery, "O"), names),
    about,
  );
}
