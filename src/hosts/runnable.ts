import type { Application, Bundle } from "../applications/index.ts";
import type { Logger } from "../base/index.ts";
import { offload, WorkerPool } from "../workers/index.ts";
import type { Runnable } from "./node-options.ts";

export interface Surroundings {
  readonly sandbox: string | undefined;
  /** A folder that nothing else uses. */
  readonly workersFolder: string;
  readonly log: Logger;
}

/** Gives a loaded application its workers, which load the same bundle. */
export function withWorkers(
  application: Application,
  bundle: Bundle,
  { sandbox, workersFolder, log }: Surroundings,
): Runnable {
  const setup = { bundle, baseFolder: application.baseFolder, sandbox, folder: workersFolder };
  const pool = new WorkerPool(setup, application.limits, log);
  return { application: offload(application, pool), close: () => pool.close() };
}
