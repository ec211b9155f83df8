// Sumo for any number of players, with no server code. Each player owns a ball, and keeps its score in its `data`.
const query = new URLSearchParams(location.search);
const server = query.get("server") ?? "http://127.0.0.1:8080";
const { connect } = await import(`${server}/carom.js`);
const world = await connect(server, "sumo");

const PUSH = 900; // N
const PIXELS_PER_METRE = 45;
const me = { player: query.get("name") ?? `Player ${world.client}`, score: 0 };
const keys = new Set();
let myId;
let lastTouched;

const isPlaying = () => world.body(myId)?.owner === world.client;

// The ball may have just fallen, or the connection may be down. Either way the player will join again.
const unlessGone = (error) => ["not_found", "disconnected"].includes(error.code) || reportError(error);

async function join() {
  const angle = 2 * Math.PI * Math.random();
  const ball = {
    shape: { type: "sphere", radius: 0.6 },
    position: [3 * Math.cos(angle), 2, 3 * Math.sin(angle)],
    mass: 80,
    restitution: 0.8,
    linear_damping: 0.8,
    data: me,
    access: "owner", // Nobody else can move it, except by running into it.
    transient: true, // It goes when this page does.
  };
  [myId] = (await world.spawn({ bodies: [ball] })).ids;
  lastTouched = undefined;
  steer();
}

function steer() {
  const axis = (less, more) => PUSH * (Number(keys.has(more)) - Number(keys.has(less)));
  const force = [axis("ArrowLeft", "ArrowRight"), 0, axis("ArrowUp", "ArrowDown")];
  if (isPlaying()) world.set({ body: myId, force }).catch(unlessGone);
}

function onKey({ type, key, repeat }) {
  if (type === "keydown") keys.add(key);
  else keys.delete(key);
  if (!repeat) steer();
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);

world.on("contact", ({ a, b }) => {
  const other = world.body(a === myId ? b : a);
  if ((a === myId || b === myId) && other?.data?.player) lastTouched = other.id;
});

// A ball that falls out of the scene's `bounds` is removed.
world.on("removed", ({ bodies }) => {
  if (!isPlaying() || !bodies.some(({ id, position }) => id === lastTouched && position[1] < 0)) return;
  me.score++;
  world.set({ body: myId, data: me }).catch(unlessGone);
});

world.on("connection", ({ state }) => {
  document.querySelector("output").textContent = state === "open" ? "" : `(${state})`;
});

const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
pen.translate(canvas.width / 2, canvas.height / 2);
pen.textAlign = "center";

function drawBody({ id, shape, smooth, color, data }) {
  const [x, y, z] = smooth.position;
  const scale = data?.player ? PIXELS_PER_METRE / (1 - Math.min(y, 0) / 4) : PIXELS_PER_METRE; // Falling, it shrinks.
  pen.fillStyle = color ?? (id === myId ? "#ff7a59" : "#4d96ff");
  pen.beginPath();
  pen.arc(x * PIXELS_PER_METRE, z * PIXELS_PER_METRE, (shape.radius ?? 0.4) * scale, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = "black";
  pen.fillText(data?.player ?? "", x * PIXELS_PER_METRE, z * PIXELS_PER_METRE);
}

function showScores() {
  const players = [...world.bodies.values()].map(({ data }) => data).filter((data) => data?.player);
  const lines = players.sort((a, b) => b.score - a.score).map(({ player, score }) => `${player}: ${score}`);
  // Names come from other players, so they go in as text and never as HTML.
  const items = lines.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  document.querySelector("ol").replaceChildren(...items);
}

for (const type of ["added", "removed", "changed"]) world.on(type, showScores);

requestAnimationFrame(function draw(time) {
  world.interpolate(time);
  pen.clearRect(-canvas.width / 2, -canvas.height / 2, canvas.width, canvas.height);
  for (const body of world.bodies.values()) drawBody(body);
  requestAnimationFrame(draw);
});

for (;;) {
  if (!isPlaying()) await join().catch(unlessGone);
  await new Promise((resolve) => setTimeout(resolve, 500));
}
