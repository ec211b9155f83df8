// The page's address, and the token that goes with it.

const TOKEN_KEY = "carom-token";

export const worldInAddress = (): string | undefined => new URL(location.href).searchParams.get("world") ?? undefined;

/** A link that is safe to share, since it holds no token. */
export const linkTo = (world: string): string => new URL(`?world=${encodeURIComponent(world)}`, location.href).href;

/** Storage may be barred, as in a frame from another site; the token then lasts only as long as the page. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

/** A token in the address moves to the tab's storage, so that it is not copied or bookmarked with the address. */
export function takeToken(): string | undefined {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given === null) return storage()?.getItem(TOKEN_KEY) || undefined;
  storage()?.setItem(TOKEN_KEY, given);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return given || undefined;
}

export function reloadWithToken(token: string): void {
  const address = new URL(location.href);
  if (storage()) storage()?.setItem(TOKEN_KEY, token);
  else address.searchParams.set("token", token);
  history.replaceState(null, "", address);
  location.reload();
}
