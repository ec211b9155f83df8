// The things in the palette.
import type { BodyDefinition, Fragment, Part, Shape, SoftDefinition, Vector } from "../../src/index.ts";
import type { Icon } from "../ui/icons.ts";

export interface Thing {
  label: string;
  icon: Icon;
  /** `name` is not yet in use, for things whose parts refer to each other. */
  make(place: Vector, color: string, name: string): Fragment;
}

/** In kg/m³. It is about that of balsa, so that a cloth or a rope can bear what is dropped on it. */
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

/** A rope that starts in curves, since a straight one lands like a stick. `from` and `to` give only its length. */
function snake(place: Vector): SoftDefinition {
  const [segments, bar] = [36, 0.1];
  const points = [offset(place, -1, 0, 0)];
  for (let index = 0; index < segments; index++) {
    const heading = 1.4 * Math.sin(index / 3);
    points.push(offset(points[index], 0.96 * bar * Math.cos(heading), 0.28 * bar, 0.96 * bar * Math.sin(heading)));
  }
  return {
    type: "rope",
    from: place,
    to: offset(place, segments * bar, 0, 0),
    points,
    segments,
    mass: 2,
    radius: 0.04,
  };
}

const furry: Thing = {
  label: "Hair",
  icon: "hair",
  make: (place, color, name) => ({
    bodies: [{ ...tumbling({ type: "sphere", radius: 0.3 }, place, color), name }],
    soft: [{ type: "hair", body: name, strands: 150, length: 0.3, segments: 5, bend: 2e-4, color }],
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
  soft("Rope", "rope", snake),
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
    density: DENSITY,
    young: 1.5e4,
  })),
  furry,
];
