// Spells out the `copies` in which a packed stream tells of the bodies that enter a view.
import type { Row } from "../wire/messages.ts";
import type { BodyDefinition, Quaternion } from "../wire/scene.ts";

export interface Copies {
  body: BodyDefinition;
  rows: Row[];
}

/** Each body has keys of its own, as if it had been described alone. */
export function bodiesOf(copies: Copies[]): BodyDefinition[] {
  return copies.flatMap(({ body, rows }) =>
    rows.map(([id, x, y, z, ...rotation]): BodyDefinition => {
      const length = Math.hypot(...rotation);
      const unit = rotation.map((part) => part / length) as Quaternion;
      return { ...structuredClone(body), id, position: [x, y, z], rotation: unit };
    }),
  );
}
