// The examples, the npm package, and the programs in the client's manual and the tutorial.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { near } from "../web-client/checks.mjs";
import { launchBrowser, newPage } from "./support/browser.mjs";
import { join } from "./support/client.mjs";
import { bodyOf, gameScene } from "./support/games.mjs";
import { checkTypes, projectWithPackage, run } from "./support/package.mjs";
import { binary, defaultToken, eventually, floor, PATIENCE_MS, root, serve } from "./support/serve.mjs";

const DEFAULT_URL = "http://127.0.0.1:8080";
const browser = await launchBrowser();
after(() => browser.close());
const project = await projectWithPackage({ after });

const example = (path) => joinPath(root, "examples", path);
const sceneOf = (path) => JSON.parse(readFileSync(example(path), "utf8"));
const node = (...args) => run(process.execPath, args, { cwd: project, timeout: PATIENCE_MS });
/** How a reader's shell runs the manual's programs, once the admin token is exported. */
const asAdmin = (url) => ({
  cwd: project,
  timeout: PATIENCE_MS,
  env: { ...process.env, CAROM: binary, CAROM_ADMIN_TOKEN: defaultToken(url) },
});

/** Serves a folder from an origin of its own, and the scenes from a server that allows that origin. */
async function serveWithPages(t, folder, scenes) {
  const pages = createServer(async ({ url }, response) => {
    const path = new URL(url, "http://any").pathname.replace(/\/$/, "/index.html");
    const content = await readFile(joinPath(folder, path)).catch(() => undefined);
    response
      .writeHead(content ? 200 : 404, {
        "Content-Type": `text/${path.endsWith(".js") ? "javascript" : path.split(".").at(-1)}; charset=utf-8`,
      })
      .end(content);
  }).listen(0, "127.0.0.1");
  await once(pages, "listening");
  t.after(() => {
    pages.close();
    pages.closeAllConnections();
  });
  const origin = `http://127.0.0.1:${pages.address().port}`;
  const { url } = await serve(t, scenes, ["--allow-origin", origin]);

  async function open(path, query = {}) {
    const page = await newPage(t, browser, { viewport: { width: 900, height: 800 } });
    await page.goto(`${origin}/${path}?${new URLSearchParams({ server: url.slice(0, -1), ...query })}`);
    return page;
  }
  return { url, open };
}

test("the shared scene is under 40 lines, and a ball dropped in one page lands in the other", async (t) => {
  assert.ok(readFileSync(example("shared-scene/index.html"), "utf8").split("\n").length <= 40);
  const { url, open } = await serveWithPages(t, example(""), { shared: sceneOf("shared-scene/shared.json") });
  const [first, second] = [await open("shared-scene/"), await open("shared-scene/")];
  await first.waitForFunction(() => document.querySelector("canvas").onclick);
  await first.locator("canvas").click({ position: { x: 500, y: 300 } });
  await second.waitForFunction(
    () => document.querySelector("canvas").getContext("2d").getImageData(500, 495, 1, 1).data[3] > 0,
  );
  const [ball] = [...(await join(t, url, "shared")).bodies.values()].slice(-1);
  near(ball.position[0], 2, 0.03);
});

test("in sumo, a player who pushes another out scores, and the other comes back", async (t) => {
  const { url, open } = await serveWithPages(t, example(""), { sumo: sceneOf("sumo/sumo.json") });
  const referee = await join(t, url, "sumo");
  const [ada, bob] = [await open("sumo/", { name: "Ada" }), await open("sumo/", { name: "<b>Bob</b>" })];
  const ballOf = (name) => [...referee.bodies.values()].find(({ data }) => data?.player.includes(name));
  const [pusher, pushed] = [await eventually(() => ballOf("Ada")), await eventually(() => ballOf("Bob"))];
  await referee.configure({ paused: true });
  const still = { velocity: [0, 0, 0], angular_velocity: [0, 0, 0] };
  await referee.set({ body: pusher.id, position: [2, 0.6, 0], ...still });
  await referee.set({ body: pushed.id, position: [5.6, 0.6, 0], ...still });
  await ada.keyboard.down("ArrowRight");
  await eventually(() => pusher.force?.[0] > 0);

  // The referee stops the pusher at the blow, as a quick player would.
  const stop = referee.on(
    "contact",
    ({ a, b }) =>
      a + b === pusher.id + pushed.id &&
      referee.set({ body: pusher.id, position: [0, 0.6, 0], force: [0, 0, 0], ...still }),
  );
  await referee.configure({ paused: false });
  await bob.getByText("Ada: 1").waitFor();
  stop();
  await ada.getByText("<b>Bob</b>: 0").waitFor();
  assert.notEqual(ballOf("Bob").id, pushed.id);
  assert.deepEqual([...ada.problems, ...bob.problems], []);
});

/** An admin's view of the one room of a game. */
async function enterRoom(t, url, game) {
  const listed = async () => (await (await fetch(`${url}worlds`)).json()).worlds;
  const { name } = await eventually(async () => (await listed()).find(({ name }) => name.startsWith(`${game}--`)));
  return join(t, url, name);
}

test("in the football page the keys drive a car, which a reload keeps, into a goal", async (t) => {
  const { url, open } = await serveWithPages(t, example(""), { football: gameScene("football") });
  const page = await open("football/");
  await page.getByText("Red 0 : 0 Blue").waitFor();
  const admin = await enterRoom(t, url, "football");
  const [player] = admin.players.keys();
  const { id } = bodyOf(admin, player);
  await page.reload();
  await page.getByText("Red 0 : 0 Blue").waitFor();
  await page.keyboard.down("ArrowUp");
  await page.getByText(/Red [1-3] : 0 Blue/).waitFor();
  assert.deepEqual([[...admin.players.keys()], bodyOf(admin, player).id, page.problems], [[player], id, []]);
});

test("the gallery of a server with no scenes leads into a match of each game", async (t) => {
  const { url } = await serve(t);
  for (const [title, score] of [
    ["Car football", "Red 0 : 0 Blue"],
    ["Shooter", "You: 0"],
  ]) {
    const page = await newPage(t, browser);
    await page.goto(`${url}?world=cradle`);
    await page.getByRole("button", { name: "Worlds" }).click();
    await page.getByRole("link", { name: title }).first().click();
    await page.getByText(score).waitFor();
    assert.deepEqual(page.problems, []);
    await page.close();
  }
});

test("in the shooter's page, clicks on another player kill them and score", async (t) => {
  const { url, open } = await serveWithPages(t, example(""), { shooter: gameScene("shooter") });
  const page = await open("shooter/");
  await page.getByText("You: 0").waitFor();
  const admin = await enterRoom(t, url, "shooter");
  const [player] = admin.players.keys();
  await admin.join({ player: "<b>Bo</b>" });
  await admin.set({ body: bodyOf(admin, player).id, position: [-5, 0.9, 10] });
  await admin.set({ body: (await eventually(() => bodyOf(admin, "<b>Bo</b>"))).id, position: [5, 0.9, 8] });
  await page.getByText("<b>Bo</b>: 0").waitFor();
  const { width, height } = await page.locator("canvas").boundingBox();
  await eventually(async () => {
    await page.locator("canvas").click({ position: { x: width * (0.5 + 5 / 42), y: height * (0.5 + 8 / 32) } });
    return page.getByText("You: 1").isVisible();
  });
  assert.deepEqual(page.problems, []);
});

test("the bot, on the npm package, runs at a player", { timeout: PATIENCE_MS }, async (t) => {
  const sumo = sceneOf("sumo/sumo.json");
  const dummy = { shape: { type: "sphere", radius: 0.6 }, position: [2, 0.6, 1], mass: 80, data: { player: "Dummy" } };
  const { url } = await serve(t, { sumo: { ...sumo, bodies: [...sumo.bodies, dummy] } });
  copyFileSync(example("bot/bot.mjs"), joinPath(project, "bot.mjs"));
  const bot = spawn(process.execPath, ["bot.mjs", url], { cwd: project, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => bot.kill());
  assert.match(String(await once(bot.stdout, "data")), /^hit Dummy with \d+ N·s/);
});

test("the Python client sees its ball land when physics says", async (t) => {
  const { url } = await serve(t, { playground: { bodies: [floor] } });
  // Debian's packages serve its own Python, which need not be the first on the PATH.
  const python = await Promise.any(
    ["python3", "/usr/bin/python3"].map((name) => run(name, ["-c", "import msgpack, websockets"]).then(() => name)),
  );
  const { stdout } = await run(python, [example("python/drop.py"), url.replace("http", "ws").slice(0, -1)], {
    timeout: PATIENCE_MS,
  });
  near(Number(/landed after (\S+) s/.exec(stdout)[1]), Math.sqrt((2 * 4.5) / 9.81), 0.04);
});

test("the curl tour finds the ball where physics says", async (t) => {
  const { url } = await serve(t, { w: {} });
  const { stdout } = await run(example("curl/tour.sh"), [url.slice(0, -1)], asAdmin(url));
  const ray = JSON.parse(stdout.split("\n").find((line) => line.includes('"hit"')));
  near(ray.point, [3, 1 + 10 - 9.81 / 2 + 0.5, 0], 0.05);
  assert.equal((await fetch(`${url}worlds/tour`)).status, 404);
});

test("the package's types check a program, and a bundler builds it for a page", async (t) => {
  const program = `
    import { type Body, connect } from "carom-client";
    const world = await connect(new URLSearchParams(location.search).get("server") ?? "", "w");
    const floor: Body | undefined = world.body("floor");
    const ray = await world.raycast({ origin: [0, 4, 0], direction: [0, -1, 0], max_distance: 9 });
    document.body.textContent = \`\${floor?.shape.type} at \${ray.hit && Math.round(ray.distance)}\`;
    // @ts-expect-error: a sphere has no size
    export const wrong = () => world.spawn({ bodies: [{ shape: { type: "sphere", size: [1, 1, 1] } }] });`;
  writeFileSync(joinPath(project, "page.ts"), program);
  writeFileSync(joinPath(project, "index.html"), '<body><script type="module" src="page.js"></script>');
  await checkTypes(project, "page.ts");
  await build({ entryPoints: [joinPath(project, "page.ts")], bundle: true, format: "esm", outdir: project });
  const { open } = await serveWithPages(t, project, { w: { bodies: [floor] } });
  await (await open("")).getByText("plane at 4").waitFor();
});

test("/carom.js runs in Node as it is served", async (t) => {
  const { url } = await serve(t, { w: { bodies: [floor] } });
  writeFileSync(joinPath(project, "carom.js"), await (await fetch(`${url}carom.js`)).text());
  const program = `const world = await (await import("./carom.js")).connect("${url}", "w"); console.log(world.bodies.size); world.close();`;
  assert.equal((await node("--input-type=module", "--eval", program)).stdout, "1\n");
});

/** The fenced blocks of a page, as `{ language, code }`. */
function blocksOf(path) {
  const fences = readFileSync(joinPath(root, path), "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms);
  return [...fences].map(([, language, code]) => ({ language, code }));
}

/** Runs each JavaScript block that starts with an import. A block of text after it is what it must print. */
async function runPrograms(blocks, url) {
  const programs = [...blocks.entries()].filter(
    ([, { language, code }]) => language === "js" && code.startsWith("import"),
  );
  assert.ok(programs.length > 0);
  for (const [index, { code }] of programs) {
    const words = ["--input-type=module", "--eval", code.replaceAll(DEFAULT_URL, url)];
    const { stdout } = await run(process.execPath, words, asAdmin(url));
    if (blocks[index + 1]?.language === "text") assert.equal(stdout, blocks[index + 1].code);
  }
}

for (const page of ["docs/client.md", "web-client/README.md"]) {
  test(`the programs in ${page} run`, async (t) => {
    await runPrograms(blocksOf(page), (await serve(t, { playground: { bodies: [floor] } })).url);
  });
}

test("the manual's piece for three.js keeps a mesh on each body", async (t) => {
  const { url } = await serve(t, { w: { bodies: [floor] } });
  const { code } = blocksOf("docs/client.md").find(({ code }) => code.includes("setAnimationLoop"));
  const program = `
    import { connect } from "carom-client";
    import { Object3D } from "${pathToFileURL(joinPath(root, "node_modules/three/build/three.module.js"))}";
    const world = await connect("${url}", "w");
    const [scene, camera, createMeshFor] = [new Object3D(), undefined, () => new Object3D()];
    const renderer = { render() {}, setAnimationLoop: (draw) => setInterval(() => draw(performance.now()), 10).unref() };
    ${code}
    await world.spawn({ bodies: [{ name: "ball", shape: { type: "sphere", radius: 0.5 }, position: [0, 2, 0] }] });
    while (scene.children[1].position.y > 0.51) await new Promise((resolve) => setTimeout(resolve, 10));
    await world.remove({ body: "ball" });
    console.log(scene.children.length);
    world.close();`;
  assert.equal((await node("--input-type=module", "--eval", program)).stdout, "1\n");
});

test("the game in docs/games.md does what the page says, served and headless", async (t) => {
  const blocks = blocksOf("docs/games.md");
  const codeIn = (wanted) => blocks.filter(({ language }) => language === wanted).map(({ code }) => code);
  const [[scene, moves], [, headless]] = [codeIn("json"), codeIn("sh")];
  const files = { "coins.json": scene, "moves.json": moves, "coins.lua": codeIn("lua").join("") };
  for (const [name, text] of Object.entries(files)) writeFileSync(joinPath(project, name), text);
  const { url } = await serve(t, {}, [joinPath(project, "coins.json")]);
  await runPrograms(blocks, url);
  const { stdout } = await run("sh", ["-ec", headless.replace("carom", '"$CAROM"')], asAdmin(url));
  assert.deepEqual([JSON.parse(stdout).state, JSON.parse(stdout).errors], [{ scores: { ada: 1 } }, []]);
});

test("the tutorial's scene, commands and program do what it says", async (t) => {
  const blocks = blocksOf("docs/tutorial.md");
  const scene = blocks.find(({ language }) => language === "json").code;
  writeFileSync(joinPath(project, "skittles.json"), scene);
  const { url } = await serve(t, { skittles: JSON.parse(scene) });
  const commands = blocks.filter(({ language, code }) => language === "sh" && !/serve|npm/.test(code));
  assert.ok(commands.length > 0);
  for (const { code } of commands) {
    const script = code.replaceAll("build/carom", `"$CAROM"`).replaceAll(`${DEFAULT_URL}/`, url);
    const { stdout } = await run("sh", ["-ec", script], asAdmin(url));
    assert.doesNotMatch(stdout, /"error"/);
  }
  await runPrograms(blocks, url);
});
