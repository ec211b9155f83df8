/** A string in web storage. If the browser forbids storage, as in a frame from another site, nothing is kept. */
export function stored(area: "localStorage" | "sessionStorage", key: string) {
  return {
    get(): string | undefined {
      try {
        return globalThis[area].getItem(key) || undefined;
      } catch {
        return undefined;
      }
    },
    /** Returns whether it was stored. */
    set(text: string): boolean {
      try {
        globalThis[area].setItem(key, text);
        return true;
      } catch {
        return false;
      }
    },
  };
}
