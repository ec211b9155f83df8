// Keeps a renderable in the scene view for every body, joint and soft body of a world.
import { Box3, type Ray, type Vector3 } from "three";
import type { Body, Items, Joint, Soft, World } from "../../src/index.ts";
import { Batches } from "./batches.ts";
import { BodyRenderable } from "./body-renderable.ts";
import { GroundRenderable } from "./ground-renderable.ts";
import { type Joined, JointRenderable } from "./joint-renderable.ts";
import type { Renderable } from "./renderable.ts";
import type { SceneView } from "./scene-view.ts";
import { createSoftRenderable } from "./soft-renderable.ts";

export interface Hit {
  id: number;
  point: Vector3;
}

/** The scene view's root is put at the nearest point of a grid with this spacing, in metres. */
const ORIGIN_PITCH = 500;

/** All that a renderable takes from its item once. Each is replaced, and never changed in place. */
const lookOf = (item: Body | Soft): unknown[] =>
  "type" in item
    ? [item.color, item.data]
    : [item.color, item.data, item.shape, item.motion, item.sensor, item.water, item.vehicle];

export class WorldRenderer {
  /** Those of bodies and soft bodies, by id. */
  readonly renderables = new Map<number, Renderable>();
  /** Whether anything moved, or was added or removed, in this frame. */
  changed = false;
  /** The tick shown, with its fraction. */
  tick = 0;
  readonly #world: World;
  readonly #sceneView: SceneView;
  readonly #batches: Batches;
  readonly #joints = new Map<number, JointRenderable>();
  readonly #looks = new WeakMap<Renderable, unknown[]>();
  /**
   * Interpolation lags the stream, so additions and removals wait for their tick: a wall must not shatter before it is
   * hit.
   */
  #pending: { tick: number; apply(): void }[] = [];

  constructor(world: World, sceneView: SceneView) {
    this.#world = world;
    this.#sceneView = sceneView;
    this.#batches = new Batches(sceneView);
    this.#rebuild();
    world.on("added", (items) => this.#defer(items.tick, () => this.#add(items)));
    world.on("removed", (items) => this.#defer(items.tick, () => this.#remove(items)));
    world.on("changed", (item) => this.#defer(0, () => this.#restyle(item.id)));
    world.on("hello", () => this.#rebuild());
    sceneView.everyFrame("world", (_, time) => this.#advance(time));
  }

  pick(ray: Ray, chosen: (id: number) => boolean = () => true): Hit | undefined {
    let best: Hit | undefined;
    for (const [id, renderable] of this.renderables) {
      const point = chosen(id) && renderable.hit(ray);
      if (point && (!best || point.distanceTo(ray.origin) < best.point.distanceTo(ray.origin))) best = { id, point };
    }
    return best;
  }

  /** The bounding box of one renderable. There is none for a plane, or for an id that is not drawn. */
  boundsOf(id: number, target: Box3): Box3 | undefined {
    return this.renderables.get(id)?.bounds(target).isEmpty() === false ? target : undefined;
  }

  /** The box around the chosen renderables. */
  bounds(chosen: (id: number) => boolean): Box3 {
    const all = new Box3();
    const one = new Box3();
    for (const [id, renderable] of this.renderables) if (chosen(id)) all.union(renderable.bounds(one));
    return all;
  }

  /** A hidden page draws no frames, so it applies changes at once rather than queue them without bound. */
  #defer(tick: number, apply: () => void): void {
    this.#pending.push({ tick, apply });
    if (document.hidden) this.#applyUpTo(Number.POSITIVE_INFINITY);
  }

  #applyUpTo(tick: number): boolean {
    const waiting = this.#pending.findIndex((change) => change.tick > tick);
    const due = this.#pending.splice(0, waiting < 0 ? this.#pending.length : waiting);
    for (const { apply } of due) apply();
    return due.length > 0;
  }

  #advance(time: number): void {
    const { tick, bodies, soft } = this.#world.interpolate(time);
    this.tick = tick;
    this.changed = this.#applyUpTo(tick) || bodies.length + soft.length > 0;
    if (!this.changed) return;
    for (const { id } of bodies) this.renderables.get(id)?.update();
    for (const { id } of soft) this.renderables.get(id)?.update();
    for (const joint of this.#joints.values()) joint.update();
    this.#sceneView.redraw();
  }

  #rebuild(): void {
    for (const renderable of [...this.renderables.values(), ...this.#joints.values()]) renderable.remove();
    this.renderables.clear();
    this.#joints.clear();
    const bodies = [...this.#world.bodies.values()];
    const soft = [...this.#world.soft.values()];
    const anchor = bodies.find((body) => body.shape.type !== "plane")?.position ?? soft.at(0)?.points ?? [0, 0, 0];
    this.#sceneView.root.position.fromArray(anchor).divideScalar(ORIGIN_PITCH).round().multiplyScalar(ORIGIN_PITCH);
    this.#add({ bodies, soft, joints: [...this.#world.joints.values()] });
    this.#pending = [{ tick: 0, apply: () => this.#sceneView.redraw() }];
  }

  #add({ bodies, joints, soft }: Omit<Items, "tick">): void {
    for (const item of [...bodies, ...soft]) this.#draw(item);
    for (const joint of joints) this.#drawJoint(joint);
  }

  /** Each of these two replaces any older renderable. */
  #draw(item: Body | Soft): void {
    const old = this.renderables.get(item.id);
    const renderable = this.#createRenderable(item);
    this.renderables.set(item.id, renderable);
    this.#looks.set(renderable, lookOf(item));
    old?.remove();
  }

  #drawJoint(joint: Joint): void {
    const ends = [this.#joined(joint.a), this.#joined(joint.b)] as const;
    this.#joints.get(joint.id)?.remove();
    this.#joints.set(joint.id, new JointRenderable(joint, ...ends, this.#batches, this.#sceneView.root.position));
  }

  #remove({ bodies, joints, soft }: Items): void {
    for (const { id } of [...bodies, ...joints, ...soft]) {
      (this.renderables.get(id) ?? this.#joints.get(id))?.remove();
      this.renderables.delete(id);
      this.#joints.delete(id);
    }
  }

  #restyle(id: number): void {
    const joint = this.#world.joints.get(id);
    if (joint && this.#joints.has(id)) this.#drawJoint(joint);
    const item = this.#world.body(id) ?? this.#world.soft.get(id);
    const old = this.renderables.get(id);
    if (!item || !old) return;
    const before = this.#looks.get(old);
    if (lookOf(item).every((part, index) => part === before?.[index])) {
      old.update();
      return;
    }
    this.#draw(item);
    for (const each of this.#world.joints.values())
      if ((each.a === id || each.b === id) && this.#joints.has(each.id)) this.#drawJoint(each);
  }

  #createRenderable(item: Body | Soft): Renderable {
    if ("type" in item) return createSoftRenderable(item, this.#sceneView, this.#batches);
    if (item.shape.type === "plane" && !item.water) return new GroundRenderable(item, this.#sceneView);
    return new BodyRenderable(item, this.#world.meshes, this.#batches, this.#sceneView.root.position);
  }

  #joined(id: number | undefined): Joined | undefined {
    const body = this.#world.body(id ?? 0);
    const renderable = this.renderables.get(id ?? 0);
    return body && { body, extent: renderable instanceof BodyRenderable ? renderable.extent : new Box3() };
  }
}
