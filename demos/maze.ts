import {
  AMBER,
  type BodyDefinition,
  body,
  box,
  CORAL,
  demo,
  FLOOR,
  fixed,
  rainbow,
  seeded,
  sphere,
  times,
} from "./parts/kit.ts";

const SIDE = 7;
const CELL = 3;
const HEIGHT = 2.6;

const random = seeded(20261);
const key = (x: number, z: number) => `${x},${z}`;
const place = (cell: number) => (cell - (SIDE - 1) / 2) * CELL;

/** A depth-first walk over the cells. A door is known by the place half way between its two cells. */
const doors = new Set([key(3, SIDE - 0.5), key(3, -0.5)]);
const visited = new Set<string>();
function carve(x: number, z: number): void {
  visited.add(key(x, z));
  const ways = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ].map(([dx, dz]) => ({ dx, dz, order: random() }));
  for (const { dx, dz } of ways.sort((a, b) => a.order - b.order)) {
    const inside = Math.min(x + dx, z + dz) >= 0 && Math.max(x + dx, z + dz) < SIDE;
    if (!inside || visited.has(key(x + dx, z + dz))) continue;
    doors.add(key(x + dx / 2, z + dz / 2));
    carve(x + dx, z + dz);
  }
}
carve(3, SIDE - 1);

/** Walls take their colour from their row, which gives a walker some sense of progress. */
function wall(x: number, z: number, shape: BodyDefinition["shape"]): BodyDefinition[] {
  const color = rainbow(SIDE - 1 - Math.max(Math.floor(z), 0));
  return doors.has(key(x, z)) ? [] : [fixed(shape, [place(x), HEIGHT / 2, place(z)], { color })];
}

const walls = times(SIDE + 1, (line) =>
  times(SIDE, (cell) => [
    ...wall(line - 0.5, cell, box(0.3, HEIGHT, CELL - 0.5)),
    ...wall(cell, line - 0.5, box(CELL - 0.5, HEIGHT, 0.3)),
  ]),
).flat(2);

const posts = fixed(box(0.5, HEIGHT + 0.2, 0.5), [place(-0.5), HEIGHT / 2 + 0.1, place(-0.5)], {
  color: "#f2f5fa",
  repeat: { count: [SIDE + 1, 1, SIDE + 1], step: [CELL, 0, CELL] },
});

const podium = [
  ...times(4, (step) => fixed(box(5 - step, 0.2, 5 - step), [0, 0.1 + 0.2 * step, place(-2)], { color: AMBER })),
  fixed(box(1.6, 9, 1.6), [0, 5.3, place(-2)], { name: "goal", sensor: true, data: { label: "Goal" } }),
];

const ball = body(sphere(0.45), [0.7, 0.45, place(SIDE) + 0.5], {
  mass: 3,
  restitution: 0.5,
  rolling_resistance: 0.05,
  color: CORAL,
});

export default demo(
  {
    title: "Maze",
    description: "Find the way to the green column. Others who walk here can be seen, and bumped into.",
    camera: [10, 27, 26],
    target: [0, 0, 0],
    tool: "walk",
    start: [0, 0, place(SIDE + 1.6)],
  },
  { bodies: [FLOOR, ...walls, posts, ...podium, ball] },
);
