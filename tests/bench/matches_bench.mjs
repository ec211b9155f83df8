// Many matches of car football, with their rules and four bots each, on a server that is held to one core.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { library } from "../e2e/support/client.mjs";
import { bodyOf, chaseBall, gameScene } from "../e2e/support/games.mjs";
import { serve } from "../e2e/support/serve.mjs";
import { figure, printTable } from "./measure.mjs";

const MATCHES = Number(process.argv[2] ?? 100);
const SEATS = 4;
const INPUT_MS = 50;
const WARM_UP_SECONDS = 5;
const SECONDS = 10;

/** Holds a process to one of the processors that this one may use. */
function pin(pid, processor) {
  const { status, stderr, error } = spawnSync("taskset", ["--all-tasks", "--pid", "--cpu-list", processor, pid]);
  if (status !== 0) throw new Error(`taskset: ${error?.message ?? stderr}`);
}

function usage({ child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  const kilobytes = readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1];
  return { seconds: (Number(fields[11]) + Number(fields[12])) / 100, megabytes: kilobytes / 1000 };
}

/** A player who gets the whole stream but does not decode it, which spares the generator's core. */
async function blindPlayer(scope, server, address) {
  const headers = { "X-Forwarded-For": address };
  const seat = await (await fetch(`${server.url}worlds/football/join`, { method: "POST", headers })).json();
  const url = `${server.url.replace("http", "ws")}worlds/${seat.world}/stream?format=packed`;
  const socket = new WebSocket(url, { headers: { ...headers, Authorization: `Bearer ${seat.ticket}` } });
  scope.after(() => socket.terminate());
  await new Promise((resolve, reject) => socket.once("message", resolve).on("error", reject));
  return { player: seat.player, input: (fields) => socket.send(JSON.stringify({ op: "input", ...fields })) };
}

/** One player of each match decodes the stream, and all four steer by what that one sees. */
async function startMatch(scope, server, index) {
  const addressOf = (seat) => `10.${seat}.${index >> 8}.${index & 255}`;
  class Socket extends WebSocket {
    constructor(url, protocols) {
      super(url, protocols, { headers: { "X-Forwarded-For": addressOf(0) } });
    }
  }
  const world = await library.join(server.url, "football", { WebSocket: Socket });
  scope.after(() => world.close());
  const match = { world, frames: 0, refused: 0 };
  match.players = [{ player: world.player, input: (fields) => world.input(fields).catch(() => match.refused++) }];
  for (let seat = 1; seat < SEATS; seat++) match.players.push(await blindPlayer(scope, server, addressOf(seat)));
  world.on("frame", () => match.frames++);
  return match;
}

function play(scope, { world, players }) {
  const timer = setInterval(() => {
    for (const { player, input } of players) {
      const car = bodyOf(world, player);
      if (car) input(chaseBall(car, world.body("ball"), world.players.get(player).team));
    }
  }, INPUT_MS);
  scope.after(() => clearInterval(timer));
}

async function measure(scope) {
  const scene = gameScene("football");
  scene.players.rooms.max = MATCHES;
  const server = await serve(scope, { football: scene }, ["--threads", "1", "--trust-proxy"]);
  const allowed = readFileSync("/proc/self/status", "utf8")
    .match(/Cpus_allowed_list:\s*(\S+)/)[1]
    .match(/\d+/g);
  pin(server.child.pid, allowed[0]);
  pin(process.pid, allowed.at(-1));
  const matches = [];
  while (matches.length < MATCHES) matches.push(await startMatch(scope, server, matches.length));
  for (const match of matches) {
    play(scope, match);
    await sleep(INPUT_MS / MATCHES);
  }
  await sleep(1000 * WARM_UP_SECONDS);

  const look = () => matches.map(({ world, frames }) => ({ tick: world.tick, frames }));
  const [start, before, first] = [performance.now(), usage(server), look()];
  await sleep(1000 * SECONDS);
  const [seconds, after, last] = [(performance.now() - start) / 1000, usage(server), look()];
  const least = (key) => Math.min(...last.map((end, index) => end[key] - first[index][key])) / seconds;
  const goalsOf = ({ world }) => Object.values(world.body("pitch").data.score).reduce((a, b) => a + b);
  const sum = (term) => matches.reduce((total, match) => total + term(match), 0);
  if (sum(({ world }) => world.players.size) !== SEATS * MATCHES) throw new Error("some players lost their seats");
  if (sum(({ refused }) => refused) || server.log.includes("football.lua")) throw new Error(`faults: ${server.log}`);

  console.log(`## ${MATCHES} matches of car football\n`);
  printTable(
    ["On one core", "Measured"],
    [
      ["Ticks a second, in the slowest match", figure(least("tick"))],
      ["Frames a second, for the worst of the players who count them", figure(least("frames"))],
      ["CPU, of that core", `${figure((100 * (after.seconds - before.seconds)) / seconds)}%`],
      ["Memory", `${figure(after.megabytes)} MB`],
      [`Goals in the first ${WARM_UP_SECONDS + SECONDS} s`, sum(goalsOf)],
    ],
  );
}

const cleanups = [];
try {
  await measure({ after: (cleanup) => cleanups.unshift(cleanup) });
} finally {
  for (const cleanup of cleanups) await cleanup();
}
