// BullMQ on Redis with appendfsync always: addBulk for group commit, high concurrency, finished jobs removed.
import { batched } from "../lib/batch.mjs";

export const workloads = ["route"];
export const server = "redis";

export async function main({ store, front }) {
  const { Queue, Worker } = await import("bullmq");
  const { Redis } = await import("ioredis");
  const connection = new Redis(store, { maxRetriesPerRequest: null });
  const queue = new Queue("orders", { connection, defaultJobOptions: { removeOnComplete: true } });
  const options = { connection, concurrency: 300, lockDuration: 10_000, stalledInterval: 5000, maxStalledCount: 100 };
  await new Worker("orders", (job) => front.deliver(job.name, job.data), options).waitUntilReady();
  const add = batched((jobs) => queue.addBulk(jobs));
  await front.serve({ "/orders": (fields, body) => add({ name: front.sinkFor(fields), data: body }) });
}
