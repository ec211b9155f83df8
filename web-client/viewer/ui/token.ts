// The form in which the user enters a token.
import { reloadWithToken } from "../address.ts";
import { element, showDialog } from "./dom.ts";

export function createTokenForm(): HTMLFormElement {
  const input = element("input", {
    type: "password",
    ariaLabel: "Token",
    placeholder: "Token",
    autocomplete: "off",
    autofocus: true,
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    reloadWithToken(input.value.trim());
  };
  return element("form", { className: "row", onsubmit }, input, element("button", "text primary", "Use token"));
}

export function askForToken(): void {
  const advice =
    "Whoever runs this server has its tokens. This tab keeps yours until it is closed; an empty one signs out.";
  showDialog("Enter a token", "narrow", element("p", "", advice), createTokenForm());
}
