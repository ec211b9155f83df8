// Real NATS servers on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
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
