// What the palette offers.
import type { BodyDefinition, Fragment, Part, Shape, SoftDefinition, Vector } from "../../src/index.ts";
import type { Icon } from "../ui/icons.ts";

export interface Thing {
  label: string;
  icon: Icon;
  /** `name` is not yet in use, for things whose parts refer to each other. */
  make(place: Vector, color: string, name: string): Fragment;
}

/** About that of balsa, so that a cloth or a rope can bear what is dropped on it. */
const DENSITY = 150;

const spread = (size: number) => size * (2 * Math.random() - 1);
const offset = ([x, y, z]: Vector, dx: number, dy: number, dz: number): Vector => [x + dx, y + dy, z + dz];

export function tumbling(shape: Shape, position: Vector, color: string): BodyDefinition {
  const angular_velocity: Vector = [spread(2), spread(2), spread(2)];
  return { shape, position, color, angular_velocity, density: DENSITY, rolling_resistance: 0.03 };
}

function rigid(label: string, icon: Icon, shape: () => Shape, keys: Partial<BodyDefinition> = {}): Thing {
  return { label, icon, make: (place, color) => ({ bodies: [{ ...tumbling(shape(), place, color), ...keys }] }) };
}

function soft(label: string, icon: Icon, define: (place: Vector) => SoftDefinition): Thing {
  return { label, icon, make: (place, color) => ({ soft: [{ ...define(place), color }] }) };
}

function rock(): Shape {
  const points = Array.from({ length: 18 }, (): Vector => {
    const [x, y, z] = [spread(1), spread(1), spread(1)];
    const length = Math.hypot(x, y, z);
    return [(0.55 * x) / length, (0.4 * y) / length, (0.45 * z) / length];
  });
  return { type: "hull", points };
}

function jack(): Shape {
  const arm: Shape = { type: "capsule", radius: 0.11, length: 0.8 };
  const half = Math.SQRT1_2;
  const parts: Part[] = [
    { shape: arm },
    { shape: arm, rotation: [half, 0, 0, half] },
    { shape: arm, rotation: [0, 0, half, half] },
  ];
  return { type: "compound", parts };
}

const furry: Thing = {
  label: "Hair",
  icon: "hair",
  make: (place, color, name) => ({
    bodies: [{ ...tumbling({ type: "sphere", radius: 0.3 }, place, color), name }],
    soft: [{ type: "hair", body: name, strands: 150, length: 0.3, segments: 5, color }],
  }),
};

export const CATALOG: Thing[] = [
  rigid("Box", "box", () => ({ type: "box", size: [0.7, 0.7, 0.7] })),
  rigid("Ball", "ball", () => ({ type: "sphere", radius: 0.4 }), { restitution: 0.6 }),
  rigid("Capsule", "capsule", () => ({ type: "capsule", radius: 0.25, length: 0.7 })),
  rigid("Cylinder", "cylinder", () => ({ type: "cylinder", radius: 0.35, height: 0.7 })),
  rigid("Rock", "rock", rock),
  rigid("Jack", "jack", jack),
  rigid("Ring", "ring", () => ({ type: "implicit", field: { type: "torus", radius: 0.45, tube: 0.13 } })),
  rigid("Brittle", "brittle", () => ({ type: "box", size: [1, 0.5, 0.6] }), { break_impulse: 180 }),
  soft("Rope", "rope", (place) => ({
    type: "rope",
    from: offset(place, -1.5, 0, 0),
    to: offset(place, 1.5, 0.5, 0.3),
    segments: 30,
    mass: 2,
    radius: 0.04,
  })),
  soft("Cloth", "cloth", (place) => ({
    type: "cloth",
    origin: offset(place, -1, 0, -1),
    u: [2, 0, 0],
    v: [0, 0, 2],
    resolution: [20, 20],
    mass: 2,
    thickness: 0.02,
  })),
  soft("Jelly", "jelly", (position) => ({
    type: "solid",
    shape: { type: "box", size: [0.8, 0.8, 0.8] },
    position,
    rotation: [spread(0.3), 0, spread(0.3), 1],
    density: 300,
    young: 2e4,
  })),
  furry,
];
