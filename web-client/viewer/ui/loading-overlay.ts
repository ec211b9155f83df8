// Covers the page while there is no world to show. It says that the page is waiting, or gives an error and a way on.
import { CaromError, type Server } from "../../src/index.ts";
import { button, type Child, element, fill } from "./dom.ts";
import { showGallery } from "./gallery.ts";
import { messageOf } from "./notices.ts";
import { createTokenForm } from "./token.ts";

export class LoadingOverlay {
  readonly #server: Server;
  readonly #card = element("div", { className: "panel", role: "alert" });
  readonly #element = element("div", "loading-overlay", this.#card);

  constructor(server: Server) {
    this.#server = server;
    document.body.append(this.#element);
  }

  showWaiting(title: string, detail = ""): void {
    this.#show(title, detail, element("div", "spinner"));
  }

  showError(error: unknown): void {
    const status = error instanceof CaromError ? error.status : undefined;
    const detail = messageOf(error);
    if (status === 401) {
      this.#show(
        this.#server.token ? "That token was refused" : "This server needs a token",
        detail,
        createTokenForm(),
      );
    } else if (status === 404) {
      this.#show(
        "No such world",
        detail,
        button("See the worlds", () => showGallery(this.#server, this.#server.token !== undefined), "primary"),
      );
    } else {
      const title = error instanceof CaromError ? "The server refused" : "The viewer could not start";
      this.#show(
        title,
        detail,
        button("Try again", () => location.reload(), "primary"),
      );
    }
  }

  hide(): void {
    this.#element.hidden = true;
  }

  #show(title: string, detail: string, action: Child): void {
    fill(this.#card, element("h2", "", title), detail !== "" && element("p", "", detail), action);
    this.#element.hidden = false;
  }
}
