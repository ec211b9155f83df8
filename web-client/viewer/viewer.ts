// What the parts of the viewer share. A page shows one world; another world is another page.
import type { Role, World } from "../src/index.ts";
import type { Picture } from "./draw/picture.ts";
import type { Stage } from "./draw/stage.ts";
import type { Orbit } from "./tools/orbit.ts";
import type { Watched } from "./watched.ts";

export interface Viewer {
  world: World;
  /** Whether the stream carries velocities. */
  hasVelocities: boolean;
  stage: Stage;
  picture: Picture;
  orbit: Orbit;
  role: Watched<Role>;
  /** The id of the body or soft body in the inspector. */
  selected: Watched<number | undefined>;
  /** The name of the tool in hand. */
  tool: Watched<string>;
}
