// Tickets as a game's backend would sign them.
import { createHmac } from "node:crypto";

export const SECRET = "s".repeat(32);
export const LOCKED = ["--admin-token", "a", "--ticket-secret", SECRET];

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** `claims` may also hold the `alg` and the `secret` to sign with. */
export function ticket(player, { alg = "HS256", secret = SECRET, ...claims } = {}) {
  const exp = Math.floor(Date.now() / 1000) + 600;
  const signed = `${encode({ alg, typ: "JWT" })}.${encode({ sub: player, aud: "w", exp, ...claims })}`;
  const hash = { HS256: "sha256", HS512: "sha512" }[alg];
  return `${signed}.${hash ? createHmac(hash, secret).update(signed).digest("base64url") : ""}`;
}

export const bearing = (token) => ({ headers: { Authorization: `Bearer ${token}` } });
