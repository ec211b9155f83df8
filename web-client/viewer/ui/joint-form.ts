// The joints on a body: their numbers, changed by typing over them, and their readings.
import type { Joint } from "../../src/index.ts";
import type { Viewer } from "../viewer.ts";
import { element, fill, iconButton } from "./dom.ts";
import { attempt } from "./notices.ts";
import { createReadings } from "./readings.ts";

/** More than these would bury the body's own properties. */
const MAX_JOINTS = 8;

interface Field {
  label: string;
  unit: string;
  read(joint: Joint): number | undefined;
  change(value: number): object;
}

const plain = (
  label: string,
  unit: string,
  key: "stiffness" | "damping" | "length" | "friction" | "break_force",
): Field => ({
  label,
  unit,
  read: (joint) => joint[key],
  change: (value) => ({ [key]: value || null }),
});

const ofMotor = (label: string, unit: string, key: "speed" | "max_force"): Field => ({
  label,
  unit,
  read: (joint) => joint.motor?.[key],
  change: (value) => ({ motor: { [key]: value } }),
});

const BREAKING = plain("Breaks at", "N", "break_force");

const driven = (speed: string, force: string) => [
  ofMotor("Motor speed", speed, "speed"),
  ofMotor("Motor strength", force, "max_force"),
  plain("Friction", force, "friction"),
];

const FIELDS: Partial<Record<Joint["type"], Field[]>> = {
  hinge: driven("rad/s", "N·m"),
  slider: driven("m/s", "N"),
  distance: [
    plain("Length", "m", "length"),
    plain("Stiffness", "N/m", "stiffness"),
    plain("Damping", "N·s/m", "damping"),
  ],
};

function createJointForm({ world, edits }: Viewer, joint: Joint, signal: AbortSignal): HTMLElement {
  const title = joint.name ?? `${joint.type} ${joint.id}`;
  const mayEdit = world.role !== "view";
  const rows = [...(FIELDS[joint.type] ?? []), BREAKING].map(({ label, unit, read, change }) => {
    const input = element("input", {
      type: "number",
      step: "any",
      ariaLabel: `${label} of ${title}`,
      disabled: !mayEdit,
    });
    const show = () => {
      input.value = String(Number(read(joint)?.toPrecision(4) ?? 0));
    };
    input.onchange = () => {
      if (input.value === "") show();
      else attempt(edits.set({ joint: joint.id }, change(input.valueAsNumber)).finally(show));
    };
    signal.addEventListener(
      "abort",
      world.on("changed", (item) => item === joint && input !== document.activeElement && show()),
    );
    show();
    return element("div", "property", element("span", "", label), input, element("small", "", unit));
  });
  const remove = mayEdit && iconButton("remove", `Remove ${title}`, () => attempt(edits.remove({ joint: joint.id })));
  return element(
    "section",
    "joint",
    element("header", "", element("h3", "", title), remove),
    ...rows,
    createReadings(world, { joint: joint.id }, title, signal),
  );
}

export function createJointForms(viewer: Viewer, body: number, signal: AbortSignal): HTMLElement {
  const { world } = viewer;
  const list = element("div", "");
  const forms = new Map<Joint, { form: HTMLElement; lifetime: AbortController }>();

  function follow(): void {
    const joints = [...world.joints.values()].filter(({ a, b }) => a === body || b === body).slice(0, MAX_JOINTS);
    const shown = signal.aborted ? [] : joints;
    if (shown.length === forms.size && shown.every((joint) => forms.has(joint))) return;
    for (const [joint, { lifetime }] of forms) if (!shown.includes(joint) && forms.delete(joint)) lifetime.abort();
    for (const joint of shown.filter((each) => !forms.has(each))) {
      const lifetime = new AbortController();
      forms.set(joint, { lifetime, form: createJointForm(viewer, joint, lifetime.signal) });
    }
    fill(list, ...[...forms.values()].map(({ form }) => form));
  }

  for (const type of ["added", "removed"] as const) signal.addEventListener("abort", world.on(type, follow));
  signal.addEventListener("abort", follow);
  follow();
  return list;
}
