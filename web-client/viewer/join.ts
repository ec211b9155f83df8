// Chooses the world to show, and connects to it.
import { CaromError, connect, type Server, type World, type WorldSummary } from "../src/index.ts";
import { velocitiesInAddress, worldInAddress } from "./address.ts";
import { worldHints } from "./hints.ts";

export interface Joined {
  world: World;
  hasVelocities: boolean;
}

const RETRY_MS = 2000;
/**
 * Prediction and the arrows need velocities, which add to every row of the stream. So a world of more bodies than this
 * goes without until they are asked for.
 */
const FEW_BODIES = 300;

function defaultName(worlds: WorldSummary[]): string {
  if (worlds.length === 0) throw new CaromError({ code: "not_found", message: "this server has no worlds" }, 404);
  return worlds.some(({ name }) => name === "playground") ? "playground" : worlds[0].name;
}

async function tryToJoin(server: Server): Promise<Joined> {
  const worlds = await server.worlds();
  const name = worldInAddress() ?? defaultName(worlds);
  const { bodies = 0, data } = worlds.find((world) => world.name === name) ?? {};
  const velocities =
    bodies <= FEW_BODIES || velocitiesInAddress() || worldHints(data).show?.includes("velocities") === true;
  return {
    world: await connect(server.url, name, { token: server.token, predict: velocities }),
    hasVelocities: velocities,
  };
}

/** Keeps trying while the server is away or full, and gives up only on an error that a retry cannot fix. */
export async function join(server: Server, waiting: (why: string) => void): Promise<Joined> {
  for (;;) {
    try {
      return await tryToJoin(server);
    } catch (error) {
      if (!(error instanceof CaromError) || [400, 401, 403, 404].includes(error.status ?? 0)) throw error;
      waiting(error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
