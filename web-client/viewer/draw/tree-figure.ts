// One level of a bounding-volume tree, riding on its body.
import { Color, Group, InstancedMesh, Matrix4, Quaternion, Vector3 } from "three";
import type { Body, TreeLevel } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import { BOX, SPHERE } from "./primitives.ts";
import { beadMatrix } from "./rod.ts";
import type { Stage } from "./stage.ts";

const sphereMatrix = (row: number[]) => beadMatrix(new Vector3().fromArray(row), 2 * row[3]);

const boxMatrix = (row: number[]) =>
  new Matrix4().compose(
    new Vector3().fromArray(row),
    new Quaternion().fromArray(row, 6),
    new Vector3().fromArray(row, 3).addScalar(1e-4), // A flat box would have no normals.
  );

/** Draws the level until the signal aborts. */
export function drawTreeLevel(stage: Stage, body: Body, { spheres, boxes }: TreeLevel, signal: AbortSignal): void {
  const rows = spheres ?? boxes ?? [];
  const { details, pattern } = spheres ? { ...SPHERE, pattern: "none" as const } : BOX;
  const material = stage.materials.get("instances", "tinted", pattern);
  const volumes = new InstancedMesh(details[Math.min(1, details.length - 1)], material, rows.length);
  rows.forEach((row, index) => {
    volumes.setMatrixAt(index, spheres ? sphereMatrix(row) : boxMatrix(row));
    volumes.setColorAt(index, new Color(colorOf(index)));
  });

  const rider = new Group().add(volumes);
  const follow = () => {
    rider.position.fromArray(body.smooth.position).sub(stage.root.position);
    rider.quaternion.fromArray(body.smooth.rotation);
  };
  stage.root.add(rider);
  stage.everyFrame("overlay", follow, signal);
  stage.redraw();
  signal.addEventListener("abort", () => {
    rider.removeFromParent();
    volumes.dispose();
    stage.redraw();
  });
}
