// The CPU that one relayed 2 KB order costs: the HTTP adapters back to back, against bare node:http and undici.
// node bench/run.mjs bench/adapters/http-relay.ts [orders]
import { fork } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { Pool } from "undici";
import { TestNode } from "../../src/adapters/conformance/test-node.ts";
import { httpAdapter } from "../../src/adapters/http/http-adapter.ts";

const count = Number(process.argv[2] ?? 20_000);
const node = await TestNode.open(tmpdir());

function post(pool: Pool, path: string, body: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    pool.dispatch(
      { path, method: "POST", body, headers: ["content-type", "text/xml"] },
      {
        onRequestStart() {},
        onResponseStart(_, status) {
          if (status >= 300) reject(new Error(`Status ${status}`));
        },
        onResponseEnd: () => resolve(),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}

/** The child process is both the callers and the destination. */
function drive(): void {
  let arrived = 0;
  node.listener.serve("/sink", (request, response) => {
    request.resume().on("end", () => {
      response.end();
      if (++arrived % count === 0) process.send!("arrived");
    });
  });
  process.on("message", (url: string) => {
    const { origin, pathname } = new URL(url);
    const [pool, order] = [new Pool(origin), Buffer.alloc(2_048, "x")];
    let sent = 0;
    const call = async (): Promise<void> => {
      while (sent++ < count) await post(pool, pathname, order);
    };
    void Promise.all(Array.from({ length: 64 }, call)).then(() => pool.close());
  });
  process.on("disconnect", () => process.exit()).send!(node.listener.url);
}

async function relay(): Promise<void> {
  const driver = fork(process.argv[1]!, [String(count)], { execArgv: [] });
  const [sink] = (await once(driver, "message")) as [string];
  const pool = new Pool(sink);
  node.listener.serve("/bare", (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      response.writeHead(202, { "content-length": 0 }).end();
      void post(pool, "/sink", Buffer.concat(chunks));
    });
  });
  const [receive, send] = [httpAdapter.receive!, httpAdapter.send!];
  const sender = await node.sender(send.endpoint(send.settings.parse({ url: `${sink}/sink` })));
  const outgoing = node.outgoing("");
  await node.receive(receive.endpoint(receive.settings.parse({ route: "/adapters" })), {
    async submit({ message }) {
      void sender.send({ ...outgoing, message });
      return { status: "published", messageId: outgoing.messageId };
    },
  });
  for (const round of ["warm-up", "measured"]) {
    for (const path of ["/bare", "/adapters"]) {
      const before = process.cpuUsage();
      driver.send(node.listener.url + path);
      await once(driver, "message");
      const { user, system } = process.cpuUsage(before);
      console.log(`${round} ${path}: ${((user + system) / count).toFixed(1)} µs of CPU an order`);
    }
  }
  await pool.close();
  // The last answers may still be on their way.
  await sender.send(outgoing);
  await node.close();
  driver.disconnect();
}

if (process.send) drive();
else await relay();
