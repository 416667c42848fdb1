import type { ReceiveServices } from "../adapters/index.ts";
import type { ReceiveLocation } from "../applications/index.ts";
import { backoffMs, codeOf, describeError, LoginGuard, sleep } from "../base/index.ts";
import { adapterServices, createSpool, type PortServices } from "./port-services.ts";
import type { Reception } from "./reception.ts";

export interface LocationStatus {
  /** `standby`: another node has it. `closed`: outside its schedule. */
  readonly state: "starting" | "receiving" | "standby" | "closed" | "failing";
  readonly reason?: string;
  readonly code?: string;
  /** When it last reached its source from this node, if it polls. */
  readonly lastPollAt?: number | undefined;
}

export interface Span {
  /** Resolves once the last deployment's locations have let go of their roles and sources. */
  readonly predecessors: Promise<unknown>;
  readonly stopping: AbortSignal;
}

const electionMs = 1_000;
// A schedule is looked at again this often, in case the clock has been set.
const longestWaitMs = 60_000;

/** Keeps one receive location's adapter running while it should be: in its schedule, on one node if need be, after any fault. */
export class RunningLocation {
  readonly name: string;
  /** Set if only one node may run it at a time. */
  readonly role: string | undefined;
  status: LocationStatus = { state: "starting" };
  /** Resolves once it has left `starting`. */
  readonly started: Promise<void>;
  /** Resolves after `stopping` has aborted, once all that it took is settled. */
  readonly stopped: Promise<void>;

  readonly #location: ReceiveLocation;
  readonly #twoWay: boolean;
  readonly #reception: Reception;
  readonly #services: PortServices;
  #onStarted!: () => void;

  constructor(location: ReceiveLocation, twoWay: boolean, reception: Reception, services: PortServices, span: Span) {
    this.name = location.name;
    this.#location = location;
    this.#twoWay = twoWay;
    this.#reception = reception;
    this.#services = services;
    this.started = new Promise((resolve) => (this.#onStarted = resolve));
    this.role = location.endpoint.polls || location.ordered ? `location:${this.name}` : undefined;
    this.stopped = this.#run(span);
  }

  async #run({ predecessors, stopping }: Span): Promise<void> {
    if (this.role !== undefined) await predecessors;
    await this.#supervise(stopping);
    await this.#resign();
    this.#onStarted();
  }

  async #resign(): Promise<void> {
    // If the store is away, the role ends with the session.
    if (this.role !== undefined) await this.#services.roles.releaseRole(this.role).catch(() => {});
  }

  async #supervise(stopping: AbortSignal): Promise<void> {
    const { box, roles } = this.#services;
    const { role } = this;
    const { schedule } = this.#location;
    const logins = new LoginGuard(box.clock);
    for (let failures = 0; !stopping.aborted;) {
      const now = box.clock.now();
      const opensAt = schedule?.opensAt(now) ?? now;
      try {
        if (opensAt > now) {
          this.#report({ state: "closed" });
          await sleep(box.clock, Math.min(opensAt - now, longestWaitMs), stopping);
        } else if (role !== undefined && !(await roles.acquireRole(role))) {
          this.#report({ state: "standby" });
          await sleep(box.clock, electionMs, stopping);
        } else await logins.attempt(() => this.#receive((schedule?.closesAt(now) ?? Infinity) - now, stopping));
        failures = 0;
      } catch (error) {
        if (stopping.aborted) return;
        if (this.status.state === "receiving") failures = 0;
        this.#report({ state: "failing", reason: describeError(error), code: codeOf(error) });
        // Another node may be able to reach the source.
        await this.#resign();
        await sleep(box.clock, backoffMs(++failures, 250, 5_000), stopping);
      }
    }
  }

  async #receive(forMs: number, stopping: AbortSignal): Promise<void> {
    const services = this.#services;
    const reception = this.#reception;
    const run = new AbortController();
    const { signal } = run;
    const stop = (): void => run.abort();
    const cancel = forMs === Infinity ? undefined : services.box.clock.after(forMs, stop);
    if (stopping.aborted) stop();
    stopping.addEventListener("abort", stop);
    const given: ReceiveServices = {
      ...adapterServices(services, this.name, this.#twoWay),
      signal,
      ordered: this.#location.ordered,
      ready: () => this.#report({ state: "receiving" }),
      polled: () => this.#report({ state: "receiving", lastPollAt: services.box.clock.now() }),
      submit: (submission) => reception.submit(submission, signal),
      request: (submission, options) => reception.request(submission, options),
      remember: (receipt) => reception.remember(receipt),
      forget: (receiptKey) => reception.forget(receiptKey),
      pressure: () => services.pressure(),
      createSpool: () => createSpool(services),
      serve: (path, handler) => services.serve(path, handler, signal),
    };
    try {
      await this.#location.endpoint.receive(given);
      if (!signal.aborted) throw new Error("Its adapter stopped without being asked to.");
    } finally {
      stop();
      cancel?.();
      stopping.removeEventListener("abort", stop);
    }
  }

  #report(status: LocationStatus): void {
    const { log } = this.#services.box;
    const before = this.status;
    const fields = { location: this.name };
    this.status = { lastPollAt: before.lastPollAt, ...status };
    this.#onStarted();
    if (status.state === before.state && status.reason === before.reason) return;
    if (status.state === "failing")
      log.error(fields, `Location ${this.name} cannot receive, and will keep trying: ${status.reason}`);
    else if (status.state === "closed") log.info(fields, `Location ${this.name} is outside its schedule.`);
    else if (status.state === "standby")
      log.info(fields, `Location ${this.name} is on standby, as another node has it.`);
    else if (before.state !== "starting") log.info(fields, `Location ${this.name} is receiving.`);
  }
}
