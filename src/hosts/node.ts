import type { Application } from "../applications/index.ts";
import { backoffMs, describeError, sleep, WaybillError, within } from "../base/index.ts";
import type { Session } from "../messagebox/index.ts";
import type { LocationStatus } from "../ports/index.ts";
import { Activity, type Count } from "./activity.ts";
import { LoadedApplications } from "./loaded-applications.ts";
import type { NodeOptions } from "./node-options.ts";
import { Shift } from "./shift.ts";

export interface NodeStatus {
  /** Why the node takes no input, if it does not. */
  readonly notReady: string | undefined;
  readonly deployment: number | undefined;
  readonly uncommitted: number;
  readonly locations: readonly (LocationStatus & { readonly name: string })[];
  readonly counts: readonly Count[];
}

const drainMs = 7_000;

/** Runs the store's current deployment until it is stopped, through new deployments and lost sessions. */
export class WaybillNode {
  readonly #options: NodeOptions;
  readonly #activity: Activity;
  readonly #stopping = new AbortController();
  #session: Session | undefined;
  #shift: Shift | undefined;
  #applications: LoadedApplications | undefined;
  #absence = "The node is starting.";
  #running: Promise<void> = Promise.resolve();

  constructor(options: NodeOptions) {
    this.#options = options;
    this.#activity = new Activity(options.log, options.logsEveryHop ?? false);
  }

  /** Resolves once the locations are receiving. If it rejects, nothing is left running. */
  async start(): Promise<void> {
    try {
      await this.#beginShift();
    } catch (error) {
      await this.#endShift().catch(() => {});
      throw error;
    }
    this.#running = this.#outliveSessions();
  }

  /** Picks up a new deployment now, rather than at the next beat. */
  async refresh(): Promise<void> {
    await this.#shift?.adopt();
  }

  async stop(): Promise<void> {
    this.#absence = "The node is stopping.";
    this.#stopping.abort();
    await this.#running;
    await this.#shift?.drain(drainMs);
    // If the store is away, another node will end the session.
    await within(
      this.#options.clock,
      2_000,
      this.#endShift().catch(() => {}),
    );
  }

  /** What it runs now. */
  get application(): Application | undefined {
    return this.#shift?.current.runnable.application;
  }

  readonly lend: LoadedApplications["lend"] = (wanted, all, work) =>
    (this.#applications ?? new LoadedApplications(this.#options.load)).lend(wanted, all, work);

  status(): NodeStatus {
    const shift = this.#shift;
    return {
      notReady: shift && !this.#stopping.signal.aborted ? shift.pressure() : this.#absence,
      deployment: shift?.current.deployment.version,
      uncommitted: shift?.box.uncommitted ?? 0,
      locations: shift?.locations() ?? [],
      counts: this.#activity.counts(),
    };
  }

  async #outliveSessions(): Promise<void> {
    const { clock, log } = this.#options;
    const { signal } = this.#stopping;
    const stopped = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
    for (let failures = 0; !signal.aborted;) {
      const startedAt = clock.now();
      try {
        if (!this.#shift) await this.#beginShift();
        const cause = await Promise.race([this.#shift!.lost, stopped]);
        if (!signal.aborted) throw cause;
      } catch (error) {
        const reason = describeError(error);
        if (reason !== this.#absence) {
          log.error(
            error instanceof WaybillError ? {} : { err: error },
            `${reason} The node will start again by itself.`,
          );
        }
        this.#absence = reason;
        await this.#endShift().catch(() => {});
        failures = clock.now() - startedAt > 60_000 ? 1 : failures + 1;
        await sleep(clock, backoffMs(failures, 50, 2_000), signal);
      }
    }
  }

  async #beginShift(): Promise<void> {
    const { store, newId, load } = this.#options;
    await this.#endShift();
    const deployment = await store.deployments.current();
    if (!deployment) {
      throw new WaybillError("deployment.none", {
        message: `Nothing is deployed in ${store.address}.`,
        hint: "Run `waybill deploy <folder>` first.",
      });
    }
    const applications = (this.#applications = new LoadedApplications(load));
    const runnable = await applications.openMost(deployment);
    try {
      this.#session = await store.openSession(newId(), this.#options);
    } catch (error) {
      await runnable.close();
      throw error;
    }
    this.#shift = new Shift(this.#options, this.#session, this.#activity, { applications, deployment, runnable });
    await this.#shift.start();
  }

  /** The session is remembered until it has been closed, as its work is not free before then. */
  async #endShift(): Promise<void> {
    const shift = this.#shift;
    this.#shift = undefined;
    await shift?.end();
    await this.#session?.close();
    this.#session = undefined;
  }
}
