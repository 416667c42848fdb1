import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { describeError, entryPath, type Finding } from "../../base/index.ts";
import type { Environment } from "../settings/variables.ts";
import type { BuiltModule } from "./evaluate-module.ts";
import type { UserModule } from "./modules.ts";

export interface Trial {
  readonly built: BuiltModule;
  readonly path: string;
  readonly baseFolder: string;
}

const longestLoadMs = 10_000;

/** Evaluates a module in a thread of its own, so that whatever it prints, starts or never finishes stays there. */
export async function tryModule(
  { built, path }: UserModule,
  baseFolder: string,
  environment: Environment,
): Promise<Finding[]> {
  const workerData: Trial = { built, path, baseFolder };
  const worker = new Worker(entryPath("try-module"), {
    workerData,
    env: { ...environment },
    stdout: true,
    stderr: true,
  });
  const failure = (reason: string, line?: number): Finding[] => [
    { code: "module.fails-to-load", kind: "invalid", message: `It fails as it loads: ${reason}`, file: path, line },
  ];
  try {
    const signal = AbortSignal.timeout(longestLoadMs);
    const ended = once(worker, "exit", { signal }).then(() =>
      failure("it ends its thread, or waits for what never comes."),
    );
    return await Promise.race([once(worker, "message", { signal }).then(() => []), ended]);
  } catch (error) {
    if (!(error instanceof Error)) return failure(describeError(error));
    if (error.name === "AbortError") return failure(`it takes more than ${longestLoadMs / 1000} s.`);
    return failure(error.message, Number.parseInt(error.stack?.split(`${path}:`)[1] ?? "") || undefined);
  } finally {
    await worker.terminate();
  }
}
