// The CPU that one 2 KB request and its reply cost when relayed through a location and a port of the SOAP or the REST
// adapter, against bare loops on node:http and undici. The bare SOAP loop reads each envelope with the XML reader,
// and copies its body into a new one. The calls a second compare with the files a second of file-to-file.ts.
// node bench/run.mjs bench/adapters/web-services.ts [calls]
import { fork } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { Pool } from "undici";
import { TestNode } from "../../src/adapters/conformance/test-node.ts";
import type { Adapter, WrittenSettings } from "../../src/adapters/index.ts";
import { restAdapter } from "../../src/adapters/rest/rest-adapter.ts";
import { soapAdapter } from "../../src/adapters/soap/soap-adapter.ts";
import { readerOf, Token } from "../../src/xml/index.ts";

const count = Number(process.argv[2] ?? 1_500);
const rounds = 4;
const node = await TestNode.open(tmpdir());
const head = Buffer.from('<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>');
const tail = Buffer.from("</s:Body></s:Envelope>");
const line = '<Line sku="A-1001"><Quantity>2</Quantity><Price>19.90</Price></Line>';
const order = Buffer.concat([head, Buffer.from(`<Order xmlns="urn:orders">${line.repeat(29)}</Order>`), tail]);

function post(pool: Pool, path: string, body: Buffer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    pool.dispatch(
      { path, method: "POST", body, headers: ["content-type", "text/xml", "soapaction", '"Place"'] },
      {
        onRequestStart() {},
        onResponseStart: (_, status) => status === 200 || reject(new Error(`Status ${status}`)),
        onResponseData: (_, chunk) => chunks.push(chunk),
        onResponseEnd: () => resolve(Buffer.concat(chunks)),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}

function serve(route: string, answer: (body: Buffer) => Promise<Buffer>): void {
  node.listener.serve(route, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      void answer(Buffer.concat(chunks)).then((body) => response.setHeader("content-type", "text/xml").end(body));
    });
  });
}

function repack(envelope: Buffer): Buffer {
  const reader = readerOf(envelope);
  while (reader.next() !== Token.StartElement || reader.depth < 3);
  reader.startCopy();
  reader.skipToEndOf(3);
  const content = reader.stopCopy();
  reader.skipToEndOf(1);
  return Buffer.concat([head, ...content, tail]);
}

/** The child process is both the callers and the service. */
function drive(): void {
  serve("/service/*", async (body) => body);
  process.on("message", (url: string) => {
    const { origin, pathname } = new URL(url);
    const pool = new Pool(origin);
    let sent = 0;
    const call = async (): Promise<void> => {
      while (sent++ < count)
        if (!(await post(pool, pathname, order)).equals(order)) throw new Error("A reply differs.");
    };
    void Promise.all(Array.from({ length: 64 }, call))
      .then(() => pool.close())
      .then(() => process.send!("done"));
  });
  process.on("disconnect", () => process.exit()).send!(node.listener.url);
}

async function relayThrough(
  { receive, send }: Adapter,
  location: WrittenSettings,
  port: WrittenSettings,
): Promise<void> {
  const sender = await node.sender(send!.endpoint(send!.settings.parse(port)), { twoWay: true });
  const outgoing = node.outgoing("");
  await node.receive(receive!.endpoint(receive!.settings.parse(location)), {
    twoWay: true,
    async request({ message }, options) {
      await options.respond((await sender.send({ ...outgoing, message }))!, outgoing.messageId);
      return { status: "replied", messageId: outgoing.messageId };
    },
  });
}

async function measure(): Promise<void> {
  const driver = fork(process.argv[1]!, [String(count)], { execArgv: [] });
  const [service] = (await once(driver, "message")) as [string];
  const [pool, url, path] = [new Pool(service), `${service}/service`, "/orders/{id}"];
  serve("/bare-rest/orders/7", (body) => post(pool, "/service/orders/7", body));
  serve("/bare-soap", async (body) => repack(await post(pool, "/service", repack(body))));
  await relayThrough(restAdapter, { route: "/rest", operations: [{ name: "Place", path }] }, { url, path });
  await relayThrough(soapAdapter, { route: "/soap" }, { url, action: "Place" });

  const best = new Map<string, number>();
  const rates = new Map<string, number>();
  for (let round = 0; round < rounds; round++) {
    for (const route of ["bare-rest/orders/7", "rest/orders/7", "bare-soap", "soap"]) {
      const [before, startedAt] = [process.cpuUsage(), performance.now()];
      driver.send(`${node.listener.url}/${route}`);
      await once(driver, "message");
      const { user, system } = process.cpuUsage(before);
      const name = route.split("/")[0]!;
      best.set(name, Math.min(best.get(name) ?? Infinity, (user + system) / count));
      rates.set(name, Math.max(rates.get(name) ?? 0, Math.round((count * 1000) / (performance.now() - startedAt))));
    }
  }
  for (const name of ["rest", "soap"]) {
    const [bare, own] = [best.get(`bare-${name}`)!, best.get(name)!];
    const share = Math.round((bare / own) * 100);
    console.log(`${name}: ${own.toFixed(0)} µs of CPU a call, bare ${bare.toFixed(0)} µs: ${share}% of the bare rate`);
    console.log(`${name}: ${rates.get(name)} calls/s, bare ${rates.get(`bare-${name}`)} calls/s`);
  }
  await Promise.all([pool.close(), node.close()]);
  driver.disconnect();
}

if (process.send) drive();
else await measure();
