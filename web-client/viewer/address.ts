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

/** A token in the address moves to the tab's storage, so that it is not copied or bookmarked with the address. */
export function takeToken(): string | undefined {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given === null) return storedToken.get();
  storedToken.set(given);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return given || undefined;
}

export function reloadWithToken(token: string): void {
  const address = new URL(location.href);
  if (!storedToken.set(token)) address.searchParams.set("token", token);
  history.replaceState(null, "", address);
  location.reload();
}
