// The page of the shooter. It sends the keys and the aim, and draws the world from above; shooter.lua decides all else.
const query = new URLSearchParams(location.search);
const server = query.get("server") ?? "http://127.0.0.1:8080";
const { join } = await import(`${server}/carom.js`);
const world = await join(server, "shooter", { party: query.get("party") ?? undefined, predict: true });

const PIXELS_PER_METRE = 20;
const REPEAT_MS = 250; // An input lasts for a second at most.
const TRACER_MS = 300;
const canvas = document.querySelector("canvas");
const keys = new Set();
const held = (...codes) => Number(codes.some((code) => keys.has(code)));

// The library adds the tick that was last drawn, and the rules cast the shot into that tick.
function act(data) {
  const move = [
    held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"),
    held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp"),
  ];
  world.input(data ? { move, data } : { move }).catch(({ message }) => console.warn(message));
}

function onKey({ type, code, repeat }) {
  if (type === "keydown") keys.add(code);
  else keys.delete(code);
  if (!repeat) act();
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("blur", () => keys.clear());
setInterval(act, REPEAT_MS);
canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
  const fromMiddle = [offsetX / canvas.clientWidth - 0.5, offsetY / canvas.clientHeight - 0.5];
  act({ fire: [canvas.width, canvas.height].map((size, axis) => (size * fromMiddle[axis]) / PIXELS_PER_METRE) });
});

let shots = [];
world.on("message", ({ data }) => shots.push({ ...data, at: performance.now() }));
world.on("connection", ({ state, error }) => {
  document.querySelector("output").textContent = state === "open" ? "" : `(${error?.message ?? state})`;
});

function showScores() {
  const scores = Object.entries(world.body("floor").data?.scores ?? {}).sort(([, a], [, b]) => b - a);
  // Names come from other players, so they go in as text and never as HTML.
  const lines = scores.map(([name, kills]) => `${name === world.player ? "You" : name.slice(0, 12)}: ${kills}`);
  const items = lines.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  document.querySelector("ol").replaceChildren(...items);
}

showScores();
for (const type of ["hello", "changed"]) world.on(type, showScores);

const pen = canvas.getContext("2d");
pen.setTransform(PIXELS_PER_METRE, 0, 0, PIXELS_PER_METRE, canvas.width / 2, canvas.height / 2);
pen.lineWidth = 0.12;

function drawFighter({ controller, shape, data }) {
  pen.fillStyle = controller === world.player ? "#ff9f43" : "#4dabf7";
  pen.beginPath();
  pen.arc(0, 0, shape.radius, 0, 2 * Math.PI);
  pen.fill();
  for (let life = 0; life < data.health; life++) pen.fillRect(0.4 * life - 0.55, -0.85, 0.3, 0.2);
}

function drawBody(body) {
  const [x, y, z, w] = body.smooth.rotation;
  const [width, , length] = body.shape.size ?? [100, 0, 100];
  pen.save();
  pen.translate(body.smooth.position[0], body.smooth.position[2]);
  pen.rotate(-Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y)));
  pen.fillStyle = body.color ?? "#66738a";
  if (body.controller) drawFighter(body);
  else pen.fillRect(-width / 2, -length / 2, width, length);
  pen.restore();
}

function drawShot({ from, to, hit, at }, time) {
  pen.strokeStyle = `rgb(255 ${hit ? 80 : 240} 100 / ${1 - (time - at) / TRACER_MS})`;
  pen.beginPath();
  pen.moveTo(from[0], from[2]);
  pen.lineTo(to[0], to[2]);
  pen.stroke();
}

requestAnimationFrame(function draw(time) {
  world.interpolate(time);
  for (const body of world.bodies.values()) drawBody(body);
  shots = shots.filter(({ at }) => time < at + TRACER_MS);
  for (const shot of shots) drawShot(shot, time);
  requestAnimationFrame(draw);
});
