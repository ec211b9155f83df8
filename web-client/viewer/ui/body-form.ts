// A body's properties, kept up to date, and changed by typing over them.
import { Euler, MathUtils, Quaternion } from "three";
import type { Body, BodyChange, BodyState, Vector, World } from "../../src/index.ts";
import { bodyColor } from "../draw/body-figure.ts";
import { rebuildBody } from "../things/rebuild.ts";
import type { Viewer } from "../viewer.ts";
import { element, quantity } from "./dom.ts";
import { attempt, ignore } from "./notices.ts";

interface Property {
  label: string;
  unit: string;
  /** The texts of its fields. */
  read(body: BodyState): string[];
  write(viewer: Viewer, body: BodyState & { id: number }, texts: string[]): Promise<unknown>;
  type: "number" | "color" | "text";
  /** The kinds of motion for which it means nothing. */
  hiddenFor?: Body["motion"][];
}

const POLL_MS = 250;
const ZERO: Vector = [0, 0, 0];

const texts = (numbers: number[]) => numbers.map((number) => String(Number(number.toFixed(3))));
const set =
  (change: (texts: string[]) => BodyChange): Property["write"] =>
  async ({ world }, { id }, given) =>
    world.set({ body: id, ...change(given) });

function vector(label: string, unit: string, key: "position" | "velocity" | "angular_velocity"): Property {
  const write = set((given) => ({ [key]: given.map(Number) }));
  return {
    label,
    unit,
    write,
    type: "number",
    hiddenFor: key === "position" ? [] : ["static"],
    read: (body) => texts(body[key] ?? ZERO),
  };
}

function material(label: string, unit: string, key: "mass" | "friction" | "restitution", fallback: number): Property {
  return {
    label,
    unit,
    type: "number",
    hiddenFor: key === "mass" ? ["static", "kinematic"] : [],
    read: (body) => [String(Number((body[key] ?? fallback).toPrecision(4)))],
    write: async ({ world, selected }, body, [given]) => {
      selected.value = await rebuildBody(world, body, { [key]: Number(given) });
    },
  };
}

const ROTATION: Property = {
  label: "Rotation",
  unit: "degrees about x, y and z",
  type: "number",
  read({ rotation = [0, 0, 0, 1] }) {
    const { x, y, z } = new Euler().setFromQuaternion(new Quaternion(...rotation));
    return texts([x, y, z].map((angle) => Math.round(MathUtils.radToDeg(angle) * 10) / 10));
  },
  write: set((given) => {
    const [x, y, z] = given.map((degrees) => MathUtils.degToRad(Number(degrees)));
    return { rotation: new Quaternion().setFromEuler(new Euler(x, y, z)).toArray() };
  }),
};

const PROPERTIES: Property[] = [
  vector("Position", "m", "position"),
  ROTATION,
  vector("Velocity", "m/s", "velocity"),
  vector("Spin", "rad/s", "angular_velocity"),
  material("Mass", "kg", "mass", 0),
  material("Friction", "coefficient", "friction", 0.5),
  material("Bounce", "restitution, from 0 to 1", "restitution", 0),
  {
    label: "Colour",
    unit: "",
    type: "color",
    read: (body) => [bodyColor(body as Body)],
    write: set(([color]) => ({ color })),
  },
  {
    label: "Data",
    unit: "JSON",
    type: "text",
    read: ({ data }) => [JSON.stringify(data) ?? ""],
    write: set(([json]) => ({ data: JSON.parse(json || "null") })),
  },
];

function summarise(world: World, body: BodyState): string {
  const { shape, motion = "dynamic", mass = 0, velocity = ZERO, owner } = body;
  const speed = Math.hypot(...velocity);
  const facts = [
    `${motion} ${shape.type}`,
    `id ${body.id}`,
    body.sensor && "sensor",
    body.grounded && "grounded",
    owner && (owner === world.client ? "yours" : `of guest ${owner}`),
    motion !== "static" && (body.asleep ? "asleep" : `speed ${quantity(speed, "m/s")}`),
    !body.asleep && mass > 0 && `momentum ${quantity(mass * speed, "N·s")}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

export function createBodyForm(viewer: Viewer, body: Body, signal: AbortSignal): HTMLElement {
  const { world } = viewer;
  const summary = element("p", "figures");
  const ask = async () => ({ shape: body.shape, ...(await world.get({ body: body.id })).body, id: body.id });

  const rows = PROPERTIES.filter(({ hiddenFor }) => !hiddenFor?.includes(body.motion)).map((property) => {
    const { label, unit, type, read, write } = property;
    const inputs = read(body).map((value, index, all) => {
      const ariaLabel = all.length > 1 ? `${label} ${"xyz"[index]}` : label;
      const input = element("input", { type, value, ariaLabel, step: "any", disabled: world.role === "view" });
      input.onchange = () => {
        const given = inputs.map((each) => each.value);
        attempt(ask().then((now) => write(viewer, now, given)));
      };
      return input;
    });
    return {
      read,
      inputs,
      row: element("div", { className: "property", title: unit }, element("span", "", label), ...inputs),
    };
  });

  async function refresh(): Promise<void> {
    const now = await ask();
    summary.textContent = summarise(world, now);
    for (const { read, inputs } of rows) {
      for (const [index, value] of read(now).entries())
        if (inputs[index] !== document.activeElement) inputs[index].value = value;
    }
  }

  const timer = setInterval(() => ignore(refresh()), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  ignore(refresh());
  return element("div", "", summary, ...rows.map(({ row }) => row));
}
