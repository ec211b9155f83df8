// Changes what `set` cannot, such as mass, by replacing a body with a copy within one tick.
import type { BodyDefinition, BodyState, JointDefinition, Shape, World } from "../../src/index.ts";

/** Removes the `mesh` that the server adds to a shape for drawing, which a spawn does not accept. */
function asDefined(shape: Shape): Shape {
  if (shape.type === "compound")
    return { ...shape, parts: shape.parts.map((part) => ({ ...part, shape: asDefined(part.shape) })) };
  return shape.type !== "mesh" && "mesh" in shape ? { ...shape, mesh: undefined } : shape;
}

/** Replaces the body and its joints, and returns the new id. */
export async function rebuildBody(
  world: World,
  body: BodyState & { id: number },
  changes: Partial<BodyDefinition>,
): Promise<number | undefined> {
  const { id, owner, asleep, grounded, density, mass, name = `body-${id}`, ...kept } = body;
  const holds = (reference: unknown) => reference === id;
  for (const soft of world.soft.values()) {
    const pinned = soft.pins?.some((pin) => typeof pin !== "number" && holds(pin.body));
    if (pinned || (soft.type === "hair" && holds(soft.body)))
      throw new Error("a soft body hangs on this body, so its material is fixed");
  }

  const joints = [...world.joints.values()]
    .filter(({ a, b }) => holds(a) || holds(b))
    .map(
      ({ id, owner, a, b, ...joint }): JointDefinition => ({
        ...joint,
        a: holds(a) ? name : a,
        b: holds(b) ? name : b,
      }),
    );
  const twin = { ...kept, name, mass: mass || undefined, shape: asDefined(body.shape), ...changes };
  await world.batch({
    ops: [
      { op: "remove", body: id },
      { op: "spawn", bodies: [twin], joints },
    ],
  });
  return world.body(name)?.id;
}
