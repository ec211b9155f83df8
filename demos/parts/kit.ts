// Short ways to write what most demos have.
import type { BodyDefinition, Quaternion, Scene, Shape, Vector } from "../../web-client/src/index.ts";
import { COLORS, SLATE } from "../../web-client/viewer/colors.ts";
import type { WorldHints } from "../../web-client/viewer/hints.ts";

export type {
  BodyDefinition,
  JointDefinition,
  Mesh,
  Part,
  SoftDefinition,
  Vector,
} from "../../web-client/src/index.ts";
export { SLATE };

export const [CORAL, AMBER, TEAL, BLUE, VIOLET, PINK, GREEN] = COLORS;
export const WOOD = "#d9a566";
export const STEEL = { color: "#c9d1dc", data: { finish: "metal" } };
export const GLASS = { color: "#7fa9e0", data: { finish: "glass" } };

export const X: Vector = [1, 0, 0];
export const Y: Vector = [0, 1, 0];
export const Z: Vector = [0, 0, 1];

export const FLOOR: BodyDefinition = { name: "floor", motion: "static", shape: { type: "plane" } };

/** For a demo that gets used up, so that on a public server it is whole again for the next visitor. */
export const REBUILD = { time: 300, op: "reset" };

/** What visitors spawn is capped, and what they throw away is removed, so that a demo can run for ever. */
export function demo(hints: WorldHints, scene: Scene): Scene {
  const bounds: Scene["bounds"] = [
    [-200, -50, -200],
    [200, 300, 200],
  ];
  return { data: hints, max_spawned: 200, bounds, ...scene };
}

export const box = (x: number, y = x, z = x): Shape => ({ type: "box", size: [x, y, z] });
export const sphere = (radius: number): Shape => ({ type: "sphere", radius });
export const capsule = (radius: number, length: number): Shape => ({ type: "capsule", radius, length });
export const cylinder = (radius: number, height: number): Shape => ({ type: "cylinder", radius, height });

export function body(shape: Shape, position: Vector, keys: Partial<BodyDefinition> = {}): BodyDefinition {
  return { shape, position, ...keys };
}

export function fixed(shape: Shape, position: Vector, keys: Partial<BodyDefinition> = {}): BodyDefinition {
  return { motion: "static", shape, position, ...keys };
}

/** About an axis of unit length. */
export function turn([x, y, z]: Vector, angle: number): Quaternion {
  const sine = Math.sin(angle / 2);
  return [x * sine, y * sine, z * sine, Math.cos(angle / 2)];
}

/** A static round bar between two points. */
export function bar(from: Vector, to: Vector, radius: number, keys: Partial<BodyDefinition> = {}): BodyDefinition {
  const [x, y, z] = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
  const length = Math.hypot(x, y, z);
  const middle: Vector = [from[0] + x / 2, from[1] + y / 2, from[2] + z / 2];
  // Half way between no turn and twice the turn from y to the bar. Scenes normalise their rotations.
  return fixed(capsule(radius, length), middle, { rotation: [z, 0, -x, length + y], color: SLATE, ...keys });
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** The palette's colours in the order of the rainbow, over and over. */
export const rainbow = (index: number): string => [CORAL, AMBER, GREEN, TEAL, BLUE, VIOLET, PINK][index % 7];

/** Numbers from 0 to 1 that are the same in every build: a Lehmer generator with Park and Miller's constants. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

/** A wall of bricks in running bond, along x, whose foot is centred on `[x, y, z]`. */
export function brickWall(
  [x, y, z]: Vector,
  [width, height, depth]: Vector,
  columns: number,
  rows: number,
  keys: (row: number, column: number) => Partial<BodyDefinition>,
): BodyDefinition[] {
  return times(rows, (row) => {
    const joints =
      row % 2 ? [0, ...times(columns, (column) => column + 0.5), columns] : times(columns + 1, (column) => column);
    return times(joints.length - 1, (column) => {
      const [left, right] = [joints[column], joints[column + 1]];
      const position: Vector = [x + ((left + right - columns) / 2) * width, y + (row + 0.5) * height, z];
      return body(box((right - left) * width - 0.01, height, depth), position, keys(row, column));
    });
  }).flat();
}
