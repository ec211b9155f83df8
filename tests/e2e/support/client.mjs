// The client library, for tests in Node.
import { WebSocket } from "ws";
import { load } from "../../web-client/load.mjs";
import { defaultToken } from "./serve.mjs";

export const library = await load("src/index.ts");

/** Connects for as long as the test lasts. */
export async function join(t, url, name, options = {}) {
  const world = await library.connect(url, name, { WebSocket, token: defaultToken(url), ...options });
  t.after(() => world.close());
  return world;
}

/** Resolves to the next event of a type that `accepts` takes. */
export function next(world, type, accepts = () => true) {
  return new Promise((resolve) => {
    const stop = world.on(type, (event) => {
      if (!accepts(event)) return;
      stop();
      resolve(event);
    });
  });
}
