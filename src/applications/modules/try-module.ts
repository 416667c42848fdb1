import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { describeError, entryPath, WaybillError } from "../../base/index.ts";
import type { Environment } from "../settings/variables.ts";
import type { BuiltModule } from "./evaluate-module.ts";
import type { Outline } from "./outline.ts";

export interface Trial {
  readonly built: BuiltModule;
  readonly path: string;
  readonly baseFolder: string;
}

const longestLoadMs = 10_000;

/** Evaluates a module in a thread of its own, so that whatever it prints, starts or never finishes stays there. */
export async function tryModule(trial: Trial, environment: Environment): Promise<Outline> {
  const options = { workerData: trial, env: { ...environment }, stdout: true, stderr: true };
  const worker = new Worker(entryPath("try-module"), options);
  // On a busy machine Waybill's own start is slow, and that is no fault of the module.
  await once(worker, "message");
  worker.postMessage("go");
  const signal = AbortSignal.timeout(longestLoadMs);
  const ended = once(worker, "exit", { signal }).then(() => {
    throw new Error("it ends its thread, or waits for what never comes.");
  });
  try {
    const [outline] = (await Promise.race([once(worker, "message", { signal }), ended])) as [Outline];
    return outline;
  } catch (error) {
    const { path: file } = trial;
    const reason = signal.aborted ? `it takes more than ${longestLoadMs / 1000} s.` : describeError(error);
    const line = Number.parseInt((error as Error | undefined)?.stack?.split(`${file}:`)[1] ?? "") || undefined;
    throw new WaybillError("module.fails-to-load", { message: `The module fails as it loads: ${reason}`, file, line });
  } finally {
    await worker.terminate();
  }
}
