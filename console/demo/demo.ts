// A node with two applications and a day's troubles, for the browser tests and for `npm run demo`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { callApi, type Calls } from "../../src/api/client.ts";
import { approval, order, parcel, scan } from "./documents.ts";

export interface Demo {
  readonly consoleUrl: string;
  /** Holds the store, and a copy of each application. */
  readonly folder: string;
  /** The paths at which the partner answers 503. */
  readonly outages: Set<string>;
  /** How many messages the partner has taken at each path. */
  readonly delivered: ReadonlyMap<string, number>;
  /** Calls the API as an administrator. */
  call<R extends keyof Calls>(route: R, input: Calls[R]["input"]): Promise<Calls[R]["output"]>;
  readonly post: (path: string, body: string) => Promise<void>;
  /** Puts a file in the folder that an application polls. */
  drop(application: "orders" | "shipping", name: string, content: string): Promise<void>;
  waybill(...args: string[]): Promise<string>;
  loginLink(): Promise<string>;
  stop(): Promise<void>;
}

const cli = resolve("dist/cli.js");

/** Starts it on the given store, or on a new one that has nothing but the applications. */
export async function startDemo(store?: string): Promise<Demo> {
  const folder = await mkdtemp(join(tmpdir(), "waybill-demo-"));
  for (const name of ["orders", "shipping"])
    await cp(join("console/demo", name), join(folder, name), { recursive: true });

  const outages = new Set<string>();
  const delivered = new Map<string, number>();
  const partner = createServer((request, response) => {
    const path = request.url!;
    if (!outages.has(path)) delivered.set(path, (delivered.get(path) ?? 0) + 1);
    response.statusCode = outages.has(path) ? 503 : 200;
    request.resume().on("end", () => response.end());
  });
  await once(partner.listen(0, "127.0.0.1").unref(), "listening");
  const PARTNER_URL = `http://127.0.0.1:${(partner.address() as AddressInfo).port}`;
  const where = { cwd: folder, env: { ...process.env, WAYBILL_STORE: store ?? join(folder, "store.db"), PARTNER_URL } };
  const waybill = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(process.execPath, [cli, ...args], where)).stdout.trim();

  await waybill("deploy", "shipping");
  const node = spawn(process.execPath, [cli, "run", "orders", "--port", "0", "--admin-port", "0"], where);
  const ended = once(node, "close");
  async function stop(): Promise<void> {
    node.kill("SIGKILL");
    partner.close().closeAllConnections();
    await ended;
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    let log = "";
    node.stderr.on("data", (text: Buffer) => (log = (log + text.toString()).slice(-4_000)));
    const [line] = await Promise.race([once(node.stdout, "data"), ended]);
    const [, url, consoleUrl] = /^ready (\S+) console (\S+)/.exec(String(line)) ?? [];
    if (!consoleUrl) throw new Error(`The demo did not start:\n${log}`);
    const token = await waybill("tokens", "create", "release-pipeline", "--role", "administrator");
    const call: Demo["call"] = (route, input) => callApi(route, input, { url: consoleUrl, token });
    return {
      consoleUrl,
      folder,
      outages,
      delivered,
      call,
      waybill,
      stop,
      loginLink: () => waybill("console"),
      async post(path, body) {
        await (await fetch(url + path, { method: "POST", body, headers: { "content-type": "text/xml" } })).text();
      },
      async drop(application, name, content) {
        await writeFile(join(folder, "in-transit"), content);
        await rename(join(folder, "in-transit"), join(folder, application, "in", name));
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Leaves finished orders (4700 on), orders that wait for approval (4711 is one), 24 invoices that Billing refused,
 * 3 parcels for a carrier that nothing subscribes to, a file that is not well formed, and an express parcel on its way.
 */
export async function seed(demo: Demo): Promise<void> {
  const { post } = demo;
  await Promise.all(numbers(4700, 30).map((id) => post("/orders", order(id))));
  await Promise.all(numbers(100, 12).map((id) => post("/parcels", parcel(id))));
  await post("/parcels", parcel(112, "Air", "Express"));
  await settled(demo, 0);
  await post("/approvals", approval(4701));
  await post("/scans", scan(112, "At the depot"));
  await settled(demo, 0);

  demo.outages.add("/invoices");
  const small = numbers(4732, 26).filter((id) => id % 10 !== 1);
  await Promise.all(small.map((id) => post("/orders", order(id))));
  for (const id of numbers(113, 3)) await demo.drop("shipping", `parcel-${id}.xml`, parcel(id, "Rail"));
  await demo.drop("orders", "orders-0412.xml", order(4760).replace("Example Cycles", "Example Cycles & Parts"));
  await settled(demo, small.length + 4);
  demo.outages.clear();
}

/** Sends a few orders and parcels a second, in slow waves, until it is told to stop. */
export async function trade({ post }: Demo, stop: AbortSignal): Promise<void> {
  for (let id = 5000; !stop.aborted; id++) {
    await post("/orders", order(id));
    if (id % 2 === 0) await post("/parcels", parcel(id));
    if (id % 10 === 9) await post("/approvals", approval(id - 8));
    await sleep(300 + 200 * Math.sin(id / 15));
  }
}

/** Has RoadFreight fail so many parcels, and resolves when all of them are suspended. */
export async function outage(demo: Demo, count: number): Promise<void> {
  const senders = 50;
  const { suspended } = (await demo.call("GET /overview", {})).work;
  demo.outages.add("/road");
  await Promise.all(
    numbers(0, senders).map(async (first) => {
      for (let id = first; id < count; id += senders) await demo.post("/parcels", parcel(10_000 + id, "Road"));
    }),
  );
  await settled(demo, suspended + count);
  demo.outages.clear();
}

function numbers(from: number, count: number): number[] {
  return Array.from({ length: count }, (_, at) => from + at);
}

async function settled(demo: Demo, suspended: number): Promise<void> {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(100)) {
    const { work } = await demo.call("GET /overview", {});
    if (work.suspended >= suspended && work.waiting + work.active === 0) return;
  }
  throw new Error(`The demo did not come to rest with ${suspended} suspended.`);
}
