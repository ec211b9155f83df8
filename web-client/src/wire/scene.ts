// Scenes, as files hold them and the server sends them. docs/scenes.md gives each key's unit and default.

export type Vector = [x: number, y: number, z: number];
export type Quaternion = [x: number, y: number, z: number, w: number];
export type Range = [low: number, high: number];

/** The name or id of a body, joint or soft body. */
export type Reference = string | number;

export interface Pose {
  position: Vector;
  rotation: Quaternion;
}

export interface Mesh {
  vertices: Vector[];
  triangles: [number, number, number][];
}

/** A model file for the server to read, as a mesh in `spawn`. */
export interface MeshUpload {
  /** File names and their bytes: the model, then any files that it names. */
  upload: Record<string, Uint8Array>;
  /** Centres the mesh, and scales its longest side to this length. */
  fit?: number;
}

export type Field = Partial<Pose> &
  (
    | { type: "sphere"; radius: number }
    | { type: "box"; size: Vector }
    | { type: "cylinder"; radius: number; height: number }
    | { type: "torus"; radius: number; tube: number }
    | { type: "julia"; c: [number, number, number, number]; iterations?: number }
    | { type: "union" | "subtract" | "intersect"; of: Field[]; blend?: number }
  );

export interface Noise {
  seed?: number;
  amplitude?: number;
  wavelength?: number;
  octaves?: number;
  resolution?: number;
}

export type Collider = "exact" | "parts" | "spheres" | "voxels" | "hull";

/** What a part may have of its own, in place of its body's. */
interface Material {
  density?: number;
  friction?: number;
  restitution?: number;
  group?: number;
  mask?: number;
  sensor?: boolean;
}

export interface Part extends Partial<Pose>, Material {
  shape: Shape;
}

/** From the server, a shape that is not a primitive has `mesh`: the name of the triangles to draw it with. */
export type Shape =
  | { type: "sphere"; radius: number }
  | { type: "box"; size: Vector }
  | { type: "capsule"; radius: number; length: number }
  | { type: "cylinder"; radius: number; height: number }
  | { type: "plane" }
  | { type: "compound"; parts: Part[] }
  | { type: "mesh"; mesh: string; scale?: number; collider?: Collider; thickness?: number }
  | { type: "hull"; points: Vector[]; mesh?: string }
  | { type: "heightfield"; size: [x: number, z: number]; heights?: number[][]; noise?: Noise; mesh?: string }
  | { type: "implicit"; field: Field; mesh?: string }
  | { type: "voxels"; cell: number; filled: Vector[]; mesh?: string };

export type Integrator = "euler" | "forward_euler" | "midpoint" | "rk4";

/** What bodies, joints and soft bodies have in common. */
export interface Label {
  id?: number;
  name?: string;
  color?: string;
  data?: unknown;
  access?: "all" | "owner" | "admin";
  owner?: number;
  transient?: boolean;
  spawned?: boolean;
  /** These two appear only in stored worlds. */
  orphaned?: boolean;
  by_player?: boolean;
}

export interface Wheel {
  position: Vector;
  radius: number;
  width?: number;
  steer?: number;
  drive?: boolean;
  grip?: number;
}

/** docs/vehicles.md gives each key's unit and default. */
export interface Vehicle {
  wheels: Wheel[];
  max_torque?: number;
  max_power?: number;
  top_speed?: number;
  differential?: number;
  brake_torque?: number;
  steer_time?: number;
  frequency?: number;
  damping_ratio?: number;
  travel?: number;
  anti_roll?: number;
  peak_slip?: number;
  sliding_grip?: number;
  rolling_resistance?: number;
  drag?: number;
  downforce?: number;
  traction_control?: boolean;
  anti_lock?: boolean;
}

export interface BodyDefinition extends Label, Partial<Pose>, Material {
  shape: Shape;
  /** The name of the player whose `input` drives it. */
  controller?: string;
  /** Only these players and teams, and admins, know of it. */
  visible_to?: string[];
  /** As `data`, for its controller, the rules and admins. */
  private_data?: unknown;
  motion?: "dynamic" | "static" | "kinematic" | "walker";
  velocity?: Vector;
  angular_velocity?: Vector;
  mass?: number;
  /** Three moments, or three rows. */
  inertia?: Vector | [Vector, Vector, Vector];
  center_of_mass?: Vector;
  rolling_resistance?: number;
  linear_damping?: number;
  angular_damping?: number;
  gravity_scale?: number;
  force?: Vector;
  torque?: Vector;
  local_force?: Vector;
  local_torque?: Vector;
  surface_velocity?: Vector;
  lock?: ("x" | "y" | "z" | "rx" | "ry" | "rz")[];
  stiffness?: number;
  water?: { density?: number; drag?: number };
  path?: { keys: (Partial<Pose> & { time: number })[]; loop?: boolean };
  walk?: [vx: number, vz: number];
  step_height?: number;
  max_slope?: number;
  acceleration?: number;
  air_control?: number;
  speed?: number;
  jump_speed?: number;
  move_force?: number;
  vehicle?: Vehicle;
  throttle?: number;
  steer?: number;
  brake?: number;
  break_impulse?: number;
  pieces?: number;
  repeat?: { count: Vector; step: Vector };
}

export interface Motor {
  speed?: number;
  max_force?: number;
  /** An angle or a travel, or on a ball joint a rotation. */
  target?: number | Pose["rotation"];
  stiffness?: number;
  damping?: number;
}

export interface JointDefinition extends Label {
  type: "fixed" | "ball" | "hinge" | "slider" | "distance" | "universal" | "gear" | "pulley";
  a: Reference;
  b?: Reference;
  anchor?: Vector;
  anchor_b?: Vector;
  axis?: Vector;
  frame_a?: Partial<Pose>;
  frame_b?: Partial<Pose>;
  collide?: boolean;
  break_force?: number;
  break_torque?: number;
  friction?: number;
  axis_b?: Vector;
  ratio?: number;
  pulley_a?: Vector;
  pulley_b?: Vector;
  cone?: number;
  twist?: Range;
  limits?: Range;
  motor?: Motor;
  angle?: number;
  length?: number;
  stiffness?: number;
  damping?: number;
}

interface SoftCommon extends Label {
  friction?: number;
  velocity?: Vector;
  integrator?: Integrator | "implicit";
  points?: Vector[];
  velocities?: Vector[];
  pins?: (number | { point: number; body?: Reference; anchor?: Vector })[];
  mass?: number;
  bend?: number;
  stiffness?: number;
}

/** From the server, a solid has `triangles` over its points. */
export type SoftDefinition = SoftCommon &
  (
    | { type: "springs"; springs?: [i: number, j: number, stiffness: number, damping?: number, length?: number][] }
    | { type: "rope"; from: Vector; to: Vector; segments?: number; radius?: number }
    | { type: "hair"; body: Reference; strands?: number; length?: number; segments?: number; radius?: number }
    | { type: "cloth"; origin: Vector; u: Vector; v: Vector; resolution?: [nu: number, nv: number]; thickness?: number }
    | (Partial<Pose> & {
        type: "solid";
        shape: Shape;
        young?: number;
        poisson?: number;
        density?: number;
        modes?: number;
        triangles?: Mesh["triangles"];
      })
  );

/** The part of a scene that `spawn` takes. */
export interface Fragment<MeshSource = Mesh> {
  meshes?: Record<string, MeshSource>;
  bodies?: BodyDefinition[];
  joints?: JointDefinition[];
  soft?: SoftDefinition[];
}

/** Who may take part in a world, and what they may do. */
export interface PlayerSettings {
  ops?: string[];
  rates?: Record<string, number>;
  max_owned?: number;
  linger?: number;
  view?: number;
  seats?: number;
  teams?: string[];
  rooms?: { max?: number; empty?: number };
}

/** Lua source; errors call it by its `name`. */
export type RulesSource = string | { source: string; name?: string };

/** What rules keep in `world.state`. */
export type RulesState = Record<string, unknown>;

/** The keys of a scene that `configure` can change. */
export interface Settings {
  data?: unknown;
  gravity?: Vector;
  wind?: Vector;
  rate?: number;
  substeps?: number;
  bounce_threshold?: number;
  sleep?: boolean;
  integrator?: Integrator;
  budget?: number;
  bounds?: [min: Vector, max: Vector];
  max_spawned?: number;
}

export interface Scene extends Fragment, Settings {
  version?: number;
  tick?: number;
  clock?: { offset?: number; last_rate?: number };
  next_id?: number;
  players?: PlayerSettings;
  rules?: RulesSource | { source: string; name?: string; state?: RulesState; runtime?: RulesState };
  script?: { time: number; every?: number; op: string; [field: string]: unknown }[];
}
