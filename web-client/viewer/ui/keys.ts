// Keyboard shortcuts.

/** Whether a key belongs to a field, a dialog or the browser rather than to the scene. */
export function isTyping(event: KeyboardEvent): boolean {
  const within = (selector: string) => event.target instanceof Element && event.target.closest(selector) !== null;
  const presses = event.key === " " && within("button, [type=checkbox]");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return modified || presses || within("input:not([type=range], [type=checkbox]), textarea, select, dialog, .property");
}

/** `keys` are in lower case. */
export function onKey(keys: string[], action: () => void, signal?: AbortSignal): void {
  const listener = (event: KeyboardEvent) => {
    if (!keys.includes(event.key.toLowerCase()) || isTyping(event)) return;
    if (event.key !== "Escape") event.preventDefault();
    action();
  };
  addEventListener("keydown", listener, { signal });
}

/** In a field, the browser's own undo is left alone. */
export function onUndoKey(action: () => void): void {
  addEventListener("keydown", (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
    if (!isUndo || (event.target instanceof Element && event.target.closest("input, textarea, dialog"))) return;
    event.preventDefault();
    action();
  });
}
