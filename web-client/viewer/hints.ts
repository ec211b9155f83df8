// The hints that the viewer reads from the `data` of a world or body. Any client may have written it, so types are
// checked.
import type { Vector } from "../src/index.ts";

export interface WorldHints {
  title?: string;
  description?: string;
  camera?: Vector;
  target?: Vector;
  /** The tool to begin with. */
  tool?: string;
  /** Where walkers and cars appear. */
  start?: Vector;
  /** Which way they face there, in radians: 0 is along -z, and it turns left from there. */
  heading?: number;
  /** Where the palette drops things, while the camera looks at `target`. */
  drop?: Vector;
  /** The overlays to begin with. */
  show?: string[];
  /** The built-in demo that the world was made from. The gallery shows its thumbnail. */
  demo?: string;
}

export interface BodyHints {
  finish?: string;
  label?: string;
}

const fields = (data: unknown) => Object(data) as Record<string, unknown>;
const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const vector = (value: unknown) =>
  Array.isArray(value) && value.length === 3 && value.every(Number.isFinite) ? (value as Vector) : undefined;

export function worldHints(data: unknown): WorldHints {
  const { title, description, camera, target, tool, start, heading, drop, show, demo } = fields(data);
  return {
    title: text(title),
    description: text(description),
    camera: vector(camera),
    target: vector(target),
    tool: text(tool),
    start: vector(start),
    heading: Number.isFinite(heading) ? (heading as number) : undefined,
    drop: vector(drop),
    show: Array.isArray(show) ? show.filter(text) : undefined,
    demo: text(demo),
  };
}

export function bodyHints(data: unknown): BodyHints {
  const { finish, label } = fields(data);
  return { finish: text(finish), label: text(label) };
}
