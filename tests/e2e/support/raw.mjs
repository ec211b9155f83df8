// A socket to the server on which a test writes HTTP and WebSocket frames byte for byte.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectSecurely } from "node:tls";
import { PATIENCE_MS } from "./serve.mjs";

export const [CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG, FINAL] = [0, 1, 2, 8, 9, 10, 0x80];

/** A client's frame. `first` is its first byte. */
export function frame(first, content = "") {
  const payload = Buffer.from(content);
  const mask = [0x37, 0xfa, 0x21, 0x3d];
  const length = Buffer.alloc(payload.length < 126 ? 0 : payload.length < 65536 ? 2 : 8);
  if (length.length) length.writeUIntBE(payload.length, length.length > 2 ? 2 : 0, Math.min(length.length, 6));
  const second = 0x80 | { 0: payload.length, 2: 126, 8: 127 }[length.length];
  return Buffer.from([first, second, ...length, ...mask, ...payload.map((byte, i) => byte ^ mask[i % 4])]);
}

export const closeFrame = (code, reason = "") => frame(FINAL | CLOSE, [code >> 8, code & 255, ...Buffer.from(reason)]);

export class RawSocket {
  #input = Buffer.alloc(0);
  #ended = false;

  /** With `ca`, it speaks TLS. */
  constructor(t, { port }, ca) {
    this.socket = (ca ? connectSecurely : connect)({ port, host: "127.0.0.1", ca }).setNoDelay();
    t.after(() => this.socket.destroy());
    this.socket.on("data", (bytes) => {
      this.#input = Buffer.concat([this.#input, bytes]);
      this.socket.emit("news");
    });
    this.socket.on("error", () => {});
    this.socket.on("close", () => {
      this.#ended = true;
      this.socket.emit("news");
    });
  }

  /** A string goes as one byte a character. Resolves once the kernel has it. */
  send(bytes) {
    return new Promise((resolve) => this.socket.write(bytes, "latin1", resolve));
  }

  /** Waits until `condition` holds or the server closes, and resolves to whether it holds. */
  async #until(condition) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!condition() && !this.#ended)
      await once(this.socket, "news", { signal }).catch(() => signal.throwIfAborted());
    return condition();
  }

  async #take(size) {
    assert.ok(await this.#until(() => this.#input.length >= size), "the server closed in the middle of a message");
    const bytes = this.#input.subarray(0, size);
    this.#input = this.#input.subarray(size);
    return bytes;
  }

  async response({ headOnly } = {}) {
    assert.ok(await this.#until(() => this.#input.includes("\r\n\r\n")), "the server closed with no response");
    const [line, ...fields] = String(await this.#take(this.#input.indexOf("\r\n\r\n") + 4))
      .trim()
      .split("\r\n");
    assert.match(line, /^HTTP\/1\.1 \d{3} \w/);
    const headers = new Headers(fields.map((field) => /^(.*?): (.*)/.exec(field).slice(1)));
    const body = String(await this.#take(headOnly ? 0 : Number(headers.get("content-length"))));
    return { status: Number(line.split(" ")[1]), headers, body };
  }

  /** The server's next frame, or undefined once it has closed. */
  async frame() {
    if (!(await this.#until(() => this.#input.length > 0))) return undefined;
    const [first, second] = await this.#take(2);
    assert.ok(second < 127, "the server's frames are unmasked, and under 64 KiB");
    const payload = await this.#take(second < 126 ? second : (await this.#take(2)).readUInt16BE());
    return { opcode: first & 15, payload };
  }

  /** Resolves to all that comes until the server closes. */
  async rest() {
    await this.#until(() => false);
    return String(this.#input);
  }
}
