// pg-boss with batched insert() and a batched worker, woken at once by notifyWorker (it polls at most twice a second).
import { batched } from "../lib/batch.mjs";

export const workloads = ["route"];
export const server = "postgres";

export async function main({ store, front }) {
  const { default: PgBoss } = await import("pg-boss");
  const boss = new PgBoss({ connectionString: store, maintenanceIntervalSeconds: 10, schedule: false });
  boss.on("error", (error) => console.error(error.message));
  await boss.start();
  await boss.createQueue("orders", { expireInSeconds: 10, retryLimit: 100 });
  const deliver = (jobs) => Promise.all(jobs.map(({ data }) => front.deliver(data.path, data.body)));
  const worker = await boss.work("orders", { batchSize: 1000, pollingIntervalSeconds: 0.5, priority: false }, deliver);
  const add = batched(async (jobs) => {
    await boss.insert(jobs);
    boss.notifyWorker(worker);
  });
  await front.serve({
    "/orders": (fields, body) => add({ name: "orders", data: { path: front.sinkFor(fields), body } }),
  });
}
