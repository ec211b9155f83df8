// The page's address, and the token that goes with it.
import { stored } from "./stored.ts";

const storedToken = stored("sessionStorage", "carom-token");

export const worldInAddress = (): string | undefined => new URL(location.href).searchParams.get("world") ?? undefined;

export const velocitiesInAddress = (): boolean => new URL(location.href).searchParams.has("velocities");

export function reloadWithVelocities(): void {
  const address = new URL(location.href);
  address.searchParams.set("velocities", "1");
  location.replace(address);
}

/** A link that is safe to share, since it holds no token. */
export const linkTo = (world: string): string => new URL(`?world=${encodeURIComponent(world)}`, location.href).href;

const TOKEN_FRAGMENT = "#token=";

/** Takes `token` out of a query or a fragment. A "+" stays a "+", as in a pasted base64 token. */
function extractToken(parameters: string): { token: string | undefined; rest: string } {
  const parsed = new URLSearchParams(parameters.slice(1).replaceAll("+", "%2B"));
  const token = parsed.get("token") ?? undefined;
  parsed.delete("token");
  return { token, rest: String(parsed) };
}

/**
 * A token in the address moves to the tab's storage, so that it is not copied or bookmarked with the address. The
 * fragment is the better place for one, since a browser does not send it to the server or to a proxy.
 */
export function takeToken(): string | undefined {
  // Opening such an address in a tab that already shows the viewer does not load the page again.
  addEventListener("hashchange", () => location.hash.startsWith(TOKEN_FRAGMENT) && location.reload());

  const address = new URL(location.href);
  const [fragment, query] = [extractToken(address.hash), extractToken(address.search)];
  const given = fragment.token ?? query.token;
  if (given === undefined) return storedToken.get();
  storedToken.set(given);
  address.hash = fragment.rest;
  address.search = query.rest;
  history.replaceState(null, "", address);
  return given || undefined;
}

export function reloadWithToken(token: string): void {
  if (!storedToken.set(token)) history.replaceState(null, "", TOKEN_FRAGMENT + encodeURIComponent(token));
  location.reload();
}

export function forgetToken(): void {
  storedToken.set("");
}
