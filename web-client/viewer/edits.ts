// The changes that this page makes by hand, each with a way back.
import type { BodyDefinition, Fragment, JointDefinition, Operation, World } from "../src/index.ts";

export type Subject = { body: number } | { joint: number };

/** Only a saved scene may have the first, and the others only report. */
const NOT_SPAWNED = [...["id", "owner", "spawned"], ...["asleep", "grounded", "wheels", "joints", "soft", "contacts"]];
const JOINT_READINGS = ["force", "torque", "position", "speed"];
const MAX_UNDOS = 200;

const without = (thing: object, keys: string[]) =>
  Object.fromEntries(Object.entries(thing).filter(([key]) => !keys.includes(key)));

export class Edits {
  readonly #world: World;
  readonly #undos: (() => Promise<unknown>)[] = [];
  /** What was removed comes back under a new id, which earlier undos must then use. */
  readonly #newIds = new Map<number, number>();
  /** Edits wait for each other, as each must read what the one before left. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(world: World) {
    this.#world = world;
  }

  /** A drag is one edit: it is remembered once, and then continued. */
  remember(subject: Subject, keys: string[]): Promise<void> {
    return this.#inTurn(async () => this.#push(await this.#undoOfSet(subject, keys)));
  }

  continue(subject: Subject, change: object): Promise<unknown> {
    return this.#last.then(() => this.#apply({ op: "set", ...subject, ...change }));
  }

  set(subject: Subject, change: object): Promise<void> {
    return this.#inTurn(async () => {
      const undo = await this.#undoOfSet(subject, Object.keys(change));
      await this.#apply({ op: "set", ...subject, ...change });
      this.#push(undo);
    });
  }

  spawn(fragment: Fragment): Promise<number[]> {
    return this.#inTurn(async () => {
      const { ids } = await this.#world.spawn(fragment);
      const kinds = [
        ["joint", this.#world.joints],
        ["soft", this.#world.soft],
        ["body", this.#world.bodies],
      ] as const;
      this.#push(async () => {
        for (const [kind, things] of kinds) {
          const present = ids.map((id) => this.#idOf(id)).filter((id) => things.has(id));
          for (const id of present) await this.#apply({ op: "remove", [kind]: id });
        }
      });
      return ids;
    });
  }

  remove(subject: Subject): Promise<void> {
    return this.#inTurn(async () => {
      const body = "body" in subject ? (await this.#world.get({ ...subject, joints: true })).body : undefined;
      const ids = "joint" in subject ? [subject.joint] : (body?.joints ?? []);
      const joints = await Promise.all(ids.map(async (joint) => (await this.#world.get({ joint })).joint));
      await this.#apply({ op: "remove", ...subject });
      this.#push(async () => {
        if (body) await this.#bringBack(body.id, { bodies: [this.#asSpawned(body)] });
        for (const { id, a, b, ...rest } of joints) {
          const ends = { a: this.#idOf(a as number), b: b && this.#idOf(b as number) };
          const joint = { ...without(rest, [...NOT_SPAWNED, ...JOINT_READINGS]), ...ends } as JointDefinition;
          await this.#bringBack(id, { joints: [joint] });
        }
      });
    });
  }

  /** Resolves to whether there was anything to undo. */
  undo(): Promise<boolean> {
    return this.#inTurn(async () => {
      const undo = this.#undos.pop();
      await undo?.();
      return undo !== undefined;
    });
  }

  #inTurn<Result>(edit: () => Promise<Result>): Promise<Result> {
    const done = this.#last.then(edit);
    this.#last = done.catch(() => {});
    return done;
  }

  #push(undo: () => Promise<unknown>): void {
    if (this.#undos.push(undo) > MAX_UNDOS) this.#undos.shift();
  }

  #idOf(id: number): number {
    const newer = this.#newIds.get(id);
    return newer === undefined ? id : this.#idOf(newer);
  }

  /** Sends it by its own method, so that an error has no place in a batch before it. */
  #apply({ op, ...fields }: { op: Operation["op"] & ("set" | "remove") }): Promise<unknown> {
    return (this.#world[op] as (fields: object) => Promise<unknown>)(fields);
  }

  /** `get` gives the mass that a density comes to, and a spawn takes only one of them. */
  #asSpawned(body: BodyDefinition): BodyDefinition {
    const hasOwnMass = body.density === undefined && (body.motion === "dynamic" || body.motion === "walker");
    return without(body, hasOwnMass ? NOT_SPAWNED : [...NOT_SPAWNED, "mass"]) as unknown as BodyDefinition;
  }

  async #bringBack(id: number | undefined, fragment: Fragment): Promise<void> {
    this.#newIds.set(id ?? 0, (await this.#world.spawn(fragment)).ids[0]);
  }

  async #undoOfSet(subject: Subject, keys: string[]): Promise<() => Promise<unknown>> {
    const [[kind, id]] = Object.entries(subject);
    const before: object =
      kind === "body"
        ? (await this.#world.get({ body: id, defaults: true })).body
        : (await this.#world.get({ joint: id, defaults: true })).joint;
    const absent = (key: string) => (key === "color" ? undefined : key.endsWith("velocity") ? [0, 0, 0] : null);
    const change = Object.fromEntries(keys.map((key) => [key, Reflect.get(before, key) ?? absent(key)]));
    return () => this.#apply({ op: "set", [kind]: this.#idOf(id), ...change });
  }
}
