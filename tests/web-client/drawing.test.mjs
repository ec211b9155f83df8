// The parts of drawing that need no screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BoxGeometry, Color, Group, Matrix4, MeshBasicMaterial } from "three";
import { near, volumeOf } from "./checks.mjs";
import { load } from "./load.mjs";

const { Instances } = await load("viewer/draw/instances.ts");
const { MeshBatch } = await load("viewer/draw/mesh-batch.ts");
const { BOX } = await load("viewer/draw/primitives.ts");
const { CREASES, crease } = await load("viewer/draw/surface.ts");
const { seeded } = await load("../demos/parts/kit.ts");
const { dish, gear, knot, ring } = await load("../demos/parts/meshes.ts");

/** Adds and removes at random, and returns the serial numbers of the slots that are left. Slot n stands at x = n. */
function churn(add) {
  const random = seeded(99991);
  const live = [];
  for (let serial = 1; serial <= 1500; serial++) {
    const slot = add(serial);
    slot.setMatrix(new Matrix4().setPosition(serial, 0, 0));
    slot.setColor(new Color(serial, 0, 0));
    live.push({ serial, slot });
    if (random() < 0.7) live.splice(Math.floor(random() * live.length), 1)[0].slot.remove();
  }
  return live.map(({ serial }) => serial);
}

test("instances keep their places and colours while others come and go", () => {
  const parent = new Group();
  const instances = new Instances(parent, BOX, new MeshBasicMaterial());
  const live = churn(() => instances.add());
  const [{ count, instanceMatrix, instanceColor }, ...others] = parent.children;
  const xs = Array.from({ length: count }, (_, index) => instanceMatrix.array[16 * index + 12]);
  assert.equal(others.length, 0);
  assert.ok(xs.every((x, index) => instanceColor.getX(index) === x));
  assert.deepEqual(
    xs.sort((a, b) => a - b),
    live,
  );
});

test("a batch keeps each mesh's triangles while others come and go, and reuses their room", () => {
  const parent = new Group();
  const batch = new MeshBatch(parent, new MeshBasicMaterial());
  const live = churn((serial) => batch.add(new BoxGeometry(2 * serial, 1, 1)));
  const [mesh] = parent.children;
  const { index, attributes } = mesh.geometry;
  const drawn = mesh._instanceInfo.flatMap(({ active }, instance) => {
    if (!active) return [];
    const { start, count } = mesh.getGeometryRangeAt(mesh.getGeometryIdAt(instance));
    const [x] = mesh.getMatrixAt(instance, new Matrix4()).elements.slice(12);
    for (let at = start; at < start + count; at++) assert.equal(Math.abs(attributes.position.getX(index.getX(at))), x);
    return [x];
  });
  assert.deepEqual(
    drawn.sort((a, b) => a - b),
    live,
  );
  assert.ok(attributes.position.count < 3 * 24 * live.length);
});

test("a curved surface is shaded as one, and each face of a sharp one apart", () => {
  const smooth = knot(2, 3, 1, 0.2);
  assert.equal(crease(smooth, CREASES.curved).sources.length, smooth.vertices.length);
  const tetrahedron = {
    vertices: [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ],
    triangles: [
      [0, 2, 1],
      [0, 1, 3],
      [0, 3, 2],
      [1, 2, 3],
    ],
  };
  assert.equal(crease(tetrahedron, CREASES.curved).sources.length, 12);
});

test("the demos' meshes face outwards and have the volumes of their shapes", () => {
  const assertVolume = (mesh, volume, share) => near(volumeOf(mesh), volume, share * volume);
  assertVolume(ring(1, 0.2), 2 * Math.PI ** 2 * 0.2 ** 2, 0.05);
  // The teeth stand about as far out of the pitch circle as the gaps sink in.
  assertVolume(gear(24, 0.1, 0.5, 0.2), Math.PI * (1.2 ** 2 - 0.2 ** 2) * 0.5, 0.05);
  const trefoilLength = 2 * Math.PI * Math.hypot(2, 3 * 0.45);
  assertVolume(knot(2, 3, 1, 0.1), Math.PI * 0.1 ** 2 * trefoilLength, 0.07);
  assert.ok(volumeOf(dish(3, 1, 0.1)) > Math.PI * 2.9 ** 2 * 0.1);
});
