import type { ErrorReply } from "./wire/messages.ts";

/** An error from the server, or a failure of the connection (`unreachable`, `disconnected`, `unreadable`). */
export class CaromError extends Error {
  override readonly name = "CaromError";
  readonly code: string;
  /** The field at fault, such as `bodies[0].shape.radius`. It may be empty. */
  readonly path: string;
  /** The HTTP status, if the error came with one. */
  readonly status: number | undefined;

  constructor({ code, message, path = "" }: ErrorReply, status?: number) {
    super(path && !message.includes(path) ? `${path}: ${message}` : message);
    this.code = code;
    this.path = path;
    this.status = status;
  }
}
