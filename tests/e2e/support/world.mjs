// The world "w" of a server, over HTTP, as the admin whose token is "a".
import assert from "node:assert/strict";
import { http } from "./wire.mjs";

export const ADMIN = ["--admin-token", "a"];

export function world(server) {
  const call = (method, path, body) =>
    http(server, method, `worlds/w${path}`, body, { headers: { authorization: "Bearer a" } });
  const ask = async (op, fields) => (await call("POST", "/commands", { op, ...fields })).json;
  return {
    ask,
    async do(op, fields) {
      const reply = await ask(op, fields);
      assert.equal(reply.type, "ok", JSON.stringify(reply));
      return reply;
    },
    scene: async () => (await call("GET", "")).json,
    history: async () => (await call("GET", "/history")).bytes,
  };
}
