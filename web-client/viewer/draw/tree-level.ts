// Draws one level of a bounding-volume tree, which moves with its body.
import { Color, Group, InstancedMesh, Matrix4, Quaternion, Vector3 } from "three";
import type { Body, TreeLevel } from "../../src/index.ts";
import { colorOf } from "../colors.ts";
import { BOX, SPHERE } from "./primitives.ts";
import { beadMatrix } from "./rod.ts";
import type { SceneView } from "./scene-view.ts";

const sphereMatrix = (row: number[]) => beadMatrix(new Vector3().fromArray(row), 2 * row[3]);

const boxMatrix = (row: number[]) =>
  new Matrix4().compose(
    new Vector3().fromArray(row),
    new Quaternion().fromArray(row, 6),
    new Vector3().fromArray(row, 3).addScalar(1e-4), // A flat box would have no normals.
  );

/** Draws the level until the signal aborts. */
export function drawTreeLevel(
  sceneView: SceneView,
  body: Body,
  { spheres, boxes }: TreeLevel,
  signal: AbortSignal,
): void {
  const rows = spheres ?? boxes ?? [];
  const { lods, pattern } = spheres ? { ...SPHERE, pattern: "none" as const } : BOX;
  const material = sceneView.materials.get("instances", "tinted", pattern);
  const volumes = new InstancedMesh(lods[Math.min(1, lods.length - 1)], material, rows.length);
  rows.forEach((row, index) => {
    volumes.setMatrixAt(index, spheres ? sphereMatrix(row) : boxMatrix(row));
    volumes.setColorAt(index, new Color(colorOf(index)));
  });

  const group = new Group().add(volumes);
  const follow = () => {
    group.position.fromArray(body.smooth.position).sub(sceneView.root.position);
    group.quaternion.fromArray(body.smooth.rotation);
  };
  sceneView.root.add(group);
  sceneView.everyFrame("overlay", follow, signal);
  sceneView.redraw();
  signal.addEventListener("abort", () => {
    group.removeFromParent();
    volumes.dispose();
    sceneView.redraw();
  });
}
