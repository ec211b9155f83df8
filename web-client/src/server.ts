// A server's HTTP routes.
import { CaromError } from "./error.ts";
import type { ErrorReply, Ticket, TreeKind, TreeLevel, WorldSummary } from "./wire/messages.ts";
import type { Scene } from "./wire/scene.ts";

export const worldPath = (name: string): string => `worlds/${encodeURIComponent(name)}`;

export class Server {
  /** Always ends in a slash. */
  readonly url: URL;
  readonly token: string | undefined;

  /** In a page, `url` may be relative. */
  constructor(url: string | URL, options: { token?: string | undefined } = {}) {
    this.url = new URL(url, globalThis.location?.href);
    this.url.protocol = this.url.protocol.replace(/^ws/, "http");
    if (!this.url.protocol.startsWith("http")) {
      throw new TypeError(`"${url}" is not a server's address; one looks like http://127.0.0.1:8080`);
    }
    if (!this.url.pathname.endsWith("/")) this.url.pathname += "/";
    this.token = options.token;
  }

  /** By name; in a cluster, those of all its servers. */
  async worlds(): Promise<WorldSummary[]> {
    const { worlds } = await this.#json<{ worlds: WorldSummary[] }>("worlds");
    return worlds.sort((a, b) => a.name.localeCompare(b.name));
  }

  /** For an admin: the world as it was when its run began. */
  start(world: string): Promise<Scene> {
    return this.#json(`${worldPath(world)}/start`);
  }

  /** The world as it stands now. */
  scene(world: string): Promise<Scene> {
    return this.#json(worldPath(world));
  }

  /** Creates a world, or unless `replace` is false replaces one. A Blob, such as a file, is sent as it is. */
  async put(world: string, scene: Scene | Blob, { replace = true } = {}): Promise<void> {
    const body = "arrayBuffer" in scene ? scene : JSON.stringify(scene);
    await request(this, worldPath(world), { method: "PUT", body, headers: replace ? {} : { "If-None-Match": "*" } });
  }

  async delete(world: string): Promise<void> {
    await request(this, worldPath(world), { method: "DELETE" });
  }

  /** For an admin: a ticket for that player, which holds for `seconds` (an hour). */
  ticket(world: string, order: { player: string; team?: string; seconds?: number }): Promise<Ticket> {
    return this.#json(`${worldPath(world)}/tickets`, { method: "POST", body: JSON.stringify(order) });
  }

  /** Reserves a seat in one of a game's rooms. `join` does this and then connects. */
  seat(game: string, order: { party?: string | undefined; resume?: string | undefined } = {}): Promise<Ticket> {
    return this.#json(`${worldPath(game)}/join`, { method: "POST", body: JSON.stringify(order) });
  }

  /** The file that `carom replay` reads. */
  async history(world: string): Promise<Blob> {
    return (await request(this, `${worldPath(world)}/history`)).blob();
  }

  /** The levels of a bounding-volume tree on a body, root first, in the body's own frame. */
  async tree(world: string, body: number, kind: TreeKind, depth: number): Promise<TreeLevel[]> {
    const path = `${worldPath(world)}/tree?body=${body}&tree=${kind}&depth=${depth}`;
    return (await this.#json<{ levels: TreeLevel[] }>(path)).levels;
  }

  async demos(): Promise<string[]> {
    return (await this.#json<{ demos: string[] }>("demos")).demos;
  }

  demo(name: string): Promise<Scene> {
    return this.#json(`demos/${encodeURIComponent(name)}`);
  }

  async #json<Result>(path: string, init?: RequestInit): Promise<Result> {
    return (await request(this, path, init)).json();
  }
}

/** Fetches a route, and turns every failure into a CaromError. */
export async function request(server: Server, path: string, init: RequestInit = {}): Promise<Response> {
  // A header holds bytes, so a token goes as its UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(server.token));
  const headers = new Headers(init.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(new URL(path, server.url), { ...init, headers }).catch(() => {
    throw unreachable(server);
  });
  if (response.ok) return response;

  const reply: Partial<ErrorReply> = await response.json().catch(() => ({}));
  const fallback = { code: "unreachable", message: `${server.url.origin} answered with status ${response.status}` };
  throw new CaromError({ ...fallback, ...reply }, response.status);
}

export function unreachable({ url }: Server): CaromError {
  const page = globalThis.location?.origin ?? url.origin;
  const hint = page === url.origin ? "" : `; if it is running, start it with --allow-origin ${page}`;
  return new CaromError({ code: "unreachable", message: `cannot reach ${url.origin}${hint}` });
}
