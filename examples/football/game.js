// The page of car football. It sends the keys and draws the world from above; football.lua decides all else.
const query = new URLSearchParams(location.search);
const server = query.get("server") ?? "http://127.0.0.1:8080";
const { join } = await import(`${server}/carom.js`);
const world = await join(server, "football", { party: query.get("party") ?? undefined, predict: true });

const PIXELS_PER_METRE = 14;
const REPEAT_MS = 250; // An input lasts for a second at most.
const keys = new Set();
const held = (...codes) => Number(codes.some((code) => keys.has(code)));

function drive(jump = false) {
  const throttle = held("ArrowUp", "KeyW") - held("ArrowDown", "KeyS");
  const steer = held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA");
  world.input({ throttle, steer, jump }).catch(({ message }) => console.warn(message));
}

function onKey(event) {
  if (/Arrow|Space/.test(event.code)) event.preventDefault();
  if (event.repeat) return;
  if (event.type === "keydown") keys.add(event.code);
  else keys.delete(event.code);
  drive(event.type === "keydown" && event.code === "Space");
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("blur", () => keys.clear());
setInterval(drive, REPEAT_MS);

const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
pen.setTransform(PIXELS_PER_METRE, 0, 0, PIXELS_PER_METRE, canvas.width / 2, canvas.height / 2);
pen.lineWidth = 0.2;

function fillBox(color, x, z, width, length) {
  pen.fillStyle = color;
  pen.fillRect(x - width / 2, z - length / 2, width, length);
}

function circle(radius) {
  pen.beginPath();
  pen.arc(0, 0, radius, 0, 2 * Math.PI);
}

function drawPitch({ color }) {
  fillBox("#14181f", 0, 0, 100, 100);
  fillBox(color, 0, 0, 72, 42);
  for (let x = -25; x < 30; x += 10) fillBox("#0000000f", x + 2.5, 0, 5, 40);
  fillBox("#ffffff88", 0, 0, 0.2, 40);
  pen.strokeStyle = "#ffffff88";
  circle(6);
  pen.stroke();
}

function drawCar({ color, controller, shape, vehicle }) {
  for (const { position, radius } of vehicle.wheels) fillBox("#111", position[0], position[2], 0.5, 2 * radius);
  fillBox(color, 0, 0, shape.size[0], shape.size[2]);
  fillBox("#dff3ff", 0, 0.6, 1.6, 0.7);
  pen.strokeStyle = "#ffd166";
  circle(2.6);
  if (controller === world.player) pen.stroke();
}

function drawBody(body) {
  const { shape, smooth, color = "#39424f" } = body;
  if (shape.type === "plane") return drawPitch(body);
  const [x, y, z, w] = smooth.rotation;
  const nearness = body.motion === "static" ? 1 : 1 + smooth.position[1] / 12; // What is in the air looks larger.
  pen.save();
  pen.translate(smooth.position[0], smooth.position[2]);
  pen.rotate(-Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y)));
  pen.scale(nearness, nearness);
  pen.fillStyle = color;
  if (body.vehicle) drawCar(body);
  else if (shape.type === "box") fillBox(color, 0, 0, shape.size[0], shape.size[2]);
  else {
    circle(shape.radius);
    pen.fill();
  }
  pen.restore();
}

let trouble;
world.on("connection", ({ state, error }) => {
  trouble = state === "open" ? undefined : (error?.message ?? state);
});

requestAnimationFrame(function draw(time) {
  world.interpolate(time);
  const bodies = [...world.bodies.values()];
  for (const body of bodies) if (body.motion === "static") drawBody(body);
  for (const body of bodies) if (body.motion !== "static") drawBody(body);
  const { score, banner } = world.body("pitch").data;
  const line = `Red ${score.red} : ${score.blue} Blue`;
  document.querySelector("output").textContent = trouble ?? (banner ? `${line} (${banner})` : line);
  requestAnimationFrame(draw);
});
