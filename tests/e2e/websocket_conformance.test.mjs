// The server against RFC 6455, on raw sockets.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { makeCertificate } from "./support/certificate.mjs";
import { BINARY, CLOSE, CONTINUATION, closeFrame, FINAL, frame, PING, PONG, RawSocket, TEXT } from "./support/raw.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";
import { ball, http, metric, swarm, watch } from "./support/wire.mjs";

const server = await serve({ after }, { w: { bodies: [floor] } });

// The key and its answer are the example of section 1.3.
const ACCEPT = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";
function handshake({ line = "GET /worlds/w/stream?format=json HTTP/1.1", ...changes } = {}) {
  const headers = {
    Host: "localhost",
    Upgrade: "websocket",
    Connection: "Upgrade",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec-WebSocket-Version": "13",
    ...changes,
  };
  const fields = Object.entries(headers).filter(([, value]) => value !== undefined);
  return `${line}\r\n${fields.map((field) => `${field.join(": ")}\r\n`).join("")}\r\n`;
}

const PROTOCOL = "Sec-WebSocket-Protocol";
for (const [what, changes, status, headers = {}] of [
  ["a plain handshake", {}, 101, { "Sec-WebSocket-Accept": ACCEPT, [PROTOCOL]: null }],
  ["lists, in any case", { Connection: "keep-alive, uPGRADE", Upgrade: "WebSocket" }, 101],
  ["an extension", { "Sec-WebSocket-Extensions": "permessage-deflate" }, 101, { "Sec-WebSocket-Extensions": null }],
  ["unknown subprotocols", { [PROTOCOL]: "chat, CAROM" }, 101, { [PROTOCOL]: null }],
  ["our subprotocol among others", { [PROTOCOL]: "chat,carom , x" }, 101, { [PROTOCOL]: "carom" }],
  ["a token, which is not echoed", { [PROTOCOL]: `carom.token.${server.token}` }, 101, { [PROTOCOL]: null }],
  ["a wrong token", { [PROTOCOL]: "carom, carom.token.wrong" }, 401],
  ["another version", { "Sec-WebSocket-Version": "8" }, 426, { "Sec-WebSocket-Version": "13" }],
  ["no version", { "Sec-WebSocket-Version": undefined }, 426],
  ["no Connection header", { Connection: undefined }, 426, { Upgrade: "websocket" }],
  ["HTTP/1.0", { line: "GET /worlds/w/stream HTTP/1.0" }, 426],
  ["another method", { line: "POST /worlds/w/stream HTTP/1.1" }, 405],
  ["another path", { line: "GET /worlds/w HTTP/1.1" }, 404],
  ["no key", { "Sec-WebSocket-Key": undefined }, 400],
  ["a short key", { "Sec-WebSocket-Key": "c2hvcnQ=" }, 400],
  ["a key that is not base64", { "Sec-WebSocket-Key": `${"!".repeat(22)}==` }, 400],
  ["a body", { "Content-Length": "5" }, 400],
]) {
  test(`4.2: ${what} gets ${status}`, async (t) => {
    const socket = new RawSocket(t, server);
    await socket.send(handshake(changes));
    const response = await socket.response();
    assert.equal(response.status, status, response.body);
    for (const [name, value] of Object.entries(headers)) assert.equal(response.headers.get(name), value);
  });
}

/** What the server says until it closes, leaving out what it sends unasked. It answers a Close frame if `polite`. */
async function answers(socket, polite) {
  const heard = [];
  for (let next = await socket.frame(); next; next = await socket.frame()) {
    const { opcode, payload } = next;
    if (opcode === PONG) heard.push(`pong ${payload}`);
    if (opcode === CLOSE) heard.push(`close ${payload.length ? payload.readUInt16BE() : "bare"}`);
    if (opcode === CLOSE && polite) socket.send(frame(FINAL | CLOSE, payload));
    const reply = /^{"type":"(ok|error)"/.exec(payload)?.[1];
    if (!reply) continue;
    heard.push(reply);
    socket.send(closeFrame(1000));
  }
  return heard;
}

const OP = '{"op":"ping"}';
const ACCENTED = Buffer.from('{"op":"get","body":"é"}');
const [OK, ERROR] = ["ok", "error"].map((reply) => [reply, "close 1000"]);
const FAULT = ["close 1002"];

for (const [what, frames, expected] of [
  ...[125, 126, 65535, 65536].map((size) => [`5.2: ${size} bytes`, [frame(FINAL | TEXT, OP.padEnd(size))], OK]),
  ["5.2: an empty message", [frame(FINAL | BINARY)], ERROR],
  ["5.1: no mask", [[FINAL | TEXT, OP.length], OP], FAULT],
  ...[0x10, 0x20, 0x40].map((bit) => [`5.2: the reserved bit ${bit}`, [frame(FINAL | bit | TEXT, OP)], FAULT]),
  ...[3, 7, 11, 15].map((opcode) => [`5.2: the reserved opcode ${opcode}`, [frame(FINAL | opcode)], FAULT]),
  ["5.2: a length with its top bit set", [[FINAL | TEXT, 255, 128, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]], FAULT],
  ["5.4: fragments, some empty", [frame(TEXT), frame(CONTINUATION, OP), frame(FINAL | CONTINUATION)], OK],
  ["5.4: a ping between fragments", [frame(TEXT, OP), frame(FINAL | PING, "a"), frame(FINAL, " ")], ["pong a", ...OK]],
  ["5.4: a continuation of nothing", [frame(FINAL | CONTINUATION, OP)], FAULT],
  ["5.4: a message within a message", [frame(TEXT, "{"), frame(FINAL | TEXT, OP)], FAULT],
  ["5.5: a fragmented ping", [frame(PING, "a"), frame(FINAL, "b")], FAULT],
  ["5.5: a ping of 126 bytes", [frame(FINAL | PING, "a".repeat(126))], FAULT],
  ["5.5.1: a Close frame with a reason", [closeFrame(3000, "done")], ["close 3000"]],
  ["5.5.1: an empty Close frame", [frame(FINAL | CLOSE)], ["close bare"]],
  ["5.5.1: half a status code", [frame(FINAL | CLOSE, [3])], FAULT],
  ["5.5.1: frames after Close", [closeFrame(1000), frame(FINAL | PING), closeFrame(1001)], ["close 1000"]],
  [
    "5.5.2: pings",
    [frame(FINAL | PING), frame(FINAL | PING, "b"), closeFrame(1000)],
    ["pong ", "pong b", "close 1000"],
  ],
  ["5.5.3: a pong that nobody asked for", [frame(FINAL | PONG, "a"), frame(FINAL | TEXT, OP)], OK],
  ...[999, 1005, 1006, 2000].map((code) => [`7.4: the status code ${code}`, [closeFrame(code)], FAULT]),
  [
    "8.1: a character across fragments",
    [frame(TEXT, ACCENTED.subarray(0, -3)), frame(FINAL, ACCENTED.subarray(-3))],
    ERROR,
  ],
  ["8.1: text that is not UTF-8", [frame(FINAL | TEXT, [0x22, 0xed, 0xa0, 0x80, 0x22])], ["close 1007"]],
  ["8.1: a reason that is not UTF-8", [closeFrame(1000, [0xff])], ["close 1007"]],
]) {
  test(`${what}: ${expected.join(", ")}`, async (t) => {
    const socket = new RawSocket(t, server);
    await socket.send(handshake());
    assert.equal((await socket.response()).status, 101);
    socket.send(Buffer.concat(frames.map((bytes) => Buffer.from(bytes))));
    assert.deepEqual(await answers(socket), expected);
  });
}

test("a frame may come with the handshake, or a byte at a time", async (t) => {
  const bytes = Buffer.concat([Buffer.from(handshake()), frame(FINAL | TEXT, OP.padEnd(200))]);
  for (const pieces of [[bytes], [...bytes].map((byte) => Buffer.of(byte))]) {
    const socket = new RawSocket(t, server);
    for (const piece of pieces) await socket.send(piece).then(() => new Promise(setImmediate));
    assert.equal((await socket.response()).status, 101);
    assert.deepEqual(await answers(socket), OK);
  }
});

for (const polite of [true, false]) {
  test(`a deleted world sends one Close frame to a client that ${polite ? "answers" : "ignores"} it`, async (t) => {
    await http(server, "PUT", "/worlds/brief", {});
    const socket = new RawSocket(t, server);
    await socket.send(handshake({ line: "GET /worlds/brief/stream?format=json HTTP/1.1" }));
    await socket.response();
    await http(server, "DELETE", "/worlds/brief");
    assert.deepEqual(await answers(socket, polite), ["close 4404"]);
  });
}

test("every message before a Close frame is performed, however many wait", async (t) => {
  const own = await serve(t, { w: { gravity: [0, 0, 0] } });
  const socket = new RawSocket(t, own);
  await socket.send(handshake());
  await socket.response();
  const spawn = (i) =>
    frame(FINAL | TEXT, JSON.stringify({ op: "spawn", bodies: [ball({ position: [2 * i, 0, 0] })] }));
  socket.send(Buffer.concat([...Array.from({ length: 200 }, (_, i) => spawn(i)), closeFrame(1000)]));
  await eventually(async () => (await metric(own, 'bodies{world="w"}')) === 200);
});

test("a client that pings and never reads is no longer read, and then dropped", async (t) => {
  const own = await serve(t, { w: {} }, ["--stall-timeout", "2"]);
  const socket = new RawSocket(t, own);
  await socket.send(handshake());
  await socket.response();
  socket.socket.pause();
  const pings = Buffer.concat(Array(8000).fill(frame(FINAL | PING, "a".repeat(125))));
  let megabytes = 0;
  while (!(await socket.send(pings))) assert.ok(++megabytes < 100, "the server buffers pongs without end");
  await eventually(async () => (await metric(own, 'viewers{world="w"}')) === 0);
});

test("a client that stops in the middle of a message is dropped, even if it answers pings", async (t) => {
  const own = await serve(t, { w: {} }, ["--stall-timeout", "2"]);
  const { socket, closed } = await watch(t, own);
  socket.send("{", { fin: false });
  await eventually(() => socket.readyState === socket.CLOSED);
  assert.equal(await closed, 1006);
});

for (const secure of [false, true]) {
  test(`connections that are cut at any byte leave nothing behind${secure ? ", over TLS" : ""}`, async (t) => {
    const { flags, ca } = secure ? makeCertificate(t) : {};
    const own = await serve(t, { w: swarm(20) }, flags);
    const post = `POST /worlds/w/commands HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${OP.length}\r\n\r\n${OP}`;
    const save = "GET /worlds/w HTTP/1.1\r\nHost: localhost\r\n\r\n";
    const frames = [frame(TEXT, OP), frame(FINAL | PING), frame(FINAL, " "), closeFrame(1000)];
    const talk = Buffer.concat([Buffer.from(post + save + handshake()), ...frames]);
    for (let length = 1; length <= talk.length; length += secure ? 3 : 1) {
      const raw = new RawSocket(t, own, ca);
      await raw.send(talk.subarray(0, length));
      if (length > post.length && length % 5 === 0) await raw.response();
      raw.socket[length % 2 ? "end" : "destroy"]();
    }
    const metrics = async () => String((await http(own, "GET", "/metrics", undefined, { ca })).bytes);
    await eventually(async () => /viewers{world="w"} 0\n.*carom_sockets 1\n/s.test(await metrics()));
    assert.equal(await own.stop(), 0, own.log);
  });
}
