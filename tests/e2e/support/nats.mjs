// Real NATS servers on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { temporaryFolder } from "./serve.mjs";

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** One node, or a cluster of that many. Each has its `child`, its `log`, and `start` to run it again on the same store. */
export async function startNats(t, count = 1, flags = []) {
  const nodes = [];
  t.after(() => Promise.all(nodes.map((node) => node.kill())));
  while (nodes.length < count) nodes.push({ port: await freePort(), route: `nats://127.0.0.1:${await freePort()}` });
  for (const [index, node] of nodes.entries()) {
    const routes = nodes.map(({ route }) => route).join();
    const cluster = count > 1 ? ["--cluster_name", "c", "--cluster", node.route, "--routes", routes] : [];
    const words = ["-js", "-sd", temporaryFolder(t), "-a", "127.0.0.1", "-p", node.port, "-n", `n${index}`];
    node.log = "";
    node.start = () => {
      const env = { PATH: `${process.env.PATH}:/usr/sbin` };
      node.child = spawn("nats-server", [...words, ...cluster, ...flags], { env, stdio: ["ignore", "ignore", "pipe"] });
      node.child.stderr.setEncoding("utf8").on("data", (text) => {
        node.log += text;
      });
      node.exited = once(node.child, "close");
    };
    node.kill = () => node.child?.kill("SIGKILL") && node.exited;
    node.start();
  }
  return { nodes, url: nodes.map(({ port }) => `nats://127.0.0.1:${port}`).join() };
}

/** The URL of a proxy to a node, which passes the text of each direction through a function. */
export async function meddle(t, node, { sent = (text) => text, received = (text) => text }) {
  const proxy = createServer((near) => {
    const far = createConnection(node.port, "127.0.0.1");
    near.on("data", (bytes) => far.write(sent(bytes.toString("latin1")), "latin1"));
    far.on("data", (bytes) => near.write(received(bytes.toString("latin1")), "latin1"));
    for (const end of [near, far]) end.on("error", () => {}).on("close", () => near.destroy() && far.destroy());
  }).listen(0, "127.0.0.1");
  t.after(() => proxy.close());
  await once(proxy, "listening");
  return `nats://127.0.0.1:${proxy.address().port}`;
}
