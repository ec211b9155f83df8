import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { shareToken } from "./serve.mjs";

/** Passes TCP on to a port of this machine, each piece `delay` ± `jitter` ms late and in order. `cut` drops all links. */
export async function delayingProxy(t, port, delay = 0, jitter = 0) {
  const sockets = new Set();

  function relay(from, to) {
    let earlier = Promise.resolve();
    const later = (action) => {
      earlier = Promise.all([earlier, sleep(delay + jitter * (2 * Math.random() - 1))]).then(action);
    };
    sockets.add(from.setNoDelay());
    from.on("data", (piece) => later(() => to.write(piece)));
    from.on("close", () => later(() => to.end()));
    from.on("error", () => to.destroy());
  }

  const proxy = createServer((client) => {
    const server = connect(port, "127.0.0.1");
    relay(client, server);
    relay(server, client);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  shareToken(port, proxy.address().port);

  function cut() {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  }
  t.after(() => {
    proxy.close();
    cut();
  });
  return { url: `http://127.0.0.1:${proxy.address().port}/`, cut };
}
