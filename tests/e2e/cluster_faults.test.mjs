// Three servers and three NATS nodes are killed, paused and restarted while clients write.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../bench/random.mjs";
import { startNats } from "./support/nats.mjs";
import { eventually, floor, serve } from "./support/serve.mjs";
import { ball, http } from "./support/wire.mjs";

const FAULTS = Number(process.env.CAROM_FAULTS ?? (process.env.CAROM_LONG ? 100 : 5));
const WORLDS = ["a", "b", "c"];

test(`no acknowledged operation is lost, none is applied twice, and no refused one is, in ${FAULTS} faults`, async (t) => {
  const random = seeded(Number(process.env.CAROM_SEED ?? 1));
  const nats = await startNats(t, 3);
  const start = () =>
    serve(t, Object.fromEntries(WORLDS.map((name) => [name, { bodies: [floor] }])), ["--nats", nats.url]);
  const restart = () => eventually(() => start().catch(() => undefined));
  const servers = [await restart(), await restart(), await restart()];
  const writes = [];

  /** A write's `outcome` is its body's id if it was acknowledged, "refused", or undefined if that is not known. */
  async function write(server, world) {
    const entry = { world };
    const data = writes.push(entry) - 1;
    const body = ball({ motion: "static", position: [data % 100, 9, data / 100], data });
    const signal = AbortSignal.timeout(15_000);
    const reply = await http(
      server,
      "POST",
      `/worlds/${world}/commands`,
      { op: "spawn", bodies: [body] },
      { signal },
    ).catch(() => ({}));
    if (reply.json && reply.json.code !== "in_doubt") entry.outcome = reply.json.ids?.[0] ?? "refused";
    entry.reply = JSON.stringify(reply.json);
    return reply.status === 200;
  }

  let isOver = false;
  t.after(() => {
    isOver = true;
  });
  const writers = WORLDS.flatMap((world) =>
    [0, 1, 2].map(async (index) => {
      while (!isOver) await sleep((await write(servers[index], world)) ? 20 : 100);
    }),
  );

  async function pause({ child }) {
    child.kill("SIGSTOP");
    await sleep(1000 + 3000 * random());
    child.kill("SIGCONT");
  }
  const replace = (signal) => async (index) => {
    await servers[index].stop(signal);
    await sleep(3000 * random());
    servers[index] = await restart();
  };
  const faults = [
    replace("SIGKILL"),
    (index) => pause(servers[index]),
    async (index) => {
      await nats.nodes[index].kill();
      await sleep(3000 * random());
      nats.nodes[index].start();
    },
    replace("SIGTERM"),
    (index) => pause(nats.nodes[index]),
  ];
  function explain(error) {
    for (const { world, reply } of writes.slice(-20)) console.error(world, reply);
    for (const { log } of [...servers, ...nats.nodes]) console.error(`${log.split("\n").slice(-40).join("\n")}\n`);
    throw error;
  }
  const takesWrites = (world) => servers.map((server) => eventually(() => write(server, world)));
  const recover = () => Promise.all(WORLDS.flatMap(takesWrites)).catch(explain);
  await recover();
  for (let count = 0; count < FAULTS; count++) {
    await faults[count < faults.length ? count : Math.floor(faults.length * random())](Math.floor(3 * random()));
    await recover();
  }
  isOver = true;
  await Promise.all(writers);

  for (const world of WORLDS) {
    const { bodies } = await eventually(async () => {
      const { status, json } = await http(servers[0], "GET", `/worlds/${world}`);
      return status === 200 && json;
    });
    const ids = new Map(bodies.slice(1).map(({ data, id }) => [data, id]));
    assert.equal(ids.size, bodies.length - 1, "one was applied twice");
    // Two owners would have given one id twice.
    for (const [data, { outcome, reply, world: its }] of writes.entries()) {
      if (its === world && outcome)
        assert.equal(ids.get(data) ?? "refused", outcome, `write ${data} to ${world}: ${reply}`);
    }
  }
  const count = (kind) => writes.filter(({ outcome }) => typeof outcome === kind).length;
  t.diagnostic(`${count("number")} acknowledged, ${count("string")} refused, ${count("undefined")} in doubt`);
});
