// A body's properties, kept up to date, and changed by typing over them.
import type { Body, BodyState, World } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { PROPERTIES } from "./body-properties.ts";
import { element, quantity } from "./dom.ts";
import { attempt, ignore } from "./notices.ts";

const POLL_MS = 250;

function summarise(world: World, body: BodyState): string {
  const { shape, motion = "dynamic", velocity = [0], owner } = body;
  const speed = Math.hypot(...velocity);
  const facts = [
    `${motion} ${shape.type}`,
    `id ${body.id}`,
    body.sensor && "sensor",
    body.water && "water",
    body.vehicle && "vehicle",
    body.grounded && "grounded",
    owner && (owner === world.client ? "yours" : `of guest ${owner}`),
    motion !== "static" && (body.asleep ? "asleep" : `speed ${quantity(speed, "m/s")}`),
  ];
  return facts.filter(Boolean).join(" · ");
}

export function createBodyForm(viewer: Viewer, body: Body, signal: AbortSignal): HTMLElement {
  const { world } = viewer;
  const summary = element("p", "numeric");
  const ask = async () => ({ ...(await world.get({ body: body.id })).body, id: body.id });

  const rows = PROPERTIES.filter(({ hiddenFor }) => !hiddenFor?.includes(body.motion)).map((property) => {
    const { label, unit, advice = "", type, read, change } = property;
    const inputs = read(body).map((value, index, all) => {
      const ariaLabel = all.length > 1 ? `${label} ${"xyz"[index]}` : label;
      const input = element("input", { type, value, ariaLabel, step: "any", disabled: world.role === "view" });
      input.onchange = () => {
        const given = inputs.map((each) => each.value);
        // An emptied field means nothing yet, so its value comes back.
        if (type === "number" && given.includes("")) ignore(refresh(true));
        else attempt(ask().then((now) => viewer.edits.set({ body: body.id }, change(given, now))));
      };
      return input;
    });
    return {
      read,
      inputs,
      row: element(
        "div",
        { className: "property", title: advice },
        element("span", "", label),
        ...inputs,
        element("small", "", unit),
      ),
    };
  });

  async function refresh(evenInFocus = false): Promise<void> {
    const now = await ask();
    summary.textContent = summarise(world, now);
    for (const { read, inputs } of rows) {
      for (const [index, value] of read(now).entries())
        if (evenInFocus || inputs[index] !== document.activeElement) inputs[index].value = value;
    }
  }

  const timer = setInterval(() => ignore(refresh()), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  ignore(refresh());
  return element("div", "", summary, ...rows.map(({ row }) => row));
}
