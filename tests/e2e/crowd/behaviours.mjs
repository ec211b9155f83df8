// What a misbehaving visitor does on one visit. It uses bare sockets, and throws away what it reads, to spare the
// processor for the server. Every visit ends after a bounded count of messages and a bounded time.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { decode, encode } from "@msgpack/msgpack";
import WebSocket from "ws";
import { PATIENCE_MS } from "../support/serve.mjs";
import { ABUSES, lightOperation, malformed, upload } from "./abuses.mjs";

const TEXT = 0x81;
const BINARY = 0x82;
const CLOSE = 0x88;
const PING = 0x89;
const FIRST_FRAGMENT = 0x01;
const scratch = Buffer.alloc(1 << 16);

/** A client's WebSocket frame (RFC 6455, section 5.2), with a mask of zeros. */
function frame(first, payload, claimed = payload.length) {
  const head = Buffer.alloc(claimed < 126 ? 6 : claimed < 65536 ? 8 : 14);
  head[0] = first;
  head[1] = 0x80 | (claimed < 126 ? claimed : claimed < 65536 ? 126 : 127);
  if (head.length === 8) head.writeUInt16BE(claimed, 2);
  if (head.length === 14) head.writeBigUInt64BE(BigInt(claimed), 2);
  return Buffer.concat([head, payload]);
}

const json = (value) => Buffer.from(JSON.stringify(value));

/** One visit's sockets, all from one address to one world. */
export class Visit {
  #sockets = [];

  /** `stay` is the most milliseconds for which it holds a socket idle. With `transient`, its spawns leave with it. */
  constructor(settings) {
    Object.assign(this, settings);
  }

  head(method, path, ...headers) {
    const lines = [`${method} ${path} HTTP/1.1`, "Host: localhost", `X-Forwarded-For: ${this.address}`, ...headers];
    return `${lines.join("\r\n")}\r\n\r\n`;
  }

  /** Sends the text. `socket.answered` resolves to the first bytes of the answer, or to "" if there is none. */
  open(text, { reads = true } = {}) {
    let answer;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    const callback = (size) => {
      answer(scratch.toString("latin1", 0, Math.min(size, 12)));
      return reads;
    };
    const socket = connect({ port: this.port, host: "127.0.0.1", onread: { buffer: scratch, callback } });
    socket.on("error", () => {}).on("close", () => answer(""));
    socket.write(text);
    this.#sockets.push(socket);
    return Object.assign(socket, { answered });
  }

  request(method, path, body = Buffer.alloc(0), options = {}) {
    const head = this.head(method, path, `Content-Length: ${body.length}`);
    return this.open(Buffer.concat([Buffer.from(head), body]), options);
  }

  /** Its frames are few unless `query` asks for more, as the crowd has to read them. */
  async stream(query = "format=packed&rate=1", options = {}) {
    const key = `Sec-WebSocket-Key: ${"A".repeat(22)}==`;
    const upgrade = ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13", key];
    const socket = this.open(this.head("GET", `/worlds/${this.world}/stream?${query}`, ...upgrade), options);
    await this.within(socket.answered);
    return socket;
  }

  within(promise, milliseconds = this.stay) {
    return Promise.race([promise, sleep(milliseconds, "", { ref: false })]);
  }

  linger(share = 1) {
    return sleep(this.dice.between(0, share * this.stay));
  }

  end() {
    for (const socket of this.#sockets) {
      // Node cannot reset a socket that is being shut down, and then never closes it.
      const resets = this.dice.pick([false, true]) && !socket.writableEnded;
      socket[resets ? "resetAndDestroy" : "destroy"]();
    }
  }
}

const times = (count, make) => Promise.all(Array.from({ length: count }, make));
const anyQuery = (dice) =>
  `format=${dice.pick(["plain", "json", "packed"])}&velocities=${dice.whole(0, 1)}&rate=${dice.pick([1, 5, 20, 60])}`;

const makeTransient = (key, value) =>
  key === "bodies" || key === "soft" ? value.map((thing) => ({ ...thing, transient: true })) : value;

const abuseVisits = Object.entries(ABUSES).map(([name, make]) => [
  name,
  async (visit) => {
    const message = Buffer.from(JSON.stringify(make(visit.dice), visit.transient ? makeTransient : undefined));
    const posted = visit.request("POST", `/worlds/${visit.world}/commands`, message);
    const postedAt = performance.now();
    const socket = await visit.stream();
    for (let i = visit.dice.whole(0, 3); i > 0; i--) socket.write(frame(TEXT, message));
    visit.note(name, (await visit.within(posted.answered, PATIENCE_MS)).slice(9), performance.now() - postedAt);
    if (visit.dice.pick([true, false])) socket.end(frame(CLOSE, Buffer.from([3, 232])));
    await visit.linger(0.05);
  },
]);

export const BEHAVIOURS = {
  ...Object.fromEntries(abuseVisits),

  // Only a stream carries bytes, so this one reads what it gets, to find its reply.
  async "an upload"(visit) {
    const operation = upload(visit.dice);
    operation.bodies[0].transient = visit.transient;
    const message = Buffer.from(encode(operation));
    const url = `ws://127.0.0.1:${visit.port}/worlds/${visit.world}/stream?format=packed&rate=1`;
    const socket = new WebSocket(url, { headers: { "X-Forwarded-For": visit.address } });
    const answered = new Promise((resolve) => {
      socket.on("unexpected-response", (_, { statusCode }) => resolve(String(statusCode)));
      socket.on("error", () => {}).on("close", () => resolve(""));
      socket.on("open", () => socket.send(message));
      socket.on("message", (bytes) => {
        const { type, code } = decode(bytes);
        if (type === "ok" || type === "error") resolve(code ?? type);
      });
    });
    for (let i = visit.dice.whole(0, 3); i > 0; i--) (await visit.stream()).write(frame(BINARY, message));
    const sentAt = performance.now();
    visit.note("an upload", await visit.within(answered, PATIENCE_MS), performance.now() - sentAt);
    socket.terminate();
  },

  async "a flood"(visit) {
    const frames = Array.from({ length: 20 }, () => frame(TEXT, json(lightOperation(visit.dice))));
    const flood = Buffer.concat(Array(100).fill(frames).flat());
    const reads = visit.dice.pick([true, false]);
    await times(visit.dice.pick([1, 12]), async () => (await visit.stream(undefined, { reads })).write(flood));
    await visit.linger(0.2);
  },

  async "a flood of pings"(visit) {
    const pings = Buffer.concat(Array(20_000).fill(frame(PING, Buffer.alloc(125))));
    (await visit.stream(undefined, { reads: false })).write(pings);
    await visit.linger(0.2);
  },

  async "a flood over HTTP"(visit) {
    const post = () => visit.request("POST", `/worlds/${visit.world}/commands`, json(lightOperation(visit.dice)));
    await visit.within(times(60, () => post().answered));
  },

  async "malformed messages"(visit) {
    const socket = await visit.stream();
    for (let i = 0; i < 3; i++)
      socket.write(frame(visit.dice.pick([TEXT, BINARY]), malformed(visit.dice, visit.limit)));
    await visit.within(
      visit.request("POST", `/worlds/${visit.world}/commands`, malformed(visit.dice, visit.limit)).answered,
    );
  },

  async "malformed frames"(visit) {
    const { dice } = visit;
    await times(8, async () =>
      (await visit.stream()).write(
        frame(dice.whole(0, 255), Buffer.alloc(dice.whole(0, 200), 0xc0), dice.pick([3, 200, 2 ** 50])),
      ),
    );
    await visit.linger(0.05);
  },

  async "malformed requests"(visit) {
    const requests = [
      visit.head("GET", "/", `X: ${"x".repeat(100_000)}`),
      visit.head("GET", `/worlds/${"%".repeat(5000)}`),
      visit.head("POST", `/worlds/${visit.world}/commands`, "Content-Length: 99999999999999999999"),
      `${visit.head("POST", `/worlds/${visit.world}/commands`, "Transfer-Encoding: chunked")}fffffffff\r\n{`,
      visit.head("DELETE", `/worlds/${visit.world}`),
      visit.head("GET", `/worlds/${visit.world}`).repeat(200),
      malformed(visit.dice, 1e5),
    ];
    await visit.within(Promise.all(requests.map((text) => visit.open(text).answered)));
  },

  async "half-open requests"(visit) {
    const body = Buffer.alloc(visit.dice.pick([10, visit.limit - 1]), " ");
    for (let i = 0; i < 30; i++) visit.open(visit.dice.pick(["", "GET /worlds HTTP/1.1\r\nHost: loc"]));
    for (let i = 0; i < 3; i++) {
      visit.open(visit.head("POST", `/worlds/${visit.world}/commands`, `Content-Length: ${visit.limit}`)).write(body);
      (await visit.stream()).write(frame(FIRST_FRAGMENT, body));
    }
    await visit.linger();
  },

  async "stalled viewers"(visit) {
    await times(visit.dice.pick([4, 70]), () => visit.stream(anyQuery(visit.dice), { reads: false }));
    await visit.linger();
  },

  async "a reconnect storm"(visit) {
    for (let i = 0; i < 40; i++) {
      const socket = await visit.stream(anyQuery(visit.dice));
      await sleep(visit.dice.between(0, 20));
      socket.destroy();
      if (!(await visit.within(socket.answered))) return;
    }
  },

  async "unread downloads"(visit) {
    const world = `/worlds/${visit.world}`;
    const tree = () =>
      `${world}/tree?body=${visit.dice.whole(1, 4)}&tree=${visit.dice.pick(["medial", "obb"])}&depth=4`;
    const path = () => visit.dice.pick([world, world, tree(), `${world}/history`, "/worlds", "/metrics", "/carom.js"]);
    for (let i = 0; i < 40; i++) visit.request("GET", path(), undefined, { reads: false });
    await visit.linger(0.5);
  },
};
