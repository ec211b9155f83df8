// A copy of a world, from one `hello` to the next.
import { Clock } from "./clock.ts";
import {
  applyChanges,
  type Body,
  blendBody,
  blendSoft,
  createBody,
  createSoft,
  type Joint,
  type Soft,
  updateBody,
  updateSoft,
} from "./items.ts";
import { Playback } from "./playback.ts";
import type { Configured, Frame, Hello, Player, Row } from "./wire/messages.ts";
import type { Change } from "./wire/operations.ts";
import type { Fragment, Mesh, Shape } from "./wire/scene.ts";

/** Things that came, went or moved, and when. */
export interface Items {
  tick: number;
  bodies: Body[];
  joints: Joint[];
  soft: Soft[];
}

const rowOf = (body: Body): Row => [body.id, ...body.position, ...body.rotation];

export class Replica {
  readonly meshes = new Map<string, Mesh>();
  readonly bodies = new Map<number, Body>();
  readonly joints = new Map<number, Joint>();
  readonly soft = new Map<number, Soft>();
  readonly ids = new Map<string, number>();
  readonly players: Map<string, Player>;
  /** The `hello`, without what it says of the world's contents. */
  readonly settings: Omit<Hello, keyof Fragment | "players">;
  tick: number;
  #shownTick: number;
  readonly #meshUsers = new Map<string, number>();
  #clock: Clock;
  readonly #bodyPlayback = new Playback(blendBody);
  readonly #softPlayback = new Playback(blendSoft);

  constructor({ meshes, bodies, joints, soft, players = [], ...settings }: Hello) {
    this.players = new Map(players.map((player) => [player.player, player]));
    this.settings = settings;
    this.tick = this.#shownTick = settings.tick;
    this.#clock = new Clock(settings.rate * settings.speed, settings.paused);
    this.add(settings.tick, { meshes, bodies, joints, soft });
  }

  get paused(): boolean {
    return this.#clock.paused;
  }

  set paused(paused: boolean) {
    this.#clock.paused = paused;
  }

  everything(): Items {
    const { tick, bodies, joints, soft } = this;
    return { tick, bodies: [...bodies.values()], joints: [...joints.values()], soft: [...soft.values()] };
  }

  add(tick: number, fragment: Fragment): Items {
    this.tick = Math.max(this.tick, tick);
    const bodies = fragment.bodies?.map(createBody) ?? [];
    const joints = (fragment.joints ?? []) as Joint[];
    const soft = fragment.soft?.map(createSoft) ?? [];
    for (const [name, mesh] of Object.entries(fragment.meshes ?? {})) this.meshes.set(name, mesh);
    for (const body of bodies) {
      this.bodies.set(body.id, body);
      this.#countUsers(body.shape, 1);
      this.#bodyPlayback.add(body, rowOf(body));
    }
    for (const joint of joints) this.joints.set(joint.id, joint);
    for (const each of soft) {
      this.soft.set(each.id, each);
      this.#softPlayback.add(each, [each.id, ...each.points]);
    }
    for (const { name, id } of [...bodies, ...joints, ...soft]) if (name !== undefined) this.ids.set(name, id);
    return { tick, bodies, joints, soft };
  }

  remove(tick: number, ids: number[]): Items {
    this.tick = Math.max(this.tick, tick);
    const take = <Item extends Body | Joint | Soft>(items: Map<number, Item>) =>
      ids.flatMap((id) => {
        const item = items.get(id);
        if (!item) return [];
        items.delete(id);
        if (item.name !== undefined && this.ids.get(item.name) === id) this.ids.delete(item.name);
        return [item];
      });
    for (const id of ids) {
      this.#countUsers(this.bodies.get(id)?.shape, -1);
      this.#bodyPlayback.delete(id);
      this.#softPlayback.delete(id);
    }
    return { tick, bodies: take(this.bodies), joints: take(this.joints), soft: take(this.soft) };
  }

  /** A static body is in no frame, so its new pose comes this way. */
  change(item: Body | Joint | Soft, changes: Change, meshes: Fragment["meshes"] = {}): void {
    const body = this.bodies.get(item.id);
    for (const [name, mesh] of Object.entries(meshes)) this.meshes.set(name, mesh);
    if (changes.shape) {
      this.#countUsers(changes.shape, 1);
      this.#countUsers(body?.shape, -1);
    }
    if (item.name !== undefined && this.ids.get(item.name) === item.id) this.ids.delete(item.name);
    applyChanges(item, changes);
    if (item.name !== undefined) this.ids.set(item.name, item.id);
    if (body && (changes.position || changes.rotation)) this.#bodyPlayback.place(rowOf(body));
  }

  teleport(ids: number[]): void {
    for (const id of ids) this.#bodyPlayback.teleport(id);
  }

  configure({ tick, data, ...settings }: Configured): void {
    const { rate, speed } = settings;
    if (rate * speed !== this.settings.rate * this.settings.speed) this.#clock = new Clock(rate * speed, this.paused);
    Object.assign(this.settings, settings, { data });
  }

  receive(frame: Frame, time: number): void {
    const { tick, bodies, soft, partial } = frame;
    this.tick = Math.max(this.tick, tick);
    this.#bodyPlayback.push(frame, bodies, updateBody);
    this.#softPlayback.push(frame, soft, updateSoft);
    // Everything is drawn at one tick, so the clock must trail the frames that have everything.
    if (!partial) this.#clock.observe(tick, time, bodies.length + soft.length > 0);
  }

  interpolate(time: number): Omit<Items, "joints"> {
    const wanted = this.#clock.read(time) ?? this.tick;
    const tick = Math.max(this.#shownTick, Math.min(wanted, this.tick));
    this.#shownTick = tick;
    return { tick, bodies: this.#bodyPlayback.seek(tick), soft: this.#softPlayback.seek(tick) };
  }

  /** A mesh that the server made for a shape, whose name starts with "#", goes with the last body that uses it. */
  #countUsers(shape: Shape | undefined, change: number): void {
    if (shape?.type === "compound") for (const part of shape.parts) this.#countUsers(part.shape, change);
    if (!shape || !("mesh" in shape) || !shape.mesh?.startsWith("#")) return;
    const users = (this.#meshUsers.get(shape.mesh) ?? 0) + change;
    this.#meshUsers.set(shape.mesh, users);
    if (users > 0) return;
    this.#meshUsers.delete(shape.mesh);
    this.meshes.delete(shape.mesh);
  }
}
