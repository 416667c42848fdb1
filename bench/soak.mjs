// Keeps a node under the yardstick's `route` load, and checks that it neither slows down nor grows.
// node bench/soak.mjs [--store sqlite|postgres] [--minutes 10] [--keep 30s]
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { Client, HOST, listen } from "./yardstick/lib/http.mjs";
import { numberOf, order, sinkOf } from "./yardstick/lib/orders.mjs";
import { freePort, killAll, start } from "./yardstick/lib/processes.mjs";
import * as servers from "./yardstick/lib/servers.mjs";

const sampleSeconds = 30;
const connections = 64;
// Orders are sent as fast as they are delivered, so that what grows is not a backlog.
const undeliveredOrders = 1_000;
const rateTolerance = 0.2;
const growthTolerance = 0.1;
const shownTables = ["messages", "deliveries", "tracking"];

const kinds = {
  sqlite: {
    open: servers.file,
    sizes(path) {
      const database = new Sqlite(path, { readonly: true });
      const rows = database
        .prepare(
          "SELECT tbl_name AS name, sum(pgsize) AS bytes FROM dbstat('main', 1) JOIN sqlite_schema USING (name) GROUP BY 1",
        )
        .all();
      database.close();
      return rows;
    },
  },
  postgres: {
    open: servers.postgres,
    async sizes(url) {
      const client = await new pg.Client(url).connect();
      const text = "SELECT relname AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables";
      return (await client.query(text).finally(() => client.end())).rows;
    },
  },
};

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const megabytes = (tables) => tables.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20;
const printRow = (cells) => console.log(cells.map((cell) => String(cell).padStart(14)).join(""));

/** The driver and the sink. */
class Load {
  delivered = 0;
  wrong = 0;
  undelivered = new Set();
  #next = 0;
  #client;

  receive = (path, body, reply) => {
    reply(200);
    const number = numberOf(body);
    if (path !== sinkOf(number) || body !== order(number)) this.wrong++;
    else if (this.undelivered.delete(number)) {
      this.delivered++;
      this.#send();
    }
  };

  start(port) {
    this.#client = new Client(port, connections);
    for (let count = 0; count < undeliveredOrders; count++) this.#send();
  }

  async stop() {
    const client = this.#client;
    this.#client = undefined;
    for (const deadline = Date.now() + 30_000; this.undelivered.size > 0 && Date.now() < deadline;) await sleep(50);
    client.close();
  }

  #send() {
    if (!this.#client) return;
    const number = this.#next++;
    this.undelivered.add(number);
    this.#client.post(
      "/orders",
      () => order(number),
      () => {},
    );
  }
}

async function sample(load, sizes, count) {
  const samples = [];
  printRow(["seconds", "orders/s", ...shownTables.map((name) => `${name} MB`), "all MB"]);
  while (samples.length < count) {
    const [before, startedAt] = [load.delivered, performance.now()];
    await sleep(sampleSeconds * 1_000);
    const rate = ((load.delivered - before) * 1_000) / (performance.now() - startedAt);
    const tables = await sizes();
    samples.push({ rate, size: megabytes(tables) });
    const shown = [...shownTables.map((wanted) => tables.filter(({ name }) => name === wanted)), tables];
    printRow([samples.length * sampleSeconds, rate.toFixed(0), ...shown.map((some) => megabytes(some).toFixed(1))]);
  }
  return samples;
}

/** Each finding, and whether it passes. */
function judge(samples, load) {
  const rates = samples.map(({ rate }) => rate).sort((a, b) => a - b);
  const median = rates[rates.length >> 1];
  const spread = Math.max(median - rates[0], rates.at(-1) - median) / median;
  const third = Math.floor(samples.length / 3);
  const peak = (some) => Math.max(...some.map(({ size }) => size));
  const [middle, last] = [peak(samples.slice(-2 * third, -third)), peak(samples.slice(-third))];
  return [
    [
      `The rate stayed within ${(100 * spread).toFixed(0)}% of its median, ${median.toFixed(0)} a second.`,
      spread <= rateTolerance,
    ],
    [
      `The tables took ${middle.toFixed(0)} MB in the middle third, and ${last.toFixed(0)} MB in the last.`,
      last <= middle * (1 + growthTolerance),
    ],
    [
      `Of ${load.delivered} orders, ${load.undelivered.size} were lost and ${load.wrong} wrong.`,
      load.undelivered.size + load.wrong === 0,
    ],
  ];
}

const { values: options } = parseArgs({
  options: {
    store: { type: "string", default: "postgres" },
    minutes: { type: "string", default: "10" },
    keep: { type: "string", default: "30s" },
  },
});
const kind = kinds[options.store];
const sampleCount = Math.round((Number(options.minutes) * 60) / sampleSeconds);
if (!kind || !(sampleCount >= 3)) {
  console.error("Give --store sqlite or postgres, and --minutes 1.5 or more.");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "waybill-soak-"));
// PostgreSQL may run as another user.
chmodSync(folder, 0o711);
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));
process.on("exit", () => {
  killAll();
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

const app = mkdtempSync(join(folder, "route-"));
const yaml = readFileSync(inCheckout("bench/apps/route/waybill.yaml"), "utf8");
writeFileSync(join(app, "waybill.yaml"), `${yaml}tracking:\n  keep: ${options.keep}\n`);
const load = new Load();
const [server, sink, port] = [await kind.open(folder), await listen(0, load.receive), await freePort()];
const node = await start(
  process.execPath,
  [inCheckout("dist/cli.js"), "run", app, "--store", server.store, "--port", port],
  {
    env: { ...process.env, SINK_URL: `http://${HOST}:${sink.port}` },
  },
).until(({ stdout }) => /^ready/m.test(stdout));

load.start(port);
const samples = await sample(load, () => kind.sizes(server.store), sampleCount);
await load.stop();
await node.stop();
await Promise.all([sink.close(), server.stop()]);

const findings = judge(samples, load);
for (const [finding, passes] of findings) console.log(`${passes ? "pass" : "FAIL"}  ${finding}`);
process.exitCode = findings.every(([, passes]) => passes) ? 0 : 1;
