// Changes what `set` cannot, such as mass, by swapping a body for its like within one tick.
import type { BodyDefinition, BodyState, JointDefinition, Shape, World } from "../../src/index.ts";

/** The server adds `mesh` for drawing, and would not take it back. */
function asDefined(shape: Shape): Shape {
  if (shape.type === "compound")
    return { ...shape, parts: shape.parts.map((part) => ({ ...part, shape: asDefined(part.shape) })) };
  return shape.type !== "mesh" && "mesh" in shape ? { ...shape, mesh: undefined } : shape;
}

/** Its joints are made again with it. Returns its new id. */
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
