// Generated meshes for the benchmarks' scenes.

export const range = (count) => Array.from({ length: count }, (_, index) => index);
const round = (value) => Number(value.toFixed(6));

/** The two triangles of each cell in a square grid of points, numbered row by row. */
function gridTriangles(cells) {
  return range(cells * cells).flatMap((cell) => {
    const corner = cell + Math.floor(cell / cells);
    return [
      [corner, corner + cells + 1, corner + 1],
      [corner + 1, corner + cells + 1, corner + cells + 2],
    ];
  });
}

/** An open mesh: a square that faces up. */
export function sheet(size, cells, height) {
  const line = range(cells + 1).map((index) => size * (index / cells - 0.5));
  return {
    vertices: line.flatMap((z) => line.map((x) => [x, round(height(x, z)), z])),
    triangles: gridTriangles(cells),
  };
}

/** A closed mesh of 12 × cells² triangles: a cube's faces, with each point sent along its direction by `place`. */
function inflatedCube(cells, place) {
  const numbers = new Map();
  const vertices = [];
  const numberOf = (lattice) => {
    if (!numbers.has(lattice.join())) {
      numbers.set(lattice.join(), vertices.length);
      const point = lattice.map((step) => Math.tan((step / cells - 0.5) * (Math.PI / 2)));
      vertices.push(place(point.map((value) => value / Math.hypot(...point))).map(round));
    }
    return numbers.get(lattice.join());
  };
  const triangles = range(6).flatMap((face) => {
    const top = face < 3;
    const points = range(cells + 1).flatMap((row) =>
      range(cells + 1).map((column) => {
        const lattice = top ? [column, cells, row] : [row, 0, column];
        return numberOf(range(3).map((axis) => lattice[(axis + face) % 3]));
      }),
    );
    return gridTriangles(cells).map((corners) => corners.map((corner) => points[corner]));
  });
  return { vertices, triangles };
}

/** A concave toy animal about 1.7 m long: a barrel with four legs, a head and two horns. */
export function animal(cells = 22) {
  const limbs = [-1, 1].flatMap((side) => [
    { toward: [0.45 * side, -1, 0.5], reach: 0.9, width: 0.3 },
    { toward: [0.45 * side, -1, -0.5], reach: 0.9, width: 0.3 },
    { toward: [0.3 * side, 1, -0.7], reach: 0.5, width: 0.15 },
    { toward: [0.1 * side, 0.8, -1], reach: 0.45, width: 0.45 },
  ]);
  return inflatedCube(cells, (direction) => {
    let radius = 1;
    for (const { toward, reach, width } of limbs) {
      const apart = Math.hypot(...toward.map((value, axis) => value / Math.hypot(...toward) - direction[axis]));
      radius += reach * Math.exp(-((apart / width) ** 2));
    }
    return [0.42, 0.42, 0.65].map((half, axis) => half * radius * direction[axis]);
  });
}

export function toObj({ vertices, triangles }) {
  const faces = triangles.map((corners) => `f ${corners.map((corner) => corner + 1).join(" ")}\n`);
  return vertices.map((point) => `v ${point.join(" ")}\n`).join("") + faces.join("");
}
