// Keeps one player's body in a world, through falls, resets and lost connections. docs/games.md explains it.
import type { Body, BodyDefinition, CaromError, World } from "carom-client";

const CHECK_MS = 250;

/** The body of that name, if this connection owns it. */
export function ownBody(world: World, name: string): Body | undefined {
  const body = world.body(name);
  return body?.owner === world.client ? body : undefined;
}

/** Runs until the connection is closed for good. `start` gives the body as it is when the player begins afresh. */
export async function keepBody(world: World, name: string, start: () => BodyDefinition): Promise<void> {
  let closed = false;
  let carried: Partial<BodyDefinition> = {};

  // When the connection goes, the world's copy still holds the body as it was last seen.
  world.on("connection", ({ state }) => {
    const body = ownBody(world, name);
    closed = state === "closed";
    if (state !== "reconnecting" || !body) return;
    const { position, rotation, velocity, angular_velocity, data } = body;
    carried = { position, rotation, velocity, angular_velocity, data };
  });

  while (!closed) {
    try {
      if (!ownBody(world, name)) {
        await world.spawn({ bodies: [{ ...start(), ...carried, name, access: "owner", transient: true }] });
        carried = {};
      }
    } catch (error) {
      // The name stays taken until the server sees that the old connection is gone.
      if (!["conflict", "disconnected"].includes((error as CaromError).code)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
  }
}
