// A free-body diagram of the selected body: its weight, and what its contacts, joints and own force put on it.
import { Box3, Color, Vector3 } from "three";
import type { Body, Vector, World } from "../../src/index.ts";
import { ignore } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { Watched } from "../watched.ts";
import { Arrows } from "./arrows.ts";
import { poseMatrix } from "./pieces.ts";

const FORCE = new Color("#e5173f");
const POLL_MS = 100;
/** The arrow of a body's weight on Earth is this fraction of the camera's distance, and the others are to scale. */
const WEIGHT_LENGTH = 1 / 10;
const EARTH_GRAVITY = 9.81;

/** Where it acts, or undefined for the middle; and in newtons. */
type Force = [Vector3 | undefined, Vector3];

async function forceOfJoint(world: World, id: number, body: Body): Promise<Force> {
  const { a, force, frame_a, frame_b } = (await world.get({ joint: id })).joint;
  const anchor = new Vector3(...((a === body.id ? frame_a : frame_b)?.position ?? [0, 0, 0]));
  return [anchor.applyMatrix4(poseMatrix(body.smooth)), new Vector3(...force).multiplyScalar(a === body.id ? 1 : -1)];
}

async function forcesOn(world: World, body: Body): Promise<{ mass: number; forces: Force[] }> {
  const state = (await world.get({ body: body.id, contacts: true, joints: true })).body;
  const { mass = 0, gravity_scale = 1, contacts = [], joints = [], force = [0, 0, 0] as Vector } = state;
  const forces: Force[] = [
    [undefined, new Vector3(...world.gravity).multiplyScalar(mass * gravity_scale)],
    [undefined, new Vector3(...force)],
    ...contacts.flatMap((each): Force[] =>
      each.sensor ? [] : [[new Vector3(...each.point), new Vector3(...each.force)]],
    ),
    ...(await Promise.all(joints.map((joint) => forceOfJoint(world, joint, body)))),
  ];
  return { mass, forces };
}

export function drawForces({ world, sceneView, worldRenderer, selected }: Viewer): Watched<boolean> {
  const arrows = new Arrows(sceneView, FORCE);
  const on = new Watched(false);

  async function draw(): Promise<void> {
    const body = on.value ? world.body(selected.value ?? 0) : undefined;
    const { mass, forces } = body ? await forcesOn(world, body) : { mass: 0, forces: [] };
    const middle = worldRenderer.boundsOf(body?.id ?? 0, new Box3())?.getCenter(new Vector3());
    const scale = (WEIGHT_LENGTH * sceneView.distance) / (mass * EARTH_GRAVITY);
    arrows.show(() => {
      for (const [point, force] of mass > 0 && middle ? forces : []) {
        force.multiplyScalar(scale).clampLength(0, sceneView.distance / 2);
        if (force.length() > sceneView.distance / 1000) arrows.add(point ?? (middle as Vector3), force);
      }
    });
  }

  const poll = () => ignore(draw().finally(() => setTimeout(poll, POLL_MS)));
  poll();
  return on;
}
