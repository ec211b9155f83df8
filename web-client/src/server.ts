// A server's HTTP routes.
import { CaromError } from "./error.ts";
import type { ErrorReply, TreeKind, TreeLevel, WorldSummary } from "./wire/messages.ts";
import type { Scene } from "./wire/scene.ts";

interface Listing {
  worlds: WorldSummary[];
  /** From a proxy: where to ask each of its servers. */
  more?: string[];
}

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

  /** The worlds of this server, or of all those behind this proxy, by name. */
  async worlds(): Promise<WorldSummary[]> {
    const { worlds, more = [] } = await this.#json<Listing>("worlds");
    const answers = await Promise.allSettled(more.map((path) => this.#json<Listing>(path)));
    const listings = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
    if (listings.length === 0 && answers[0]?.status === "rejected") throw answers[0].reason;

    const all = [...worlds, ...listings.flatMap((listing) => listing.worlds)];
    const busiest = new Map(all.sort((a, b) => a.viewers - b.viewers).map((world) => [world.name, world]));
    return [...busiest.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  /** The world as it stands now. */
  scene(world: string): Promise<Scene> {
    return this.#json(worldPath(world));
  }

  /** Creates or replaces a world. A Blob, such as a file, is sent as it is. */
  async put(world: string, scene: Scene | Blob): Promise<void> {
    const body = "arrayBuffer" in scene ? scene : JSON.stringify(scene);
    await request(this, worldPath(world), { method: "PUT", body });
  }

  async delete(world: string): Promise<void> {
    await request(this, worldPath(world), { method: "DELETE" });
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

  async #json<Result>(path: string): Promise<Result> {
    return (await request(this, path)).json();
  }
}

/** Fetches a route, and turns every failure into a CaromError. */
export async function request(server: Server, path: string, init: RequestInit = {}): Promise<Response> {
  // A header holds bytes, so a token goes as its UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(server.token));
  const headers: HeadersInit = token ? { Authorization: `Bearer ${token}` } : {};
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
