// Carom's client library, for browsers and Node.
export type { ConnectionState, ConnectOptions } from "./connection.ts";
export { CaromError } from "./error.ts";
export type { Body, Joint, Soft } from "./items.ts";
export type { Correction } from "./prediction/predictor.ts";
export type { Items } from "./replica.ts";
export { Server } from "./server.ts";
export type {
  Departure,
  Player,
  PlayerMessage,
  Pointer,
  Role,
  Ticket,
  TreeKind,
  TreeLevel,
  WorldSummary,
} from "./wire/messages.ts";
export type { BodyState, Input, JointState, Operation, View, WheelState } from "./wire/operations.ts";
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
  Vehicle,
  Wheel,
} from "./wire/scene.ts";
export { connect, type JoinOptions, join, type World, type WorldEvents } from "./world.ts";
