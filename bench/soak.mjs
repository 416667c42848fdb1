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

/** Waits out one sample, and gives how often a second this machine did a fixed piece of work meanwhile. */
async function machineSpeed() {
  const times = [];
  for (const end = performance.now() + sampleSeconds * 1_000; performance.now() < end; await sleep(100)) {
    const startedAt = performance.now();
    for (let number = 0; number < 40; number++) JSON.parse(JSON.stringify(order(number).split("<")));
    times.push(performance.now() - startedAt);
  }
  // The slowest were interrupted by the node or the database.
  const calm = times.sort((a, b) => a - b).slice(0, Math.ceil(times.length * 0.8));
  return (1_000 * calm.length) / calm.reduce((sum, time) => sum + time);
}

async function sample(load, sizes, count) {
  const samples = [];
  printRow(["seconds", "orders/s", "machine", ...shownTables.map((name) => `${name} MB`), "all MB"]);
  while (samples.length < count) {
    const [before, startedAt] = [load.delivered, performance.now()];
    const speed = await machineSpeed();
    const rate = ((load.delivered - before) * 1_000) / (performance.now() - startedAt);
    const tables = await sizes();
    samples.push({ rate, speed, size: megabytes(tables) });
    const shown = [...shownTables.map((wanted) => tables.filter(({ name }) => name === wanted)), tables];
    printRow([
      samples.length * sampleSeconds,
      rate.toFixed(0),
      speed.toFixed(0),
      ...shown.map((some) => megabytes(some).toFixed(1)),
    ]);
  }
  return samples;
}

function spreadOf(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const median = sorted[sorted.length >> 1];
  return { median, spread: Math.max(median - sorted[0], sorted.at(-1) - median) / median };
}

const percent = (share) => `${(100 * share).toFixed(0)}%`;

/** Each finding, and whether it passes. A shared machine's own speed drifts, so the rate is also set against that. */
function judge(samples, load) {
  const { median, spread } = spreadOf(samples.map(({ rate }) => rate));
  const relative = spreadOf(samples.map(({ rate, speed }) => rate / speed)).spread;
  const third = Math.floor(samples.length / 3);
  const peak = (name, end) => Math.max(...samples.slice(0, end).map((one) => one[name]));
  const [middle, last] = [peak("size", -third), peak("size")];
  // What is retained is a span of time, so it follows the highest rate so far.
  const allowed = middle * (peak("rate") / peak("rate", -third)) * (1 + growthTolerance);
  return [
    [
      `The rate stayed within ${percent(spread)} of its median, ${median.toFixed(0)} a second; ` +
        `within ${percent(relative)} against the machine's own speed.`,
      Math.min(spread, relative) <= rateTolerance,
    ],
    [
      `The tables took ${middle.toFixed(0)} MB after two thirds, and ${last.toFixed(0)} MB at the end.`,
      last <= allowed,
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
