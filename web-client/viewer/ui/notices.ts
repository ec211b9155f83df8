// Toast messages, mostly for errors.
import { CaromError } from "../../src/index.ts";
import { button, type Child, element } from "./dom.ts";
import { askForToken } from "./token.ts";

const SHOWN_MS = 6000;
const ERROR_SHOWN_MS = 12_000;

/** As a popover it can be put over a dialog. */
const tray = element("div", { className: "notices", role: "status", popover: "manual" });
document.body.append(tray);

/** Shows a message until the returned function is called. Advice gives way to newer advice, and an error to nothing. */
export function announce(message: string, className = "", action?: Child): () => void {
  const notice = element("div", `notice panel ${className}`, element("span", "", message), action);
  for (const old of [...tray.children]) {
    if (old.firstChild?.textContent === message || (className === "advice" && old.matches(".advice"))) old.remove();
  }
  tray.append(notice);
  tray.togglePopover(false);
  tray.togglePopover(true);
  return () => notice.remove();
}

export function notify(message: string, className = "advice", action?: Child): void {
  setTimeout(announce(message, className, action), className === "error" ? ERROR_SHOWN_MS : SHOWN_MS);
}

/** What happened, and what to do. */
export function messageOf(error: unknown): string {
  if (error instanceof RangeError || error instanceof TypeError || error instanceof ReferenceError) {
    console.error(error);
    return "This page met something that it cannot show. Reload it; the browser's console has the details.";
  }
  if (!(error instanceof CaromError)) return error instanceof Error ? error.message : String(error);
  const role = /needs the role (\w+)/.exec(error.message)?.[1];
  if (role) return `Only ${role === "admin" ? "an admin" : "a player"} can do that. Enter the ${role} token to go on.`;
  if (error.code === "disconnected") return "The page is not connected to the world. Try again once it is.";
  return error.message;
}

export const needsToken = (error: unknown): boolean =>
  error instanceof CaromError && ["unauthorized", "forbidden"].includes(error.code);

/** Shows an error, and returns whether it did. With no subject it skips a lost connection, which the status line shows. */
export function report(error: unknown, subject?: string): boolean {
  if (!subject && error instanceof CaromError && error.code === "disconnected") return false;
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
