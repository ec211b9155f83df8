// Keeps a link to one world open, or finds out why it cannot be.
import { CaromError } from "./error.ts";
import { disconnected, Link } from "./link.ts";
import { request, type Server, unreachable, worldPath } from "./server.ts";
import type { Message } from "./wire/messages.ts";

export interface ConnectOptions {
  token?: string | undefined;
  /** At most this many frames a second. */
  rate?: number;
  /** Keeps each body's `velocity` and `angular_velocity` up to date. */
  velocities?: boolean;
  /** The class to connect with; by default the global one, or else that of the `ws` package. */
  WebSocket?: new (
    url: string,
    protocols: string[],
  ) => unknown;
}

export interface ConnectionState {
  state: "open" | "reconnecting" | "closed";
  /** Why it is not open, unless `close` was called. */
  error?: CaromError;
}

interface ConnectionListener {
  message(message: Message, bytes: number): void;
  state(state: ConnectionState): void;
}

const WORLD_DELETED = 4404;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

export class Connection {
  readonly #server: Server;
  readonly #path: string;
  readonly #openSocket: () => WebSocket;
  readonly #listener: ConnectionListener;
  #state: ConnectionState["state"] | "connecting" = "connecting";
  #link: Link;
  #failures = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(server: Server, world: string, options: ConnectOptions, listener: ConnectionListener) {
    this.#server = server;
    this.#path = `${worldPath(world)}/stream`;
    this.#listener = listener;
    const Socket = options.WebSocket ?? WebSocket;
    const url = streamUrl(server, this.#path, options);
    this.#openSocket = () => new Socket(url, subprotocols(server)) as WebSocket;
    this.#link = this.#dial();
  }

  ask(operation: object): Promise<object> {
    return this.#state === "open" ? this.#link.ask(operation) : Promise.reject(disconnected());
  }

  close(error?: CaromError): void {
    if (this.#state === "closed") return;
    clearTimeout(this.#retry);
    this.#link.close();
    this.#state = "closed";
    this.#listener.state(error ? { state: "closed", error } : { state: "closed" });
  }

  #dial(): Link {
    return new Link(this.#openSocket(), {
      message: (message, bytes) => this.#receive(message, bytes),
      lost: (code) => void this.#recover(code),
      failed: (error) => this.close(error),
    });
  }

  #receive(message: Message, bytes: number): void {
    const opening = this.#state !== "open";
    this.#state = "open";
    this.#listener.message(message, bytes);
    if (message.type === "frame") this.#failures = 0;
    if (opening && this.#state === "open") this.#listener.state({ state: "open" });
  }

  /** If the first attempt fails, `connect` rejects. Later ones are repeated, unless the token or the world is gone. */
  async #recover(code: number | undefined): Promise<void> {
    if (code === WORLD_DELETED) {
      return this.close(new CaromError({ code: "not_found", message: "the world was deleted" }, 404));
    }
    const error = this.#state === "open" ? disconnected() : await this.#diagnose();
    if (this.#state === "closed") return;
    if (this.#state === "connecting" || error.status === 401 || error.status === 403) return this.close(error);

    // Exponential backoff. The jitter keeps a crowd from coming back all at once.
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => {
      this.#link = this.#dial();
    }, wait);
    this.#state = "reconnecting";
    this.#listener.state({ state: "reconnecting", error });
  }

  /** A browser hides why an upgrade was refused, but a plain request for the same route gets the same error. */
  async #diagnose(): Promise<CaromError> {
    const answer = await request(this.#server, this.#path).catch((error: CaromError) => error);
    return answer instanceof CaromError && answer.status !== 426 ? answer : unreachable(this.#server);
  }
}

/**
 * A browser cannot add a header to a WebSocket's request, and a URL ends up in logs, so the token goes as a subprotocol.
 * Of the characters that encodeURIComponent leaves alone, only parentheses may not be in a subprotocol's name.
 */
function subprotocols({ token }: Server): string[] {
  if (!token) return [];
  return ["carom", `carom.token.${encodeURIComponent(token).replaceAll("(", "%28").replaceAll(")", "%29")}`];
}

function streamUrl(server: Server, path: string, { rate, velocities }: ConnectOptions): string {
  const url = new URL(`${path}?format=packed`, server.url);
  if (rate) url.searchParams.set("rate", String(rate));
  if (velocities) url.searchParams.set("velocities", "1");
  return url.href.replace(/^http/, "ws");
}
