import { Console } from "node:console";
import { parentPort, workerData } from "node:worker_threads";
import { describeError, WaybillError } from "../base/index.ts";
import { Tasks, type Setup } from "./tasks.ts";
import type { Batch, Outcome } from "./threads.ts";

// What a user's module prints is no part of the report.
globalThis.console = new Console(process.stderr);
const tasks = new Tasks(workerData as Setup);

async function attempt(work: () => unknown): Promise<Outcome<unknown>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { failure: { code: error instanceof WaybillError ? error.code : "error", message: describeError(error) } };
  }
}

async function runBatch({ task, inputs }: Batch): Promise<void> {
  const outcomes: Outcome<unknown>[] = [];
  for (const given of inputs) outcomes.push(await attempt(() => Reflect.apply(tasks[task], tasks, given)));
  parentPort!.postMessage(outcomes);
}

parentPort!.on("message", (batch: Batch) => void runBatch(batch));
