// Graphile Worker as its performance page advises: local queue, batched completion, and addJobs for group commit.
import { batched } from "../lib/batch.mjs";

export const workloads = ["route"];
export const server = "postgres";

export async function main({ store, front }) {
  const { Logger, makeWorkerUtils, run } = await import("graphile-worker");
  const logger = new Logger(() => (level, message) => level === "error" && console.error(message));
  const utils = await makeWorkerUtils({ connectionString: store, logger });
  await utils.migrate();
  // A killed worker's jobs stay locked for four hours unless they are released.
  const { rows } = await utils.withPgClient((db) =>
    db.query("select distinct locked_by from graphile_worker.jobs where locked_by is not null"),
  );
  await utils.forceUnlockWorkers(rows.map((row) => row.locked_by));
  await run({
    logger,
    noHandleSignals: true,
    crontab: "",
    taskList: { deliver: ({ path, body }) => front.deliver(path, body) },
    preset: {
      worker: {
        connectionString: store,
        concurrentJobs: 24,
        maxPoolSize: 25,
        localQueue: { size: 500 },
        completeJobBatchDelay: 0,
        failJobBatchDelay: 0,
      },
    },
  });
  const add = batched((jobs) => utils.addJobs(jobs));
  await front.serve({
    "/orders": (fields, body) => add({ identifier: "deliver", payload: { path: front.sinkFor(fields), body } }),
  });
}
