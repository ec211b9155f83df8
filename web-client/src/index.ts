// Carom's client library, for browsers and Node.
export type { ConnectionState, ConnectOptions } from "./connection.ts";
export { CaromError } from "./error.ts";
export type { Body, Joint, Soft } from "./items.ts";
export type { Items } from "./replica.ts";
export { Server } from "./server.ts";
export type { Pointer, Role, TreeKind, TreeLevel, WorldSummary } from "./wire/messages.ts";
export type { BodyState, Operation } from "./wire/operations.ts";
export type {
  BodyDefinition,
  Field,
  Fragment,
  JointDefinition,
  Mesh,
  MeshUpload,
  Part,
  Pose,
  Quaternion,
  Reference,
  Scene,
  Shape,
  SoftDefinition,
  Vector,
} from "./wire/scene.ts";
export { connect, type World, type WorldEvents } from "./world.ts";
