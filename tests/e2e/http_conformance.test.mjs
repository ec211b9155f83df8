// The server against RFC 9110 (HTTP semantics) and RFC 9112 (HTTP/1.1), on raw sockets.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { makeCertificate } from "./support/certificate.mjs";
import { RawSocket } from "./support/raw.mjs";
import { eventually, serve } from "./support/serve.mjs";
import { ball, http, lively, metric } from "./support/wire.mjs";

const server = await serve({ after }, { w: lively() }, ["--max-message-size", "100K"]);

const HOST = "Host: localhost\r\n";
const get = (target, headers = "") => `GET ${target} HTTP/1.1\r\n${HOST}${headers}\r\n`;
const post = (headers, body = "") => `POST /worlds/w/commands HTTP/1.1\r\n${HOST}${headers}\r\n\r\n${body}`;
const PING = '{"op":"ping"}';
const sized = (body = PING) => post(`Content-Length: ${body.length}`, body);
const chunked = (body) => post("Transfer-Encoding: chunked", body);
const chunks = (...parts) => `${parts.map((part) => `${part.length.toString(16)}\r\n${part}\r\n`).join("")}0\r\n\r\n`;
const [OPEN, CLOSED] = ["stays open", "closes"];

// What is sent, the status that it gets, what becomes of the connection, and headers that the response must have.
const CASES = [
  ["9112 2.2: an empty line before the request", `\r\n${get("/healthz")}`, 200, OPEN],
  ["9112 2.2: a bare CR in a header", get("/healthz", "A: b\rC: d\r\n"), 400, CLOSED],
  ["9112 2.2: a bare CR for an empty value", get("/healthz", "A:\rContent-Length: 0\r\n"), 400, CLOSED],
  ["9112 2.2: space before the first header", `GET /healthz HTTP/1.1\r\n ${HOST}\r\n`, 400, CLOSED],
  ["9112 2.3: HTTP/1.0", "GET /healthz HTTP/1.0\r\n\r\n", 200, CLOSED],
  ["9112 2.3: another major version", `GET /healthz HTTP/2.0\r\n${HOST}\r\n`, 505, CLOSED],
  ["9112 3: no request line", "\x16\x03\x01\x02\x00\x01\r\n\r\n", 400, CLOSED],
  ["9112 3: a space in the target", get("/healthz x"), 400, CLOSED],
  ["9112 3: a zero in the target", get("/healthz\0x"), 400, CLOSED],
  ["9112 3: a target of 8,000 bytes", get(`/healthz?${"a".repeat(8000)}`), 200, OPEN],
  ["9112 3: a target past the limit", get(`/${"a".repeat(40_000)}`), 414, CLOSED],
  ["9112 3.2: no Host", "GET /healthz HTTP/1.1\r\n\r\n", 400, CLOSED],
  ["9112 3.2: two Hosts", get("/healthz", HOST), 400, CLOSED],
  ["9112 3.2: an invalid Host", "GET /healthz HTTP/1.1\r\nHost: localhost/x\r\n\r\n", 400, CLOSED],
  ["9112 3.2.2: an absolute target", get("http://localhost:1/healthz?a"), 200, OPEN],
  ["9112 3.2.2: an absolute target's host counts", get("http://other.example/healthz"), 403, OPEN],
  ["9112 3.2.4: OPTIONS *", `OPTIONS * HTTP/1.1\r\n${HOST}\r\n`, 204, OPEN],
  [
    "9112 5: names in any case, and space around values",
    "GET /healthz HTTP/1.1\r\nhOST:\t localhost \t\r\n\r\n",
    200,
    OPEN,
  ],
  ["9112 5: an empty value", "GET /healthz HTTP/1.1\r\nA:\r\nB: \r\nHost: other.example\r\n\r\n", 403, OPEN],
  ["9112 5.1: space before a colon", get("/healthz", "A : b\r\n"), 400, CLOSED],
  ["9112 5.1: no colon", get("/healthz", "A\r\n"), 400, CLOSED],
  ["9112 6.1: a chunked body", chunked(chunks('{"op":', '"ping"}')), 200, OPEN],
  ["9112 6.1: an unknown coding", post("Transfer-Encoding: gzip, chunked", chunks(PING)), 501, CLOSED],
  ["9112 6.1: chunked in HTTP/1.0", chunked(chunks(PING)).replace("HTTP/1.1", "HTTP/1.0"), 400, CLOSED],
  ["9112 6.3: chunked is not the last coding", post("Transfer-Encoding: gzip", PING), 400, CLOSED],
  [
    "9112 6.3: a coding and a length",
    post("Transfer-Encoding: chunked\r\nContent-Length: 3", chunks(PING)),
    400,
    CLOSED,
  ],
  ["9112 6.3: two lengths", post("Content-Length: 13\r\nContent-Length: 14", PING), 400, CLOSED],
  ...["-1", "+13", "0xd", "1 3", "", "9".repeat(30)].map((length) => [
    `9112 6.3: the length "${length}"`,
    post(`Content-Length: ${length}`, PING),
    400,
    CLOSED,
  ]),
  ["9112 6.3: no length means no body", post("A: b"), 400, OPEN],
  ["9112 6.3: a GET's body is not a request", `${get("/healthz", "Content-Length: 4\r\n")}GET `, 200, OPEN],
  ["9112 6.3: nor is a refused request's", sized().replace("/w/", "/absent/"), 404, OPEN],
  ["9112 7.1: a chunk's size is not a number", chunked("z\r\n"), 400, CLOSED],
  ["9112 7.1: a chunk's size overflows", chunked(`${"f".repeat(20)}\r\n`), 400, CLOSED],
  ["9112 7.1: a chunk is longer than its size", chunked(`D\r\n${PING}xx0\r\n\r\n`), 400, CLOSED],
  ["9112 7.1.1: chunk extensions", chunked(`D;a;b="c";d=e\r\n${PING}\r\n0\r\n\r\n`), 200, OPEN],
  ["9112 7.1.2: trailers", chunked(`D\r\n${PING}\r\n0\r\nOrigin: null\r\n\r\n`), 200, OPEN],
  ["9112 9.3: HTTP/1.0 that asks to stay open", "GET /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", 200, OPEN],
  ["9112 9.6: Connection: close", get("/healthz", "Connection: close\r\n") + get("/healthz"), 200, CLOSED],
  ["9110 5.4: large cookies", get("/healthz", `Cookie: ${"a".repeat(30_000)}\r\n`), 200, OPEN],
  ["9110 5.4: a header past the limit", get("/healthz", `Cookie: ${"a".repeat(1e6)}\r\n`), 431, CLOSED],
  ["9110 5.4: too many headers", get("/healthz", "A: b\r\n".repeat(10_000)), 431, CLOSED],
  ["9110 5.5: a zero in a header", get("/healthz", "A: b\0c\r\n"), 400, CLOSED],
  ["9110 5.5: bytes that are not text", get("/healthz", "Origin: http://\xff\r\n"), 403, OPEN],
  ["9110 6.6.1: Date", get("/healthz"), 200, OPEN, { date: /^\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT$/ }],
  ["9110 7.8: an upgrade that is declined", get("/healthz", "Connection: Upgrade\r\nUpgrade: h2c\r\n"), 200, OPEN],
  [
    "9110 7.8: the same, with a body",
    post("Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 13", PING),
    200,
    OPEN,
  ],
  ["9110 9.1: an unknown method", `BREW /healthz HTTP/1.1\r\n${HOST}\r\n`, 501, CLOSED],
  ["9110 9.3.2: HEAD", `HEAD /healthz HTTP/1.1\r\n${HOST}\r\n`, 200, OPEN, { "content-length": /^3$/ }],
  ["9110 9.3.2: HEAD of nothing", `HEAD /nothing HTTP/1.1\r\n${HOST}\r\n`, 404, OPEN],
  ["9110 9.3.6: CONNECT", `CONNECT localhost:1 HTTP/1.1\r\n${HOST}\r\n`, 501, CLOSED],
  ["9110 10.1.1: an unknown expectation", post("Expect: more\r\nContent-Length: 13", PING), 417, CLOSED],
  ["9110 10.1.1: a refusal in place of 100", post("Expect: 100-continue\r\nContent-Length: 999999"), 413, CLOSED],
  [
    "9110 11.4: the scheme in any case",
    get("/worlds/w/history", `authorization: bEARER  ${server.token}\r\n`),
    200,
    OPEN,
  ],
  [
    "9110 12.5.3: gzip",
    get("/carom.js", "Accept-Encoding: br, GZIP;q=0.5\r\n"),
    200,
    OPEN,
    { "content-encoding": /gzip/ },
  ],
  ["9110 12.5.3: no gzip", get("/carom.js", "Accept-Encoding: gzip;q=0\r\n"), 200, OPEN, { "content-encoding": /^$/ }],
  ["9110 13.1.2: If-None-Match: *", get("/carom.js", "If-None-Match: *\r\n"), 304, OPEN, { etag: /"/ }],
  ["9110 15.5.2: 401", get("/worlds/w/history"), 401, OPEN, { "www-authenticate": /^Bearer/ }],
  [
    "9110 15.5.6: 405",
    `PATCH /worlds/w HTTP/1.1\r\n${HOST}\r\n`,
    405,
    OPEN,
    { allow: /^GET, HEAD, PUT, DELETE, OPTIONS$/ },
  ],
  ["9110 15.5.14: a body past the limit", sized(PING.padEnd(3e6)), 413, CLOSED],
  ["9110 15.5.14: an endless chunked body", chunked(`fffffff\r\n${PING.padEnd(2e5)}`), 413, CLOSED],
  ["a query with empty arguments", get(`/worlds/w/history?&a&&b=&=&&token=${server.token}&`), 200, OPEN],
  ["a query with many arguments", get(`/worlds/w/history?${"a=1&".repeat(500)}token=${server.token}`), 200, OPEN],
  ["a query with broken escapes", get(`/worlds/w/history?a=%&b=%0&c=%zz&token=${server.token}`), 200, OPEN],
  ["a zero does not cut an argument short", get(`/worlds/w/history?token=${server.token}%00x`), 401, OPEN],
];

async function check(t, [, request, status, fate, headers = {}], send) {
  const socket = new RawSocket(t, server);
  await send(socket, request);
  const headOnly = request.startsWith("HEAD");
  const response = await socket.response({ headOnly });
  assert.equal(response.status, status, response.body);
  for (const [name, pattern] of Object.entries(headers)) assert.match(response.headers.get(name) ?? "", pattern);
  if (status >= 400 && !headOnly) assert.match(JSON.parse(response.body).message, /^[ -~]+$/);
  if (fate === CLOSED) {
    assert.equal(response.headers.get("connection"), "close");
    assert.equal(await socket.rest(), "");
  } else {
    await socket.send(get("/healthz"));
    assert.equal((await socket.response()).body, "ok\n");
  }
  socket.socket.destroy();
}

for (const row of CASES) {
  test(`${row[0]}: ${row[2]}, and the connection ${row[3]}`, async (t) => {
    await check(t, row, (socket, request) => socket.send(request));
    if (row[1].length > 300) return;
    await check(t, row, async (socket, request) => {
      for (const byte of request) await socket.send(byte).then(() => new Promise(setImmediate));
    });
  });
}

test("a route has one spelling, so a proxy that denies it denies the route", async (t) => {
  const suffixes = [";x", "%0a", "%0d", "%00", "%20", "%3f", "%23", "#", "#x", "/", "/.", "%2f", ".", "&x", "%", "\t"];
  const spellings = (path) => [
    ...suffixes.map((suffix) => path + suffix),
    ...["/", "/.", "/x/..", "/%2e", "/;", "\\"].map((prefix) => prefix + path),
    `/%${path.charCodeAt(1).toString(16)}${path.slice(2)}`,
    `${path.slice(0, -1)}%${path.charCodeAt(path.length - 1).toString(16)}`,
    path.toUpperCase(),
    path.slice(1),
    `http://localhost#${path}`,
  ];
  for (const target of ["/metrics", "/worlds/w"].flatMap(spellings)) {
    const socket = new RawSocket(t, server);
    await socket.send(get(target));
    assert.ok([400, 404].includes((await socket.response()).status), target);
    socket.socket.destroy();
  }
});

for (const secure of [false, true]) {
  test(`pipelined requests are answered in order${secure ? ", over TLS" : ""}`, async (t) => {
    const { flags, ca } = secure ? makeCertificate(t) : {};
    const own = await serve(t, { w: lively() }, flags);
    const socket = new RawSocket(t, own, ca);
    const ping = (seq) => JSON.stringify({ op: "ping", seq }).padEnd(seq * 300);
    const round = (seq) => sized(ping(seq)) + get("/carom.js") + chunked(chunks(ping(seq + 1)));
    const sequence = Array.from({ length: 50 }, (_, i) => 2 * i);
    const library = String((await http(own, "GET", "/carom.js", undefined, { ca })).bytes);
    socket.send(sequence.map(round).join(""));
    for (const seq of sequence) {
      assert.equal(JSON.parse((await socket.response()).body).seq, seq);
      assert.equal((await socket.response()).body, library);
      assert.equal(JSON.parse((await socket.response()).body).seq, seq + 1);
    }
  });
}

test("each request on a connection is a client of its own, with its own role", async (t) => {
  const socket = new RawSocket(t, server);
  await socket.send(get("/worlds/w/history", `Authorization: Bearer ${server.token}\r\n`) + get("/worlds/w/history"));
  assert.deepEqual([(await socket.response()).status, (await socket.response()).status], [200, 401]);
  await socket.send(sized(JSON.stringify({ op: "spawn", bodies: [ball({ name: "brief", transient: true })] })));
  assert.equal((await socket.response()).status, 200);
  await eventually(async () => (await http(server, "GET", "/worlds/w")).json.bodies.length === 2);
});

test("a request whose body is cut short is not performed", async (t) => {
  const socket = new RawSocket(t, server);
  const spawn = JSON.stringify({ op: "spawn", bodies: [ball({ name: "half" })] });
  socket.socket.end(sized(`${spawn} `).slice(0, -1));
  assert.equal(await socket.rest(), "");
  assert.equal((await http(server, "POST", "/worlds/w/commands", { op: "get", body: "half" })).status, 404);
});

test("a client that closes its sending side still gets its response", async (t) => {
  const socket = new RawSocket(t, server);
  socket.socket.end(get("/healthz"));
  assert.equal((await socket.response()).body, "ok\n");
});

test("after the stall timeout, half a request gets 408 and an idle connection closes", async (t) => {
  const own = await serve(t, { w: lively() }, ["--stall-timeout", "2"]);
  const [idle, head, body] = [0, 1, 2].map(() => new RawSocket(t, own));
  await Promise.all([head.send("GET / HT"), body.send(sized().slice(0, -1))]);
  assert.deepEqual([(await head.response()).status, (await body.response()).status], [408, 408]);
  assert.equal(await idle.rest(), "");
  await eventually(async () => (await metric(own, "sockets")) === 1);
});

test("idle connections never take the sockets that new clients need", async (t) => {
  const own = await serve(t, { w: lively() }, ["--max-connections-per-address", "1"]);
  for (let i = 0; i < 300; i++) {
    const socket = new RawSocket(t, own);
    await socket.send(get("/healthz"));
    if ((await socket.response()).headers.get("connection") === "close") await socket.rest();
  }
  assert.equal((await http(own, "GET", "/healthz")).status, 200);
});
