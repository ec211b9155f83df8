// Keeps a figure on the stage for everything in a world.
import { Box3, type Ray, type Vector3 } from "three";
import type { Body, Items, Soft, World } from "../../src/index.ts";
import { Batches } from "./batches.ts";
import { BodyFigure } from "./body-figure.ts";
import type { Figure } from "./figure.ts";
import { GroundFigure } from "./ground-figure.ts";
import { type Joined, JointFigure } from "./joint-figure.ts";
import { createSoftFigure } from "./soft-figure.ts";
import type { Stage } from "./stage.ts";

export interface Hit {
  id: number;
  point: Vector3;
}

/** The stage's root stands on a grid of this pitch, in metres, near the scene. */
const ORIGIN_PITCH = 500;

export class Picture {
  /** Of bodies and soft bodies. */
  readonly figures = new Map<number, Figure>();
  /** Whether anything moved, came or went in this frame. */
  changed = false;
  /** The tick shown, with its fraction. */
  tick = 0;
  readonly #world: World;
  readonly #stage: Stage;
  readonly #batches: Batches;
  readonly #joints = new Map<number, JointFigure>();
  /** Playback runs behind the stream, so comings and goings wait for it: a wall must not shatter before it is hit. */
  #pending: { tick: number; apply(): void }[] = [];

  constructor(world: World, stage: Stage) {
    this.#world = world;
    this.#stage = stage;
    this.#batches = new Batches(stage);
    this.#rebuild();
    world.on("added", (items) => this.#defer(items.tick, () => this.#add(items)));
    world.on("removed", (items) => this.#defer(items.tick, () => this.#remove(items)));
    world.on("changed", (item) => this.#defer(0, () => this.#restyle(item.id)));
    world.on("hello", () => this.#rebuild());
    stage.everyFrame("world", (_, time) => this.#advance(time));
  }

  pick(ray: Ray): Hit | undefined {
    let best: Hit | undefined;
    for (const [id, figure] of this.figures) {
      const point = figure.hit(ray);
      if (point && (!best || point.distanceTo(ray.origin) < best.point.distanceTo(ray.origin))) best = { id, point };
    }
    return best;
  }

  /** The box around one figure, if it is drawn and has an end. */
  boundsOf(id: number, target: Box3): Box3 | undefined {
    return this.figures.get(id)?.bounds(target).isEmpty() === false ? target : undefined;
  }

  /** The box around the chosen figures. */
  bounds(chosen: (id: number) => boolean): Box3 {
    const all = new Box3();
    const one = new Box3();
    for (const [id, figure] of this.figures) if (chosen(id)) all.union(figure.bounds(one));
    return all;
  }

  /** A hidden page draws no frames, and must not save up work for ever. */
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
    for (const { id } of bodies) this.figures.get(id)?.update();
    for (const { id } of soft) this.figures.get(id)?.update();
    for (const joint of this.#joints.values()) joint.update();
    this.#stage.redraw();
  }

  #rebuild(): void {
    for (const figure of [...this.figures.values(), ...this.#joints.values()]) figure.remove();
    this.figures.clear();
    this.#joints.clear();
    const bodies = [...this.#world.bodies.values()];
    const soft = [...this.#world.soft.values()];
    const anchor = bodies.find((body) => body.shape.type !== "plane")?.position ?? soft.at(0)?.points ?? [0, 0, 0];
    this.#stage.root.position.fromArray(anchor).divideScalar(ORIGIN_PITCH).round().multiplyScalar(ORIGIN_PITCH);
    this.#add({ bodies, soft, joints: [...this.#world.joints.values()] });
    this.#pending = [{ tick: 0, apply: () => this.#stage.redraw() }];
  }

  #add({ bodies, joints, soft }: Omit<Items, "tick">): void {
    for (const item of [...bodies, ...soft]) this.figures.set(item.id, this.#createFigure(item));
    for (const joint of joints) {
      const ends = [this.#joined(joint.a), this.#joined(joint.b)] as const;
      this.#joints.set(joint.id, new JointFigure(joint, ...ends, this.#batches, this.#stage.root.position));
    }
  }

  #remove({ bodies, joints, soft }: Items): void {
    for (const { id } of [...bodies, ...joints, ...soft]) {
      (this.figures.get(id) ?? this.#joints.get(id))?.remove();
      this.figures.delete(id);
      this.#joints.delete(id);
    }
  }

  #restyle(id: number): void {
    const item = this.#world.body(id) ?? this.#world.soft.get(id);
    const old = this.figures.get(id);
    if (!item || !old) return;
    this.figures.set(id, this.#createFigure(item));
    old.remove();
  }

  #createFigure(item: Body | Soft): Figure {
    if ("type" in item) return createSoftFigure(item, this.#stage, this.#batches);
    if (item.shape.type === "plane") return new GroundFigure(item, this.#stage);
    return new BodyFigure(item, this.#world.meshes, this.#batches, this.#stage.root.position);
  }

  #joined(id: number | undefined): Joined | undefined {
    const body = this.#world.body(id ?? 0);
    const figure = this.figures.get(id ?? 0);
    return body && { body, extent: figure instanceof BodyFigure ? figure.extent : new Box3() };
  }
}
