// The join tool: click a point of one body and then of another, and choose what ties them.
import { Vector3 } from "three";
import type { JointDefinition, Vector } from "../../src/index.ts";
import type { Hit } from "../draw/world-renderer.ts";
import { button, element, showDialog } from "../ui/dom.ts";
import { attempt, notify } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { onGesture } from "./gestures.ts";

interface Ends {
  from: Vector;
  to: Vector;
  /** The world's axis that points most nearly at the camera. */
  facing: Vector;
  /** Of the first body, in kg. */
  mass: number;
}

/** A new spring swings at this many radians a second, and a new motor turns at this many. */
const SPRING_FREQUENCY = 6;
const MOTOR_SPEED = 2;
/** A new motor's torque for each kg, in N·m: enough to lift the body at some metres. */
const MOTOR_STRENGTH = 50;

const span = ({ from, to }: Ends) => new Vector3(...to).sub(new Vector3(...from));
const between = ({ from, to }: Ends) => ({ type: "distance", anchor: from, anchor_b: to }) as const;

const KINDS: Record<string, (ends: Ends) => Omit<JointDefinition, "a">> = {
  Hinge: ({ to, facing }) => ({ type: "hinge", anchor: to, axis: facing }),
  Motor: ({ to, facing, mass }) => ({
    type: "hinge",
    anchor: to,
    axis: facing,
    motor: { speed: MOTOR_SPEED, max_force: MOTOR_STRENGTH * mass },
  }),
  Spring: (ends) => ({ ...between(ends), stiffness: ends.mass * SPRING_FREQUENCY ** 2, collide: true }),
  Rod: (ends) => ({ ...between(ends), collide: true }),
  Rope: (ends) => ({ ...between(ends), limits: [0, span(ends).length()], collide: true }),
  "Ball joint": ({ to }) => ({ type: "ball", anchor: to }),
  Slider: (ends) => ({ type: "slider", anchor: ends.from, axis: span(ends).toArray() }),
  Weld: ({ from }) => ({ type: "fixed", anchor: from }),
};

export function startJoining(viewer: Viewer, signal: AbortSignal): void {
  const { world, sceneView, worldRenderer, selected, edits } = viewer;
  let first: Hit | undefined;

  async function make(kind: string, start: Hit, other: number | undefined, end: Vector3): Promise<void> {
    const toward = sceneView.camera.getWorldDirection(new Vector3()).toArray();
    const nearest = toward.map(Math.abs).indexOf(Math.max(...toward.map(Math.abs)));
    const facing = toward.map((part, axis) => (axis === nearest ? -Math.sign(part) : 0)) as Vector;
    const { mass } = (await world.get({ body: start.id })).body;
    const ends = { from: start.point.toArray(), to: end.toArray(), facing, mass: mass || 1 };
    await edits.spawn({ joints: [{ ...KINDS[kind](ends), a: start.id, b: other }] });
  }

  /** The second point is on another body; or on the same one or in the air, which ties the first to the world. */
  function finish(start: Hit, event: PointerEvent): void {
    const ray = sceneView.ray(event);
    const hit = worldRenderer.pick(ray);
    const onBody = hit && world.bodies.has(hit.id) ? hit : undefined;
    const end = onBody?.point ?? ray.closestPointToPoint(start.point, new Vector3());
    const choose = (kind: string) => () => {
      dialog.close();
      attempt(make(kind, start, onBody?.id === start.id ? undefined : onBody?.id, end));
    };
    const choices = Object.keys(KINDS).map((kind) => button(kind, choose(kind)));
    const dialog = showDialog("Join them with", "narrow", element("div", "row choices", ...choices));
  }

  function tap(event: PointerEvent): void {
    const start = first;
    first = undefined;
    if (start) {
      finish(start, event);
      return;
    }
    const hit = worldRenderer.pick(sceneView.ray(event));
    first = hit && world.body(hit.id)?.motion === "dynamic" ? hit : undefined;
    selected.value = first?.id;
    notify(first ? "Now click what to join it to, or a point in the air." : "Start on a body that can move.");
  }
  onGesture(sceneView.canvas, signal, () => ({ tap }));
}
