/** A text that outlives the page. Storage may be barred, as in a frame from another site; nothing is kept then. */
export function stored(area: "localStorage" | "sessionStorage", key: string) {
  return {
    get(): string | undefined {
      try {
        return globalThis[area].getItem(key) || undefined;
      } catch {
        return undefined;
      }
    },
    /** Says whether it was kept. */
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
