// Whether a run did the whole job: a fast wrong answer is no result.
import { add, rotate, scaled } from "./parts.mjs";

const MAX_JOINT_GAP = 0.01; // m
const LOWEST_TERRAIN = -1.5; // m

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

/** Whether the two ends of a ball or hinge have come apart in a state. */
function hasOpenJoint(scene, state) {
  const byName = (bodies) => bodies.map((body) => [body.name, { rotation: [0, 0, 0, 1], ...body }]);
  const start = new Map(byName(scene.bodies));
  const now = new Map([...start, ...byName(state.bodies)]);
  const carried = (name, point) => {
    if (name === undefined) return point;
    const [from, to] = [start.get(name), now.get(name)];
    const back = [...scaled(from.rotation.slice(0, 3), -1), from.rotation[3]];
    return add(to.position, rotate(to.rotation, rotate(back, add(point, scaled(from.position, -1)))));
  };
  return scene.joints.some(
    ({ a, b, anchor = start.get(a).position }) => distance(carried(a, anchor), carried(b, anchor)) > MAX_JOINT_GAP,
  );
}

function rigidFault(scene, places, _end, states) {
  if (places.some(([, y]) => y < (scene.meshes?.ground ? LOWEST_TERRAIN : 0))) return "leaks";
  return scene.joints && states.some((state) => hasOpenJoint(scene, state)) ? "opens" : null;
}

const faults = { pyramid: pyramidFault, net: netFault, drape: drapeFault };

/** A word for what went wrong in the states that a run printed, or null. */
export function faultOf(name, scene, states) {
  const end = states.at(-1);
  const places = end.bodies.map(({ position }) => position);
  if (places.length < movers(scene).length) return "leaks";
  return (faults[name] ?? rigidFault)(scene, places, end, states);
}
