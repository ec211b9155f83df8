// Builds elements. Strings become text nodes and never markup, so whatever users name things stays text.
import { createIcon, type Icon } from "./icons.ts";

export type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML">>;

/** A string in place of the properties gives the class names. */
export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: string | Properties<Tag>,
  ...children: Child[]
): Tags[Tag] {
  const made = Object.assign(
    document.createElement(tag),
    typeof properties === "string" ? { className: properties } : properties,
  );
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className: `text ${className}`, onclick }, label);
}

/**
 * `key` is the shortcut to mention. The button gives up the focus after a mouse click, so Space does not press it
 * again.
 */
export function iconButton(icon: Icon, label: string, action: () => void, key?: string): HTMLButtonElement {
  const title = key ? `${label} (${key})` : label;
  const made = element("button", { type: "button", className: "icon", title, ariaLabel: label }, createIcon(icon));
  made.onclick = (event) => {
    if (event.detail > 0) made.blur();
    action();
  };
  return made;
}

/** A modal dialog that leaves the page when it closes. */
export function showDialog(title: string, className: string, ...content: Child[]): HTMLDialogElement {
  const heading = element(
    "header",
    "",
    element("h2", "", title),
    iconButton("close", "Close", () => dialog.close()),
  );
  const dialog = element(
    "dialog",
    { className: `panel ${className}`, ariaLabel: title },
    element("div", "sheet", heading, ...content),
  );
  dialog.onclose = () => dialog.remove();
  dialog.onpointerdown = (event) => event.target === dialog && dialog.close();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Formats three significant digits, with an SI prefix: "1.25 kJ". */
export function quantity(value: number, unit: string): string {
  const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(value)) / 3), 0), 3);
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(Math.abs(scaled) < 10 ? 2 : Math.abs(scaled) < 100 ? 1 : 0)} ${["", "k", "M", "G"][power]}${unit}`;
}

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
