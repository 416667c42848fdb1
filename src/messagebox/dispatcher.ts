import { MiB, type Cancel, type Clock } from "../base/index.ts";
import { bytesInMemory } from "../messages/index.ts";
import type { Lease, Step } from "./step.ts";
import type { Claim } from "./store.ts";

/** Something on this node that works through the deliveries of some queues. */
export interface Consumer {
  /** Earlier queues are served first. */
  readonly queues: readonly string[];
  readonly concurrency: number;
  /** Within a host, the backlog of a lower number goes first. */
  readonly rank?: { readonly host: string; readonly priority: number } | undefined;
  /** While the time that it gives is in the future, nothing is leased from the queue. */
  opensAt?(queue: string, now: number): number;
  /**
   * Resolves once the lease is settled. `done` frees its place sooner: call it when only the commit is left, so that
   * the next claim can ride on the same one.
   */
  handle(lease: Lease, done: () => void): Promise<void>;
  /**
   * The step that would settle a lease whose commit is still being decided, if memory alone tells. It may be thrown away,
   * so working it out must have no effect, and must not wait for the store.
   */
  foresee?(lease: Lease): Promise<Step | undefined> | undefined;
}

export interface DispatcherHooks {
  readonly clock: Clock;
  /** There is something to claim. */
  wantCommit(): void;
  /** Runs one lease, and never rejects. */
  run(consumer: Consumer, lease: Lease, done: () => void): Promise<void>;
  /** Returns a lease that was not started, and never rejects. */
  giveBack(lease: Lease): Promise<void>;
}

// A consumer that is getting through its work may hold this many times its concurrency, ready in memory.
const readAhead = 4;
const livelyMs = 1_000;
const leasesPerNode = 8_192;
const leasedBytesPerNode = 96 * MiB;
const claimsPerBatch = 512;
// Work that is due later than this is found by a beat of the node, nearer the time.
const alarmHorizonMs = 2_000;
const alarmStepMs = 10;

class Desk {
  readonly consumer: Consumer;
  /** Queues that may have due work in the store. */
  readonly backlog = new Set<string>();
  readonly ready: Lease[] = [];
  readonly whenIdle: (() => void)[] = [];
  /** Places promised to the commit in flight. */
  reserved = 0;
  running = 0;
  unsettled = 0;
  lastDoneAt = -Infinity;
  lastStartedAt = -Infinity;

  constructor(consumer: Consumer) {
    this.consumer = consumer;
  }

  get held(): number {
    return this.running + this.ready.length + this.reserved;
  }

  /** It has enough in memory to keep it busy through a commit or two. */
  get isStocked(): boolean {
    return this.ready.length >= 2 * this.consumer.concurrency;
  }
}

/** Decides which work this node leases, and runs it within each consumer's bounds. */
export class Dispatcher {
  readonly #hooks: DispatcherHooks;
  readonly #desks = new Map<string, Desk>();
  /** Desks with a backlog, the one served longest ago first. */
  readonly #behind = new Set<Desk>();
  readonly #behindByPriority = new Map<number, Set<Desk>>();
  readonly #reserved = new Set<Desk>();
  readonly #alarms = new Map<string, Cancel>();
  #leases = 0;
  #leasedBytes = 0;
  #stopped = false;
  /** While it is set, leases are accepted but not started. */
  #held: Set<Desk> | undefined;

  constructor(hooks: DispatcherHooks) {
    this.#hooks = hooks;
  }

  /** Gives a function that stops the consumer, and resolves when all its leases are settled. */
  serve(consumer: Consumer): () => Promise<void> {
    const desk = new Desk(consumer);
    for (const queue of consumer.queues) this.#desks.set(queue, desk);
    return () => {
      desk.backlog.clear();
      this.#requeue(desk);
      for (const queue of consumer.queues) if (this.#desks.get(queue) === desk) this.#desks.delete(queue);
      for (const lease of desk.ready.splice(0)) this.#giveBack(desk, lease);
      return desk.unsettled === 0 ? Promise.resolve() : new Promise((resolve) => desk.whenIdle.push(resolve));
    };
  }

  serves(queue: string): boolean {
    return this.#desks.has(queue);
  }

  /** The queue has unleased work that is due at `dueAt`. */
  wake(queue: string, dueAt: number): void {
    const desk = this.#desks.get(queue);
    if (!desk || this.#stopped) return;
    const now = this.#hooks.clock.now();
    const startAt = Math.max(dueAt, desk.consumer.opensAt?.(queue, now) ?? now);
    if (startAt > now) return this.#setAlarm(queue, startAt, now);
    desk.backlog.add(queue);
    if (!this.#behind.has(desk)) this.#requeue(desk);
    this.#hooks.wantCommit();
  }

  /** Promises a place to a new delivery, unless older work waits in the store or there is no room. */
  reserve(queue: string, now: number): boolean {
    const desk = this.#desks.get(queue);
    if (!desk || desk.backlog.size > 0 || this.#room(desk, now) <= 0 || !isOpen(desk, queue, now)) return false;
    if (this.#behind.size > 0 && this.#isOutranked(desk, now)) return false;
    this.#promise(desk, 1);
    return true;
  }

  /** Whether the claims alone are worth a commit. */
  canClaim(now: number): boolean {
    for (const desk of this.#behind)
      if (!desk.isStocked && this.#room(desk, now) > 0 && !this.#isOutranked(desk, now)) return true;
    return false;
  }

  isStocked(queue: string): boolean {
    return this.#desks.get(queue)?.isStocked === true;
  }

  /** The claims to add to a commit. The same commit leaves work waiting in the queues `due`. */
  claims(due: Iterable<string>, now: number): Claim[] {
    for (const queue of due) this.wake(queue, now);
    const claims: Claim[] = [];
    const served: Desk[] = [];
    let left = claimsPerBatch;
    for (const desk of this.#behind) {
      const limit = Math.min(left, this.#room(desk, now));
      if (limit <= 0 || this.#isOutranked(desk, now)) continue;
      const queue = desk.consumer.queues.find((candidate) => desk.backlog.has(candidate))!;
      served.push(desk);
      // Cleared now, so that a wake-up that comes while the commit is in flight is not lost.
      desk.backlog.delete(queue);
      if (!isOpen(desk, queue, now)) this.wake(queue, now);
      else {
        claims.push({ queue, limit });
        this.#promise(desk, limit);
        if ((left -= limit) === 0) break;
      }
    }
    for (const desk of served) this.#requeue(desk);
    return claims;
  }

  /** A failure here is met again, and dealt with, when the lease is handled. */
  foresee(lease: Lease, now: number): Promise<Step | undefined> | undefined {
    const desk = this.#desks.get(lease.delivery.queue);
    const step = desk?.consumer.foresee?.(lease);
    if (step) desk!.lastDoneAt = now;
    return step?.catch(() => undefined);
  }

  /** The commit has ended, either way. */
  cancelReservations(): void {
    for (const desk of this.#reserved) {
      this.#leases -= desk.reserved;
      desk.reserved = 0;
    }
    this.#reserved.clear();
  }

  accept(queue: string, lease: Lease): void {
    const desk = this.#desks.get(queue);
    this.#count(lease, 1);
    if (!desk) return this.#giveBack(undefined, lease);
    desk.ready.push(lease);
    if (this.#held) this.#held.add(desk);
    else this.#start(desk);
  }

  hold(): void {
    this.#held ??= new Set();
  }

  readonly release = (): void => {
    const desks = this.#held ?? [];
    this.#held = undefined;
    for (const desk of desks) this.#start(desk);
  };

  /** Starts nothing more. */
  stop(): void {
    this.#stopped = true;
    this.#behind.clear();
    for (const cancel of this.#alarms.values()) cancel();
  }

  #start(desk: Desk): void {
    while (desk.running < desk.consumer.concurrency && desk.ready.length > 0 && !this.#stopped) {
      const lease = desk.ready.shift()!;
      let isDone = false;
      const done = (): void => {
        if (isDone) return;
        isDone = true;
        desk.running--;
        desk.lastDoneAt = this.#hooks.clock.now();
        this.#count(lease, -1);
        this.#start(desk);
        if (this.#behind.size > 0) this.#hooks.wantCommit();
      };
      desk.running++;
      desk.lastStartedAt = this.#hooks.clock.now();
      desk.unsettled++;
      void this.#hooks.run(desk.consumer, lease, done).then(() => {
        done();
        settled(desk);
      });
    }
  }

  #giveBack(desk: Desk | undefined, lease: Lease): void {
    this.#count(lease, -1);
    if (desk) desk.unsettled++;
    void this.#hooks.giveBack(lease).then(() => desk && settled(desk));
  }

  #count({ message }: Lease, sign: 1 | -1): void {
    this.#leases += sign;
    this.#leasedBytes += sign * bytesInMemory(message);
  }

  #promise(desk: Desk, places: number): void {
    desk.reserved += places;
    this.#leases += places;
    this.#reserved.add(desk);
  }

  #room(desk: Desk, now: number): number {
    const { concurrency } = desk.consumer;
    const own = (now - desk.lastDoneAt < livelyMs ? concurrency * readAhead : concurrency) - desk.held;
    const shared = this.#leasedBytes < leasedBytesPerNode ? leasesPerNode - this.#leases : 0;
    // Each may always hold one, so that partners that hang cannot use up the node.
    return Math.min(own, Math.max(shared, 1 - desk.held));
  }

  /** A higher priority holds others back only while it is getting somewhere. */
  #isOutranked({ consumer: { rank } }: Desk, now: number): boolean {
    if (!rank) return false;
    for (const [priority, desks] of this.#behindByPriority) {
      if (priority >= rank.priority) continue;
      for (const { consumer, running, lastStartedAt } of desks) {
        if (consumer.rank!.host === rank.host && (running === 0 || now - lastStartedAt < livelyMs)) return true;
      }
    }
    return false;
  }

  /** Puts a desk at the back of the line if it has a backlog, and takes it out if it has none. */
  #requeue(desk: Desk): void {
    const priority = desk.consumer.rank?.priority ?? Infinity;
    const peers = this.#behindByPriority.get(priority) ?? new Set();
    this.#behindByPriority.set(priority, peers);
    for (const line of [this.#behind, peers]) {
      line.delete(desk);
      if (desk.backlog.size > 0) line.add(desk);
    }
  }

  #setAlarm(queue: string, dueAt: number, now: number): void {
    const at = Math.ceil(dueAt / alarmStepMs) * alarmStepMs;
    const alarm = `${at} ${queue}`;
    if (at - now > alarmHorizonMs || this.#alarms.has(alarm)) return;
    const ring = (): void => {
      this.#alarms.delete(alarm);
      this.wake(queue, dueAt);
    };
    this.#alarms.set(alarm, this.#hooks.clock.after(at - now, ring));
  }
}

function isOpen({ consumer }: Desk, queue: string, now: number): boolean {
  return consumer.opensAt === undefined || consumer.opensAt(queue, now) <= now;
}

function settled(desk: Desk): void {
  if (--desk.unsettled === 0) for (const resolve of desk.whenIdle.splice(0)) resolve();
}
