// The gallery: the server's worlds, and controls to create another.
import type { Server, WorldSummary } from "../../src/index.ts";
import { linkTo } from "../address.ts";
import { colorOf } from "../colors.ts";
import { chooseFiles } from "../files/choose.ts";
import { MODEL_FILES, openFiles } from "../files/open.ts";
import { worldHints } from "../hints.ts";
import { button, count, element, fill, showDialog } from "./dom.ts";
import { offerNewWorld } from "./new-world.ts";
import { messageOf } from "./notices.ts";
import { askForToken } from "./token.ts";

/** The demos that are played on a page of their own. */
const GAMES = ["football", "shooter"];

export async function showGallery(server: Server, mayCreate: boolean, current?: string): Promise<void> {
  const cards = element("div", "cards", element("div", "spinner"));
  const actions = element("div", "row");
  showDialog("Worlds", "gallery", actions, cards);
  try {
    const [worlds, demos] = await Promise.all([server.worlds(), server.demos()]);
    fill(cards, ...worlds.map((world) => createCard(world, demos, world.name === current)));
    if (worlds.length === 0)
      fill(cards, element("p", "", "There are no worlds here. Make one, or drop a scene file on this page."));
    if (mayCreate)
      fill(
        actions,
        createDemoChoice(server, demos),
        button("New from a scene file…", () => openSceneFile(server)),
      );
    else fill(actions, button("Enter the admin token to make a world", askForToken));
  } catch (error) {
    fill(cards, element("p", "error", messageOf(error)));
  }
}

async function openSceneFile(server: Server): Promise<void> {
  openFiles(await chooseFiles(`.json,.jsonc,${MODEL_FILES}`), server, undefined);
}

function createDemoChoice(server: Server, demos: string[]): HTMLElement {
  const options = [new Option("New from a demo…", ""), ...demos.map((demo) => new Option(demo))];
  const choice = element("select", { ariaLabel: "New from a demo" }, ...options);
  choice.onchange = () => {
    const demo = choice.value;
    choice.value = "";
    offerNewWorld(server, demo, () => server.demo(demo));
  };
  return choice;
}

function createCard({ name, bodies, viewers, data }: WorldSummary, demos: string[], current: boolean): HTMLElement {
  const { title = name, description, demo = "" } = worldHints(data);
  const thumbnail = demos.includes(demo)
    ? element("img", { className: "thumbnail", src: `pictures/${demo}.webp`, alt: "", loading: "lazy" })
    : element("div", "thumbnail", name.charAt(0).toUpperCase());
  thumbnail.style.backgroundColor = colorOf([...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0));
  const facts = [name, bodies > 0 && count(bodies, "body", "bodies"), viewers > 0 && `${viewers} here`];
  const page = `games/${name}/index.html?${new URLSearchParams({ server: new URL(".", location.href).href.slice(0, -1) })}`;
  return element(
    "a",
    {
      className: "card",
      href: name === demo && GAMES.includes(name) ? page : linkTo(name),
      title: description ?? "",
      ariaCurrent: current ? "page" : null,
    },
    thumbnail,
    element("strong", "", title),
    element("span", "numeric", facts.filter(Boolean).join(" · ")),
  );
}
