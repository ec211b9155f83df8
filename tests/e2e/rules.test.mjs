// Rules in the real program: run headless, served, killed, and reloaded from their file.
import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { WebSocket } from "ws";
import { near } from "../web-client/checks.mjs";
import { join, library, next } from "./support/client.mjs";
import { carom, lines } from "./support/command.mjs";
import { eventually, floor, PATIENCE_MS, serve, temporaryFolder } from "./support/serve.mjs";
import { LOCKED, ticket } from "./support/tickets.mjs";
import { http } from "./support/wire.mjs";
import { world as asAdmin } from "./support/world.mjs";

const patient = { timeout: PATIENCE_MS };
const play = (t, server, name) => join(t, server.url, "w", { token: ticket(name) });
const stateOf = async (server) => (await asAdmin(server).do("get_state")).state;

const DIARY = `world.state.diary = {}
local function note(text) table.insert(world.state.diary, text) end
function on_join(player)
  note(player.name .. " joined " .. player.team)
  world.spawn { bodies = { { name = player.name, controller = player.name, motion = "walker", speed = 3,
    shape = { type = "capsule", radius = 0.3, length = 1.2 }, position = { 0, 0.9, 0 } } } }
end
function on_input(player, input) note(("input %d saw %g: %s"):format(input.tick, input.seen, input.data)) end
function on_message(player, data) note("said " .. data) assert(data ~= "boom", "it blew up") return data ~= "rude" end
function on_leave(player) note(player.name .. " left") end`;
const diary = (players = {}) => ({ players: { teams: ["red"], ...players }, rules: DIARY, bodies: [floor] });

function fileOf(t, name, content) {
  const path = joinPath(temporaryFolder(t), name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

test("run plays a script of inputs against the rules, and prints their state and errors", (t) => {
  const ada = (time, op, fields) => ({ time, op, player: "ada", ...fields });
  const script = [
    ada(0.5, "input", { move: [1, 0], data: "go", seen: 20.5 }),
    ada(2, "input", { data: "early", seen: 1 }),
    ada(2.5, "input", { data: "ahead", seen: 9000 }),
    ada(2.6, "send", { data: "boom" }),
    ada(2.7, "leave"),
  ];
  const words = ["run", "-", "--seconds", 3, "--script", fileOf(t, "moves.json", script)];
  const [{ state, bodies, errors }] = lines(words, { input: { ...diary(), script: [ada(0, "join")] } });
  const inputs = ["input 31 saw 20.5: go", "input 121 saw 60: early", "input 151 saw 150: ahead"];
  assert.deepEqual(state.diary, ["ada joined red", ...inputs, "ada left"]);
  near(bodies[0].position[0], 3, 0.06);
  assert.deepEqual(
    errors.map(({ hook, message }) => [hook, message]),
    [["on_message", "rules:9: it blew up"]],
  );
});

test("a script file that is no list is refused by its name", (t) => {
  const { status, stderr } = carom(["run", "-", "--ticks", 1, "--script", fileOf(t, "moves.json", {})], { input: {} });
  assert.equal(status, 1);
  assert.match(stderr, /moves\.json: must be a list/);
});

test(
  "an error reaches the log and the admins but no player, and a hook may hold a message back",
  patient,
  async (t) => {
    const server = await serve(t, { w: diary() }, LOCKED);
    const [admin, ada] = [await join(t, server.url, "w", { token: "a" }), await play(t, server, "ada")];
    const heard = [];
    ada.on("error", ({ message }) => heard.push(message));
    ada.on("message", ({ data }) => heard.push(data));
    const failure = next(admin, "error");
    for (const data of ["rude", "boom", "bye"]) await ada.send({ data });
    assert.deepEqual([(await failure).hook, (await failure).message], ["on_message", "rules:9: it blew up"]);
    await eventually(() => heard.includes("bye") && server.log.includes("world w: rules:9: it blew up"));
    assert.deepEqual(heard, ["boom", "bye"]);
    assert.deepEqual((await stateOf(server)).diary, ["ada joined red", "said rude", "said bye"]);
    await assert.rejects(ada.getState(), { code: "forbidden" });
    assert.doesNotMatch(String((await http(server, "GET", "/worlds/w")).bytes), /diary/);
    assert.equal((await asAdmin(server).scene()).rules.source, DIARY);
  },
);

test("the rules' state outlasts a kill, and a player who comes back does not join again", patient, async (t) => {
  const [scenes, flags] = [{ w: diary({ linger: 600 }) }, [...LOCKED, "--data", temporaryFolder(t)]];
  for (const data of ["one", "two"]) {
    const server = await serve(t, scenes, flags);
    const ada = await play(t, server, "ada");
    await ada.send({ data });
    ada.close();
    await server.stop("SIGKILL");
  }
  assert.deepEqual((await stateOf(await serve(t, scenes, flags))).diary, ["ada joined red", "said one", "said two"]);
});

test(
  "--watch reloads a game's rules in its open and later rooms, and keeps them if the file is bad",
  patient,
  async (t) => {
    const echo = (word) => `function on_message(player)
    world.state.count = (world.state.count or 0) + 1
    world.send { data = { "${word}", world.state.count, math.random(1 << 40) } }
    return false
  end`;
    const file = fileOf(t, "game.lua", echo("old"));
    const server = await serve(t, { g: { rules: { file }, players: { seats: 1, rooms: {} } } }, [...LOCKED, "--watch"]);
    async function seek() {
      const world = await library.join(server.url, "g", { WebSocket });
      t.after(() => world.close());
      return async () => (await Promise.all([next(world, "message"), world.send({ data: 0 })]))[0].data;
    }
    function save(source) {
      writeFileSync(`${file}.new`, source); // as editors do
      renameSync(`${file}.new`, file);
    }

    const ask = await seek();
    const first = await ask();
    save("\nfunction on_message(");
    await eventually(() => server.log.includes("world g: kept its old rules: game.lua:2:"));
    assert.deepEqual((await ask()).slice(0, 2), ["old", 2]);
    save(echo("new"));
    await eventually(() => server.log.includes("world g: reloaded its rules"));
    assert.deepEqual((await ask()).slice(0, 2), ["new", 3]);
    const later = await (await seek())();
    assert.deepEqual(later.slice(0, 2), ["new", 1]);
    assert.notEqual(later[2], first[2], "each room has its own random numbers");
    assert.equal(await server.stop(), 0);
  },
);
