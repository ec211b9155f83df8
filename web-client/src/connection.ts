// Keeps a link to one world open, or finds out why it cannot be.
import { CaromError } from "./error.ts";
import { Identity } from "./identity.ts";
import { disconnected, Link } from "./link.ts";
import { request, Server, unreachable, worldPath } from "./server.ts";
import type { Message, Role } from "./wire/messages.ts";
import type { View } from "./wire/operations.ts";

export interface ConnectOptions {
  /** A role's token, a player's ticket, or a guest's secret. */
  token?: string | undefined;
  /** An earlier connection's `resume`, to be that player again. A page keeps its own across reloads, unless `false`. */
  resume?: string | false | undefined;
  /** A lower role than the token grants. With `view`, the client watches a game without taking a seat. */
  role?: Role;
  /** At most this many frames a second. */
  rate?: number;
  /** Keeps each body's `velocity` and `angular_velocity` up to date. */
  velocities?: boolean;
  /** The part of the world to get, from the start. */
  view?: View;
  /** Runs the player's own body, and what is near it, ahead of the server. */
  predict?: boolean;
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
/** The close codes of a world that will not have the player, with the code and the status of each as an error. */
const REFUSALS: Record<number, [code: string, status: number] | undefined> = {
  4401: ["unauthorized", 401],
  4403: ["kicked", 403],
  4409: ["full", 409],
};
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

export class Connection {
  /** What the next link asks for. */
  view: View;
  readonly #server: Server;
  readonly #path: string;
  readonly #identity: Identity;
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
    this.#identity = new Identity(server, world, options);
    const Socket = options.WebSocket ?? WebSocket;
    this.view = options.view ?? {};
    const url = () => streamUrl(server, this.#path, { ...options, view: this.view });
    this.#openSocket = () => new Socket(url(), this.#identity.subprotocols()) as WebSocket;
    this.#link = this.#dial();
  }

  ask(operation: object): Promise<object> {
    return this.#state === "open" ? this.#link.ask(operation) : Promise.reject(disconnected());
  }

  close(error?: CaromError): void {
    if (this.#state === "closed") return;
    clearTimeout(this.#retry);
    this.#link.close();
    this.#identity.release();
    this.#state = "closed";
    this.#listener.state(error ? { state: "closed", error } : { state: "closed" });
  }

  #dial(): Link {
    return new Link(this.#openSocket(), {
      message: (message, bytes) => this.#receive(message, bytes),
      lost: (code, reason) => void this.#recover(code, reason),
      failed: (error) => this.close(error),
    });
  }

  #receive(message: Message, bytes: number): void {
    const opening = this.#state !== "open";
    this.#state = "open";
    if (message.type === "hello" && message.resume) this.#identity.keep(message.resume);
    // A query cannot name a body. If that has gone, the view stays with the player's own.
    if (opening && this.view.follow !== undefined) this.ask({ ...this.view, op: "view" }).catch(() => {});
    this.#listener.message(message, bytes);
    if (message.type === "frame") this.#failures = 0;
    if (opening && this.#state === "open") this.#listener.state({ state: "open" });
  }

  /** If the first attempt fails, `connect` rejects. Later ones are repeated, unless the token, seat or world is gone. */
  async #recover(code = 0, reason = ""): Promise<void> {
    const refusal = REFUSALS[code];
    if (refusal) return this.close(new CaromError({ code: refusal[0], message: reason }, refusal[1]));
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
    const server = new Server(this.#server.url, { token: this.#identity.token });
    const answer = await request(server, this.#path).catch((error: CaromError) => error);
    return answer instanceof CaromError && answer.status !== 426 ? answer : unreachable(this.#server);
  }
}

function streamUrl(server: Server, path: string, { rate, velocities, role, view, predict }: ConnectOptions): string {
  const url = new URL(`${path}?format=packed`, server.url);
  if (rate) url.searchParams.set("rate", String(rate));
  if (view?.radius) url.searchParams.set("radius", String(view.radius));
  if (view?.position) url.searchParams.set("position", view.position.join());
  if (velocities || predict) url.searchParams.set("velocities", "1");
  if (role) url.searchParams.set("role", role);
  return url.href.replace(/^http/, "ws");
}
