// Short messages that come and go, above all for refusals.
import { CaromError } from "../../src/index.ts";
import { button, type Child, element } from "./dom.ts";
import { askForToken } from "./token.ts";

const SHOWN_MS = 6000;
const MOST_SHOWN = 3;

const tray = element("div", { className: "notices", role: "status" });
document.body.append(tray);

/** Shows a message until the returned function is called. */
export function announce(message: string, className = "", action?: Child): () => void {
  const notice = element("div", `notice panel ${className}`, element("span", "", message), action);
  for (const old of [...tray.children]) if (old.firstChild?.textContent === message) old.remove();
  if (tray.children.length >= MOST_SHOWN) tray.firstChild?.remove();
  tray.append(notice);
  return () => notice.remove();
}

export function notify(message: string, className = "", action?: Child): void {
  setTimeout(announce(message, className, action), SHOWN_MS);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const needsToken = (error: unknown): boolean =>
  error instanceof CaromError && ["unauthorized", "forbidden"].includes(error.code);

/** Shows an error, and says whether it did: a lost connection is on show already. */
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

/** For operations that stream, where the next one makes up for a lost one. */
export function ignore(work: Promise<unknown>): void {
  work.catch(() => {});
}
