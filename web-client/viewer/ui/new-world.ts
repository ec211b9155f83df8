// Names a new world, makes it and goes there.
import type { Scene, Server } from "../../src/index.ts";
import { linkTo } from "../address.ts";
import { button, element, fill, showDialog } from "./dom.ts";
import { messageOf, needsToken } from "./notices.ts";
import { askForToken } from "./token.ts";

function freeName(source: string, taken: string[]): string {
  const stem =
    source
      .replace(/\.\w+$/, "")
      .replace(/[^\w-]+/g, "-")
      .replace(/^-+|-+$/g, "")
      .slice(0, 56) || "world";
  let name = stem;
  for (let copy = 2; taken.includes(name); copy++) name = `${stem}-${copy}`;
  return name;
}

/** `source` is the name of the demo or file that the scene comes from. */
export async function offerNewWorld(server: Server, source: string, scene: () => Promise<Scene | Blob>): Promise<void> {
  const taken = (await server.worlds().catch(() => [])).map((world) => world.name);
  const rule = "Up to 64 letters, digits, hyphens and underscores";
  const input = element("input", {
    ariaLabel: "Name",
    value: freeName(source, taken),
    required: true,
    autofocus: true,
    title: rule,
  });
  const submit = element("button", "text primary", "Create");
  const problem = element("p", { className: "error", role: "alert" });
  input.pattern = "[A-Za-z0-9_\\-]{1,64}";
  input.oninput = () => fill(submit, taken.includes(input.value) ? "Replace" : "Create");

  async function onsubmit(event: Event): Promise<void> {
    event.preventDefault();
    submit.disabled = true;
    try {
      // Only a button that says so replaces a world. Another admin may have taken the name since it was suggested.
      await server.put(input.value, await scene(), { replace: taken.includes(input.value) });
      location.assign(linkTo(input.value));
    } catch (error) {
      fill(problem, `${source}: ${messageOf(error)} `, needsToken(error) && button("Enter a token", askForToken));
    }
    submit.disabled = false;
  }
  showDialog(
    `New world from ${source}`,
    "narrow",
    element("form", { className: "row", onsubmit }, input, submit),
    problem,
  );
}
