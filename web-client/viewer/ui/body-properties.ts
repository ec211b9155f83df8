// The properties of a body that the inspector shows: how each is read, and how it is changed.
import { Euler, MathUtils, Quaternion } from "three";
import type { Body, BodyDefinition, BodyState, Vector } from "../../src/index.ts";
import { bodyColor } from "../draw/body-renderable.ts";

interface Property {
  label: string;
  unit: string;
  advice?: string;
  /** The texts of its fields. */
  read(body: BodyState): string[];
  /** The keys to set. */
  change(texts: string[], body: BodyState): Partial<BodyDefinition>;
  type: "number" | "color" | "text";
  /** The kinds of motion to which the property does not apply. */
  hiddenFor?: Body["motion"][];
}

const ZERO: Vector = [0, 0, 0];

const texts = (numbers: number[]) => numbers.map((number) => String(Number(number.toFixed(3))));

function vector(label: string, unit: string, key: "position" | "velocity" | "angular_velocity"): Property {
  return {
    label,
    unit,
    change: (given) => ({ [key]: given.map(Number) }),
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
    change: ([given]) => ({ [key]: Number(given) }),
  };
}

const ROTATION: Property = {
  label: "Rotation",
  unit: "°",
  advice: "About x, y and z",
  type: "number",
  read({ rotation = [0, 0, 0, 1] }) {
    const { x, y, z } = new Euler().setFromQuaternion(new Quaternion(...rotation));
    return texts([x, y, z].map((angle) => Math.round(MathUtils.radToDeg(angle) * 10) / 10));
  },
  change(given) {
    const [x, y, z] = given.map((degrees) => MathUtils.degToRad(Number(degrees)));
    return { rotation: new Quaternion().setFromEuler(new Euler(x, y, z)).toArray() };
  },
};

const MOMENTUM: Property = {
  label: "Momentum",
  unit: "N·s",
  type: "number",
  hiddenFor: ["static", "kinematic"],
  read: ({ mass = 0, velocity = ZERO }) => texts(velocity.map((part) => mass * part)),
  change: (given, { mass = 1 }) => ({ velocity: given.map((part) => Number(part) / mass) as Vector }),
};

export const PROPERTIES: Property[] = [
  vector("Position", "m", "position"),
  vector("Velocity", "m/s", "velocity"),
  MOMENTUM,
  material("Mass", "kg", "mass", 0),
  { ...material("Bounce", "", "restitution", 0), advice: "Restitution, from 0 to 1. A pair uses the larger." },
  { ...material("Friction", "", "friction", 0.5), advice: "A pair uses the geometric mean." },
  ROTATION,
  vector("Spin", "rad/s", "angular_velocity"),
  {
    label: "Colour",
    unit: "",
    type: "color",
    read: (body) => [bodyColor(body as Body)],
    change: ([color]) => ({ color }),
  },
  {
    label: "Data",
    unit: "JSON",
    type: "text",
    read: ({ data }) => [JSON.stringify(data) ?? ""],
    change: ([json]) => ({ data: JSON.parse(json || "null") }),
  },
];
