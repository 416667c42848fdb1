// Keeps a node under mixed traffic and faults, and checks that nothing is lost and nothing grows. It needs Linux and root.
// node bench/soak/run.mjs [--store sqlite|postgres] [--minutes 30] [--rate 20]
import { chmodSync, mkdirSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { HOST } from "../yardstick/lib/http.mjs";
import { freePort, killAll } from "../yardstick/lib/processes.mjs";
import { Disk } from "./disk.mjs";
import { faultsOf, inflict } from "./faults.mjs";
import { Ledger } from "./ledger.mjs";
import { Node } from "./node.mjs";
import { Partners } from "./partners.mjs";
import { Senders } from "./senders.mjs";
import { stores } from "./stores.mjs";
import { judgeGrowth, judgeOrders, judgeRemains, megabytes } from "./verdict.mjs";

const sampleMs = 10_000;
const catchUpMs = 120_000;
const completedSql = `SELECT ActivityID AS "Id", Customer AS "Customer", Total AS "Total", Status AS "Status" FROM bam_Order_Completed`;

function readOptions() {
  const text = (value) => ({ type: "string", default: value });
  const { values } = parseArgs({ options: { store: text("sqlite"), minutes: text("30"), rate: text("20") } });
  const options = { kind: values.store, minutes: Number(values.minutes), rate: Number(values.rate) };
  if (Object.hasOwn(stores, options.kind) && options.minutes > 0 && options.rate > 0) return options;
  console.error("Give --store sqlite or postgres, --minutes, and --rate in orders a second.");
  return process.exit(2);
}

/** The store, the spool and the output are on the small disk. The input and the node's log are not. */
async function setUp(kind, folder) {
  const disk = new Disk(join(folder, "disk"));
  process.prependListener("exit", () => disk.unmount());
  const [input, output] = [join(folder, "in"), join(disk.folder, "out")];
  for (const one of [input, output]) mkdirSync(one);
  const [store, port, partnersPort] = [await stores[kind](disk.folder), await freePort(), await freePort()];
  const ledger = new Ledger();
  const senders = new Senders(`http://${HOST}:${port}`, input, ledger);
  const partners = new Partners(partnersPort, ledger, senders);
  const env = {
    SOAK_IN: input,
    SOAK_OUT: output,
    SOAK_PARTNERS: `http://${HOST}:${partnersPort}`,
    TMPDIR: disk.folder,
  };
  const node = new Node({ store: store.address, port, env, log: openSync(join(folder, "node.log"), "a") });
  await Promise.all([partners.open(), node.start()]);
  setInterval(() => partners.collectInvoices(output), 500);
  return { disk, store, ledger, senders, partners, node, folders: [input, output] };
}

/** Also ticks off the completed activities, before they are purged. The store may be away. */
async function takeSample({ node, store, ledger }) {
  for (const row of await store.query(completedSql).catch(() => [])) ledger.arrive("bam", row);
  return { ...node.memory(), store: await store.bytes().catch(() => undefined) };
}

async function soak(world, { minutes, rate }) {
  const { ledger, node, senders } = world;
  const startedAt = performance.now();
  const progress = () => (performance.now() - startedAt) / (minutes * 60_000);
  const samples = [];
  const faults = [];
  const over = new AbortController();
  const printRow = (cells, note) => console.log(`${cells.map((cell) => String(cell).padStart(10)).join("")}  ${note}`);
  void senders.run(rate, over.signal);
  let deadline = Infinity;
  void inflict(faultsOf(world), ledger, progress, (name) => faults.push(name)).then(() => {
    over.abort();
    deadline = Date.now() + catchUpMs;
  });

  printRow(["minutes", "orders", "invoiced", "node MB", "worker MB", "store MB"], "faults");
  for (
    let shown = 0;
    !over.signal.aborted || (ledger.outstanding > 0 && Date.now() < deadline);
    shown = faults.length
  ) {
    await sleep(sampleMs);
    const sample = { progress: progress(), ...(await takeSample(world)) };
    samples.push(sample);
    const sizes = [sample.node, sample.worker, sample.store].map((bytes) => (bytes ? megabytes(bytes) : "-"));
    const counts = [(sample.progress * minutes).toFixed(1), ledger.count, ledger.countAt("invoices")];
    printRow([...counts, ...sizes], faults.slice(shown).join(", "));
  }
  await node.stop();
  const times = (name) => faults.filter((one) => one === name).length;
  console.log(`\nFaults: ${[...new Set(faults)].map((name) => `${name} (${times(name)})`).join(", ")}.`);
  return [
    ...judgeOrders(ledger, rate * minutes * 60),
    ...(await judgeRemains(world)),
    ...judgeGrowth(samples, minutes),
  ];
}

const options = readOptions();
const folder = mkdtempSync(join(tmpdir(), "waybill-soak-"));
// PostgreSQL may run as another user.
chmodSync(folder, 0o711);
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));
process.on("exit", (code) => {
  killAll();
  if (code === 1) console.log(`The soak FAILED. The node's log is in ${folder}.`);
  else rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

const world = await setUp(options.kind, folder).catch((error) => {
  console.error(error.message);
  process.exit(3);
});
const findings = await soak(world, options);
for (const [mark, sentence] of findings) console.log(`${mark}  ${sentence}`);
if (findings.some(([mark]) => mark === "FAIL")) process.exit(1);
console.log("The soak passed.");
process.exit(0);
