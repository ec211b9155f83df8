import { AMBER, cylinder, demo, FLOOR, fixed, REBUILD, SLATE, STEEL, TEAL, turn, X } from "./parts/kit.ts";
import { knot } from "./parts/meshes.ts";

export default demo(
  {
    title: "Cloth over a knot",
    description:
      "It passes through neither the knot nor itself, however you pull. It is laid out again every five minutes.",
    camera: [3.2, 3.6, 6.5],
    target: [0, 1.4, 0],
  },
  {
    substeps: 2, // Each point looks for the knot in every substep, which is most of the cost.
    meshes: { trefoil: knot(2, 3, 0.8, 0.2) },
    bodies: [
      FLOOR,
      fixed(cylinder(0.9, 0.3), [0, 0.15, 0], { color: SLATE }),
      fixed({ type: "mesh", mesh: "trefoil" }, [0, 1.4, 0], {
        name: "knot",
        rotation: turn(X, 1.1),
        friction: 0.9,
        ...STEEL,
        color: AMBER,
      }),
    ],
    soft: [
      {
        type: "cloth",
        name: "cloth",
        origin: [-1.4, 3.3, -1.7],
        u: [2.8, 0, 0],
        v: [0, 0, 2.5],
        resolution: [30, 27],
        mass: 1.5,
        friction: 0.9,
        thickness: 0.02,
        color: TEAL,
      },
    ],
    script: [REBUILD],
  },
);
