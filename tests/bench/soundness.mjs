// Whether a run did the whole job: a fast wrong answer is no result.

const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const movers = (scene) => scene.bodies.filter(({ motion }) => motion !== "static");

function pyramidFault(scene, places) {
  return distance(places.at(-1), scene.bodies.at(-1).position) < 2 ? null : "falls";
}

/** No knot may be further from the top of its thread than the thread is long. */
function netFault(scene, places) {
  const taut = movers(scene).every(({ position: [x, , z] }, i) => distance(places[i], [x, 0, 0]) < 1.02 * z + 0.05);
  return taut ? null : "stretches";
}

function drapeFault(scene, _places, end) {
  const { resolution, u } = scene.soft[0];
  const [{ points }] = end.soft;
  const longest = (1.02 * Math.hypot(...u)) / (resolution[0] - 1);
  const holds = (i, j) => j >= points.length || distance(points[i], points[j]) < longest;
  const taut = points.every(
    (_, i) => holds(i, i + resolution[0]) && ((i + 1) % resolution[0] === 0 || holds(i, i + 1)),
  );
  return taut ? null : "stretches";
}

const above = (height) => (_scene, places) => (places.every(([, y]) => y > height) ? null : "leaks");
const faults = { pyramid: pyramidFault, net: netFault, drape: drapeFault, hills: above(-1.5) };

/** A word for what went wrong in the last line of a run, or null. */
export function faultOf(name, scene, end) {
  const places = end.bodies.map(({ position }) => position);
  if (places.length !== movers(scene).length) return "leaks";
  return (faults[name] ?? above(0))(scene, places, end);
}
