// Toast messages, mostly for errors.
import { CaromError } from "../../src/index.ts";
import { button, type Child, element } from "./dom.ts";
import { askForToken } from "./token.ts";

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;

const tray = element("div", { className: "notices", role: "status" });
document.body.append(tray);

/** Shows a message until the returned function is called. */
export function announce(message: string, className = "", action?: Child): () => void {
  const notice = element("div", `notice panel ${className}`, element("span", "", message), action);
  for (const old of [...tray.children]) if (old.firstChild?.textContent === message) old.remove();
  if (tray.children.length >= MAX_SHOWN) tray.firstChild?.remove();
  tray.append(notice);
  return () => notice.remove();
}

export function notify(message: string, className = "", action?: Child): void {
  setTimeout(announce(message, className, action), SHOWN_MS);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const needsToken = (error: unknown): boolean =>
  error instanceof CaromError && ["unauthorized", "forbidden"].includes(error.code);

/** Shows an error, and returns whether it did. It skips a lost connection, which the status line shows. */
export function report(error: unknown, subject?: string): boolean {
  if (error instanceof CaromError && error.code === "disconnected") return false;
  notify(
    [subject, messageOf(error)].filter(Boolean).join(": "),
    "error",
    needsToken(error) && button("Enter a token", askForToken),
  );
  return true;
}

export function attempt(work: Promise<unknown>): void {
  work.catch(report);
}

/** Ignores a failure. This suits operations that are sent continuously, where the next replaces a lost one. */
export function ignore(work: Promise<unknown>): void {
  work.catch(() => {});
}
