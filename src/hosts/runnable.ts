import type { Application, Bundle } from "../applications/index.ts";
import type { Logger } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { DiscreetLogger, secretsIn, secretsInEnvironment } from "../sso/index.ts";
import { offload, tryOut, WorkerPool } from "../workers/index.ts";
import { discreetPool } from "./discreet-pool.ts";
import type { Runnable } from "./node-options.ts";
import { serviceHandlers } from "./service-handlers.ts";

export interface Surroundings {
  readonly store: Store;
  readonly sandbox: string | undefined;
  /** A folder that nothing else uses. */
  readonly workersFolder: string;
  readonly log: Logger;
}

/** Gives a loaded application its workers, which load the same bundle. */
export function withWorkers(
  application: Application,
  bundle: Bundle,
  { store, sandbox, workersFolder, log }: Surroundings,
): Runnable {
  const setup = { bundle, baseFolder: application.baseFolder, sandbox, folder: workersFolder };
  const closing = new AbortController();
  const discreet = new DiscreetLogger(log);
  for (const [name, text] of bundle.secrets ?? []) [text, ...secretsIn(name, text)].forEach(discreet.hide);
  secretsInEnvironment(process.env).forEach(discreet.hide);
  const handlers = serviceHandlers({ application, store, sandbox, log, hide: discreet.hide, closed: closing.signal });
  const pool = new WorkerPool(setup, application.limits, discreet, handlers);
  const trials = new WorkerPool({ ...setup, folder: `${workersFolder}-trials` }, application.limits, discreet, []);
  return {
    application: offload(application, discreetPool(pool, discreet.shown)),
    tryOut: (trial) => tryOut(discreetPool(trials, discreet.shown), trial),
    async close() {
      await Promise.all([pool.close(), trials.close()]).finally(() => closing.abort());
    },
  };
}
