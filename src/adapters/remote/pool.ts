import { LoginGuard, WaybillError, type Cancel, type Clock } from "../../base/index.ts";
import type { AdapterServices } from "../adapter.ts";

export interface Connection {
  readonly closed: boolean;
  /** Fails whatever is under way on it. */
  close(): void;
}

export interface PoolRules<C> {
  /** Connects and signs in, unless `signal` aborts first. */
  open(signal: AbortSignal): Promise<C>;
  readonly most: number;
  /** How many jobs one connection carries at once. */
  readonly jobsEach: number;
  /** A connection this old takes no more jobs. */
  readonly retireAfterMs?: number | undefined;
}

interface Slot<C> {
  readonly connection: C;
  readonly retiresAt: number;
  jobs: number;
}

/** Shorter than the idle limits of servers and firewalls, which may drop a connection without a word. */
const idleMs = 30_000;

/** Connections to one server. They open one at a time, so a wrong password is tried once however many jobs wait. */
export class ConnectionPool<C extends Connection> {
  readonly #rules: PoolRules<C>;
  readonly #clock: Clock;
  readonly #logins: LoginGuard;
  readonly #slots = new Set<Slot<C>>();
  readonly #waiting: { resolve(slot: Slot<C>): void; reject(error: unknown): void }[] = [];
  readonly #closing = new AbortController();
  #isOpening = false;
  /** Lowered when the server turns a further connection away. */
  #most: number;
  #keepAwake: Cancel | undefined;

  constructor(rules: PoolRules<C>, clock: Clock) {
    this.#rules = rules;
    this.#clock = clock;
    this.#logins = new LoginGuard(clock);
    this.#most = rules.most;
  }

  async use<T>(job: (connection: C) => Promise<T>): Promise<T> {
    const slot = await new Promise<Slot<C>>((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#dispatch();
    });
    try {
      return await job(slot.connection);
    } finally {
      slot.jobs--;
      this.#dispatch();
    }
  }

  close(): void {
    this.#closing.abort(
      new WaybillError("adapter.stopped", { message: "The port has stopped.", blame: "environment" }),
    );
    this.#dispatch();
  }

  #dispatch(): void {
    const { signal } = this.#closing;
    this.#keepAwake?.();
    if (signal.aborted) {
      this.#dropAll();
      return this.#failAll(signal.reason);
    }
    const now = this.#clock.now();
    let jobs = 0;
    for (const slot of this.#slots) {
      if (slot.connection.closed || (slot.jobs === 0 && slot.retiresAt < now)) this.#drop(slot);
      else if (slot.retiresAt >= now) this.#fill(slot);
      jobs += slot.jobs;
    }
    if (this.#waiting.length === 0) {
      if (jobs === 0 && this.#slots.size > 0) this.#keepAwake = this.#clock.after(idleMs, () => this.#dropAll());
    } else if (!this.#isOpening && this.#slots.size < this.#most) void this.#open();
  }

  #fill(slot: Slot<C>): void {
    for (; slot.jobs < this.#rules.jobsEach && this.#waiting.length > 0; slot.jobs++)
      this.#waiting.shift()!.resolve(slot);
  }

  async #open(): Promise<void> {
    this.#isOpening = true;
    try {
      const open = (): Promise<C> => this.#rules.open(this.#closing.signal);
      // Some servers turn away one connection too many as they do a wrong password.
      const connection = await (this.#slots.size > 0 ? open() : this.#logins.attempt(open));
      const slot = { connection, retiresAt: this.#clock.now() + (this.#rules.retireAfterMs ?? Infinity), jobs: 0 };
      this.#slots.add(slot);
      this.#fill(slot);
    } catch (error) {
      if (this.#slots.size > 0) this.#most = this.#slots.size;
      else this.#failAll(error);
    }
    this.#isOpening = false;
    this.#dispatch();
  }

  #drop(slot: Slot<C>): void {
    slot.connection.close();
    this.#slots.delete(slot);
    if (this.#slots.size === 0) this.#most = this.#rules.most;
  }

  #dropAll(): void {
    for (const slot of this.#slots) this.#drop(slot);
  }

  #failAll(error: unknown): void {
    for (const job of this.#waiting.splice(0)) job.reject(error);
  }
}

export type BorrowedPool<C extends Connection> = Pick<ConnectionPool<C>, "use" | "close">;

const poolsOfPorts = new WeakMap<AdapterServices, Map<string, { pool: ConnectionPool<Connection>; senders: number }>>();

/** A dynamic port has a sender for each file name or recipient. Those with an equal `login` share their connections. */
export function borrowPool<C extends Connection>(
  port: AdapterServices,
  login: unknown,
  rules: PoolRules<C>,
): BorrowedPool<C> {
  const pools = poolsOfPorts.get(port) ?? poolsOfPorts.set(port, new Map()).get(port)!;
  const key = JSON.stringify(login);
  const entry = pools.get(key) ?? { pool: new ConnectionPool<Connection>(rules, port.clock), senders: 0 };
  pools.set(key, entry);
  entry.senders++;
  return {
    use: (job) => entry.pool.use((connection) => job(connection as C)),
    close() {
      if (--entry.senders !== 0) return;
      pools.delete(key);
      entry.pool.close();
    },
  };
}

/** Runs `work`, and calls `cut` to end it if `signal` aborts meanwhile or if it fails. */
export async function orCut<T>(signal: AbortSignal, cut: () => void, work: () => Promise<T>): Promise<T> {
  signal.addEventListener("abort", cut);
  try {
    signal.throwIfAborted();
    return await work();
  } catch (error) {
    cut();
    throw error;
  } finally {
    signal.removeEventListener("abort", cut);
  }
}
