// What the parts of the viewer share. A page shows one world; another world is another page.
import type { Role, World } from "../src/index.ts";
import type { SceneView } from "./draw/scene-view.ts";
import type { WorldRenderer } from "./draw/world-renderer.ts";
import type { Edits } from "./edits.ts";
import type { HandleMode } from "./tools/handles.ts";
import type { Orbit } from "./tools/orbit.ts";
import type { Watched } from "./watched.ts";

export interface Viewer {
  world: World;
  /** Whether the stream carries velocities. */
  hasVelocities: boolean;
  sceneView: SceneView;
  worldRenderer: WorldRenderer;
  orbit: Orbit;
  edits: Edits;
  handles: Watched<HandleMode>;
  /** Whether a press there is for the handles, and not for a tool. */
  isOnHandle(event: PointerEvent): boolean;
  role: Watched<Role>;
  /** The id of the body or soft body in the inspector. */
  selected: Watched<number | undefined>;
  /** The name of the active tool. */
  tool: Watched<string>;
}
