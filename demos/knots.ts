import { body, demo, FLOOR, fixed, rainbow, seeded, times } from "./parts/kit.ts";
import { dish, knot } from "./parts/meshes.ts";

const random = seeded(7919);
const spread = () => 2 * random() - 1;

const heap = times(14, (index) => {
  const angle = (index * Math.PI) / 2 + Math.floor(index / 4) * 0.7;
  return body(
    { type: "mesh", mesh: index % 3 ? "trefoil" : "cinquefoil" },
    [1.25 * Math.cos(angle), 1.2 + 1.6 * Math.floor(index / 4), 1.25 * Math.sin(angle)],
    {
      rotation: [spread(), spread(), spread(), spread()],
      color: rainbow(index),
      density: 300,
    },
  );
});

export default demo(
  {
    title: "Heap of knots",
    description: "Concave meshes in a concave dish. Click a knot to see the levels of its trees.",
    camera: [3.4, 5.2, 7.2],
    target: [0, 0.9, 0],
  },
  {
    budget: 30_000,
    meshes: { trefoil: knot(2, 3, 0.48, 0.13), cinquefoil: knot(2, 5, 0.5, 0.1), dish: dish(2.7, 1.3, 0.15) },
    bodies: [FLOOR, fixed({ type: "mesh", mesh: "dish" }, [0, 0, 0], { name: "dish", color: "#f2f5fa" }), ...heap],
  },
);
