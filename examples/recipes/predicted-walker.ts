// Shows a player's own walker moving at once, ahead of the server. docs/games.md explains it.
// The world must be connected with `velocities: true`.
import type { Body, Vector, World } from "carom-client";

type Walk = [vx: number, vz: number];

interface Input {
  walk: Walk;
  time: number;
  /** When the server applied it, once that is known. */
  tick?: number;
}

/** An error of the prediction falls to 1/e of itself in this time. */
const CORRECTION_MS = 120;

function advance([x, y, z]: Vector, [vx, vz]: Walk, milliseconds: number): Vector {
  return [x + (vx * milliseconds) / 1000, y, z + (vz * milliseconds) / 1000];
}

/** Make a new one for each new body. Times are those of `performance.now()`. */
export class PredictedWalker {
  readonly #world: World;
  readonly #body: Body;
  /** Those that the newest frame does not show yet, oldest first. */
  #inputs: Input[] = [];
  #roundTrip = 0;
  #shown: { position: Vector; time: number };

  constructor(world: World, body: Body) {
    this.#world = world;
    this.#body = body;
    this.#shown = { position: [...body.position], time: performance.now() };
  }

  /** Call it when the player's wish changes. */
  async steer(walk: Walk): Promise<void> {
    const input: Input = { walk, time: performance.now() };
    this.#inputs.push(input);
    try {
      input.tick = (await this.#world.set({ body: this.#body.id, walk })).tick;
      const trip = performance.now() - input.time;
      this.#roundTrip += (trip - this.#roundTrip) / (this.#roundTrip > 0 ? 4 : 1);
    } catch (error) {
      this.#inputs = this.#inputs.filter((each) => each !== input);
      throw error;
    }
  }

  /** Where to draw it. Call it once for each picture, after `world.interpolate`. */
  position(time: number): Vector {
    this.#inputs = this.#inputs.filter(({ tick }) => tick === undefined || tick >= this.#world.tick);
    const elapsed = Math.max(time - this.#shown.time, 0);
    const [x, , z] = advance(this.#shown.position, this.#inputs.at(-1)?.walk ?? this.#velocity(), elapsed);
    const [toX, , toZ] = this.#estimate(time);
    const share = 1 - Math.exp(-elapsed / CORRECTION_MS);
    const position: Vector = [x + share * (toX - x), this.#body.smooth.position[1], z + share * (toZ - z)];
    this.#shown = { position, time };
    return position;
  }

  /** The server's own figure, which knows of walls and of being pushed. */
  #velocity(): Walk {
    const [vx, , vz] = this.#body.velocity ?? [0, 0, 0];
    return [vx, vz];
  }

  /** The newest frame shows the inputs up to a round trip ago. This plays the time since then on top of it. */
  #estimate(time: number): Vector {
    const waiting = this.#inputs.find(({ tick }) => tick === undefined);
    let since = Math.min(time - this.#roundTrip, waiting?.time ?? time);
    let place = this.#body.position;
    let walk = this.#velocity();
    for (const input of this.#inputs) {
      place = advance(place, walk, Math.max(input.time - since, 0));
      since = Math.max(since, input.time);
      walk = input.walk;
    }
    return advance(place, walk, time - since);
  }
}
