import { body, box, demo, FLOOR, REBUILD, rainbow, times } from "./parts/kit.ts";

const LAYERS = 12;
const EDGE = 0.6;
const PITCH = 0.63;

const layers = times(LAYERS, (layer) => {
  const side = LAYERS - layer;
  const corner = (-(side - 1) * PITCH) / 2;
  return body(box(EDGE), [corner, (layer + 0.5) * EDGE, corner], {
    color: rainbow(layer),
    density: 60,
    repeat: { count: [side, 1, side], step: [PITCH, 0, PITCH] },
  });
});

export default demo(
  {
    title: "Pyramid",
    description:
      "650 blocks that cost nothing while they sleep. Pull one out, or press F and shoot. It is rebuilt every five minutes.",
    camera: [10, 7, 15],
    target: [0, 2.4, 0],
  },
  { bodies: [FLOOR, ...layers], script: [REBUILD] },
);
