import type { HttpHandler } from "../adapters/index.ts";
import type { Application, LinkedRelease, Trial, TrialResult } from "../applications/index.ts";
import type { Clock, Logger, NewId } from "../base/index.ts";
import type { NodeDescription, Store } from "../messagebox/index.ts";

/** An application that is ready to run, with whatever was started for it. */
export interface Runnable {
  readonly application: Application;
  /** Runs a trial in a worker of its own, which is given no database and no SSO store. */
  readonly tryOut?: <T extends Trial>(trial: T) => Promise<TrialResult<T>>;
  close(): Promise<void>;
}

/** Where web receive locations are served. It outlives deployments and sessions. */
export interface Routing {
  serve(path: string, handler: HttpHandler, signal: AbortSignal): void;
  /** These paths answer "unavailable", not "unknown", while nothing serves them. */
  expectRoutes(paths: readonly string[]): void;
}

/** What the machine has left. */
export interface Resources {
  readonly memoryBytes: number;
  readonly memoryLimitBytes: number;
  /** The share of the JavaScript heap that is in use, from 0 to 1. */
  readonly heapShare: number;
  /** On the disk of the spool, which is that of the store if it is on this machine. */
  readonly freeDiskBytes: number;
}

/** Time, ids and all input and output are passed in, so that a simulation can run a real node. */
export interface NodeOptions extends NodeDescription {
  readonly store: Store;
  readonly clock: Clock;
  readonly newId: NewId;
  readonly log: Logger;
  readonly routing: Routing;
  readonly spoolFolder: string;
  /** How long another node may be silent before its work is taken over. */
  readonly takeoverMs?: number | undefined;
  /** Log each message as it is received and sent, as `dev` does. */
  readonly logsEveryHop?: boolean | undefined;
  readonly load: (release: LinkedRelease) => Promise<Runnable>;
  readonly measure: () => Promise<Resources>;
}
