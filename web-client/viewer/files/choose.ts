// The browser's own dialogs for opening and saving.
import { element } from "../ui/dom.ts";

/** Resolves to no files if the user cancels. */
export function chooseFiles(accept: string): Promise<File[]> {
  const input = element("input", { type: "file", accept, multiple: true });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
