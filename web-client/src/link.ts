// One WebSocket: bytes to messages, and operations to their replies.
import { encode } from "@msgpack/msgpack";
import { CaromError } from "./error.ts";
import { bodiesOf, type Copies } from "./packed/copies.ts";
import { PackedDecoder } from "./packed/decoder.ts";
import { decodeMessage } from "./wire/decode.ts";
import type { ErrorReply, Message } from "./wire/messages.ts";

type Incoming =
  | Exclude<Message, { type: "frame" | "added" }>
  | (Extract<Message, { type: "added" }> & { copies?: Copies[] })
  | { type: "frame"; tick: number; key: boolean; data: Uint8Array }
  | { type: "ok"; seq: number }
  | ({ type: "error"; seq?: number } & ErrorReply);

export interface LinkListener {
  message(message: Message, bytes: number): void;
  /** With the WebSocket's close code and reason, if the other side sent them. */
  lost(code?: number, reason?: string): void;
  /** The server sent what this client cannot read. The link is closed, and a new one would meet the same. */
  failed(error: CaromError): void;
}

/** A server sends a frame at least once a second. Checks are counted, not time, so a page that was frozen keeps its link. */
const CHECK_MS = 3000;
const SILENT_CHECKS = 5;

/** The close codes for a message that breaks the protocol, is not UTF-8, or is too large (RFC 6455, section 7.4.1). */
const UNREADABLE_CODES = [1002, 1007, 1009];

export const disconnected = (): CaromError =>
  new CaromError({ code: "disconnected", message: "not connected to the world" });

export class Link {
  readonly #socket: WebSocket;
  readonly #listener: LinkListener;
  readonly #decoder = new PackedDecoder();
  readonly #pending = new Map<number, { resolve(reply: object): void; reject(error: CaromError): void }>();
  #seq = 0;
  #largestMessage = Number.POSITIVE_INFINITY;
  #silentChecks = 0;
  #heard = false;
  readonly #watchdog = setInterval(() => this.#check(), CHECK_MS);

  constructor(socket: WebSocket, listener: LinkListener) {
    this.#socket = socket;
    this.#listener = listener;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code, reason }) => {
      if (UNREADABLE_CODES.includes(code)) this.#fail(new Error(`the socket closed with code ${code}`));
      else this.#lose(code, reason);
    };
    // A close follows every error. Only the `ws` package says more, such as that a message is over its `maxPayload`.
    socket.onerror = (event) => {
      const { error } = event as ErrorEvent;
      if (String(error?.code).startsWith("WS_ERR_")) this.#fail(error);
    };
  }

  async ask(operation: object): Promise<object> {
    if (this.#socket.readyState !== this.#socket.OPEN) throw disconnected();
    const seq = ++this.#seq;
    const bytes = encode({ ...operation, seq }, { ignoreUndefined: true });
    if (bytes.length > this.#largestMessage) {
      const message = `the message has ${bytes.length} bytes, and this server takes at most ${this.#largestMessage}`;
      throw new CaromError({ code: "too_large", message });
    }
    this.#socket.send(bytes);
    return new Promise((resolve, reject) => this.#pending.set(seq, { resolve, reject }));
  }

  close(): void {
    clearInterval(this.#watchdog);
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.onerror = () => {}; // Without a listener, Node would throw.
    this.#socket.close();
    for (const { reject } of this.#pending.values()) reject(disconnected());
    this.#pending.clear();
  }

  #lose(code?: number, reason?: string): void {
    this.close();
    this.#listener.lost(code, reason);
  }

  #fail(cause: unknown): void {
    this.close();
    const reason = cause instanceof Error ? cause.message : String(cause);
    const message = `cannot read what the server sent: ${reason}`;
    this.#listener.failed(Object.assign(new CaromError({ code: "unreadable", message }), { cause }));
  }

  /** A handshake that hangs counts as silence. The wait for the first message does not, since that may be huge. */
  #check(): void {
    const loading = !this.#heard && this.#socket.readyState === this.#socket.OPEN;
    if (!loading && ++this.#silentChecks > SILENT_CHECKS) this.#lose();
  }

  #receive(data: ArrayBuffer): void {
    this.#silentChecks = 0;
    this.#heard = true;
    try {
      const message = this.#read(decodeMessage(data) as Incoming);
      if (message) this.#listener.message(message, data.byteLength);
    } catch (cause) {
      this.#fail(cause);
    }
  }

  #read(incoming: Incoming): Message | undefined {
    switch (incoming.type) {
      case "frame":
        return { type: "frame", tick: incoming.tick, ...this.#decoder.decode(incoming.data, incoming.key) };
      case "added": {
        const { copies, ...added } = incoming;
        return copies ? { ...added, bodies: bodiesOf(copies) } : added;
      }
      case "ok":
      case "error":
        this.#settle(incoming);
        return undefined;
      case "hello":
        this.#largestMessage = incoming.limits.message_size;
        return incoming;
      default:
        return incoming;
    }
  }

  /** The error for a message that the server could not parse has no `seq`. Replies are in order, so it is the oldest's. */
  #settle(reply: Incoming & { type: "ok" | "error" }): void {
    const seq = reply.seq ?? this.#pending.keys().next().value ?? 0;
    const request = this.#pending.get(seq);
    this.#pending.delete(seq);
    if (reply.type === "ok") request?.resolve(reply);
    else request?.reject(new CaromError(reply));
  }
}
