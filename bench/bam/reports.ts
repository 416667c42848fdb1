// How long BAM's reports take over many instances: node bench/run.mjs bench/bam/reports.ts [count] [store]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadFolder } from "../../src/applications/index.ts";
import { createIds, systemClock } from "../../src/base/index.ts";
import { bamReportOperations, deploy, perform, recordBamEvents } from "../../src/operations/index.ts";
import { openStore } from "../../src/stores/index.ts";

const [count = "200000", address] = process.argv.slice(2).filter((word) => !word.endsWith(".ts"));
const perRequest = 5_000;
const yaml = `name: bench
bam:
  activities:
    Order: { items: { Number: text, Region: text, Total: decimal, Received: milestone, Billed: milestone }, keys: [Number] }
  views:
    Sales:
      activity: Order
      measures: { Orders: count, Revenue: { sum: Total } }
      dimensions: { When: { time: Received, levels: [day] }, Stage: { progress: { Open: Received, Billed: Billed } } }`;

const folder = mkdtempSync(join(tmpdir(), "waybill-bam-"));
writeFileSync(join(folder, "waybill.yaml"), yaml);
const { application, bundle } = await loadFolder({ folder, environment: {} });
const store = await openStore(address ?? join(folder, "store.db"), "deploy");
const caller = { name: "bench", role: "administrator", party: null, via: "local" } as const;
const context = { store, clock: systemClock, newId: createIds(systemClock), caller };

async function timed(title: string, name: string, input: object): Promise<void> {
  const operation = bamReportOperations.find((one) => one.name === name)!;
  const times = [];
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    await perform(operation, input, context);
    times.push((performance.now() - start).toFixed(1));
  }
  console.log(`${title}: ${times.join(", ")} ms`);
}

try {
  await deploy(store, application!, bundle, { sandbox: false, onStart: false });
  const [stored] = await store.database.query<{ count: number }>("SELECT count(*) AS count FROM bam_instances");
  for (let done = stored!.count; done < Number(count); done += perRequest) {
    const events = Array.from({ length: perRequest }, (_, at) => {
      const number = done + at;
      const Received = new Date(Date.UTC(2026, 0, 1) + number * 10_000).toISOString();
      const set = { Number: `N${number}`, Region: `R${number % 7}`, Total: (number % 9_973) / 4, Received };
      const end = number % 10 > 0;
      return {
        activity: "Order",
        id: context.newId(),
        begin: true,
        set: { ...set, Billed: end ? Received : null },
        end,
      };
    });
    await perform(recordBamEvents, { events }, context);
  }
  const sight = { activity: "Order", view: "Sales" };
  await timed("search by key", "bam.search", { key: "n17" });
  await timed("first page", "bam.instances", sight);
  await timed("filter that nothing passes", "bam.instances", { ...sight, where: "Total < 0" });
  await timed("pivot of day by stage", "bam.pivot", { ...sight, rows: "When", columns: "Stage" });
} finally {
  await store.close();
  rmSync(folder, { recursive: true });
}
