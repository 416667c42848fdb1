// The relay with group commit into SQLite (WAL, synchronous=FULL) in a worker thread.
import { Worker } from "node:worker_threads";
import { relay } from "../lib/relay.mjs";

export const workloads = ["route", "process"];
export const server = "file";

export async function main(setup) {
  const worker = new Worker(new URL("../lib/sqlite-store.mjs", import.meta.url), { workerData: setup.store });
  // The relay makes one call at a time, so the next message is the answer.
  const call = (method) => (argument) =>
    new Promise((resolve) => worker.once("message", resolve).postMessage([method, argument]));
  await relay(setup, { pending: call("pending"), commit: call("commit") });
}
