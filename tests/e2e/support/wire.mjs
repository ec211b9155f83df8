// HTTP and the stream with nothing in between, for tests of the server itself.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { decode } from "@msgpack/msgpack";
import WebSocket from "ws";
import { defaultToken, floor, PATIENCE_MS } from "./serve.mjs";

export const ball = (keys = {}) => ({ shape: { type: "sphere", radius: 0.5 }, position: [0, 0.5, 0], ...keys });
const spinner = ball({ name: "spinner", motion: "kinematic", position: [-9, 3, 0], angular_velocity: [0, 1, 0] });

/** A world in which something always moves. */
export const lively = (...bodies) => ({ bodies: [floor, spinner, ...bodies] });

/** Many moving bodies that cost a step next to nothing. */
export const swarm = (side) =>
  lively({ ...spinner, name: "swarm", position: [0, 9, 0], repeat: { count: [side, 1, side], step: [2, 0, 2] } });

function withToken(server, options) {
  const token = defaultToken(server.url);
  return token ? { ...options, headers: { Authorization: `Bearer ${token}`, ...options.headers } } : options;
}

/** A `body` that is no string or buffer goes as JSON. The other options are those of Node's `request`. */
export async function http(server, method, path, body, options = {}) {
  const send = server.url.startsWith("https") ? secureRequest : plainRequest;
  const request = send(new URL(path, server.url), { method, agent: false, ...withToken(server, options) });
  request.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  // A refusal can come before the body has gone.
  const [[response]] = await Promise.all([once(request, "response"), once(request, "finish")]);
  const chunks = [];
  for await (const chunk of response) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  const isJson = response.headers["content-type"] === "application/json" && !response.headers["content-encoding"];
  const json = isJson && bytes.length ? JSON.parse(bytes) : undefined;
  return { status: response.statusCode, headers: response.headers, bytes, json };
}

/** The value on the line of /metrics that starts with `name`. */
export async function metric(server, name, prefix = "carom") {
  const lines = String((await http(server, "GET", "/metrics")).bytes).split("\n");
  return Number(lines.find((line) => line.startsWith(`${prefix}_${name} `))?.split(" ")[1]);
}

class Stream {
  /** All that has come, in order. Each has its `size` in bytes added. */
  messages = [];
  #next = 0;
  #seq = 0;

  constructor(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", resolve));
    socket.on("message", (bytes, isBinary) => {
      this.messages.push({ ...(isBinary ? decode(bytes) : JSON.parse(bytes)), size: bytes.length });
      socket.emit("news");
    });
    socket.on("close", () => socket.emit("news"));
  }

  async #find(from, accepts) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let index = from; ; await once(this.socket, "news")) {
      for (; index < this.messages.length; index++) if (accepts(this.messages[index])) return index;
      assert.notEqual(this.socket.readyState, WebSocket.CLOSED, "the server closed the stream");
      assert.ok(Date.now() < deadline, `gave up waiting for ${accepts}`);
    }
  }

  /** The first fitting message after the one that this last returned. */
  async next(type, where = () => true) {
    this.#next = 1 + (await this.#find(this.#next, (message) => message.type === type && where(message)));
    return this.messages[this.#next - 1];
  }

  all(type) {
    return this.messages.filter((message) => message.type === type);
  }

  /** Resolves to the reply, whether `ok` or `error`. */
  async ask(op, fields = {}) {
    const seq = ++this.#seq;
    this.socket.send(JSON.stringify({ op, seq, ...fields }));
    return this.messages[await this.#find(this.messages.length, (message) => message.seq === seq)];
  }

  async do(op, fields) {
    const reply = await this.ask(op, fields);
    assert.equal(reply.type, "ok", JSON.stringify(reply));
    return reply;
  }
}

/** Rejects with the HTTP status as the error's `status` if the server refuses. The options are those of `ws`. */
export async function watch(t, server, query = "format=json", { world = "w", ...options } = {}) {
  const url = new URL(`worlds/${world}/stream?${query}`, server.url.replace("http", "ws"));
  const socket = new WebSocket(url, withToken(server, options));
  const stream = new Stream(socket);
  t.after(() => socket.terminate());
  await new Promise((resolve, reject) => {
    socket.on("open", resolve).on("error", reject);
    socket.on("unexpected-response", (_, { statusCode }) => {
      reject(Object.assign(new Error(`refused with ${statusCode}`), { status: statusCode }));
      socket.terminate(); // The server would keep the connection open for another request.
    });
  });
  return stream;
}
