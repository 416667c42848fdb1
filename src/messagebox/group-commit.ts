import {
  backoffMs,
  describeError,
  hasCode,
  sleep,
  WaybillError,
  type Cancel,
  type Clock,
  type Logger,
  type NewId,
} from "../base/index.ts";
import { BatchPlan } from "./batch-plan.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { Draft } from "./draft.ts";
import { decodeMessage } from "./message-codec.ts";
import { runAhead } from "./run-ahead.ts";
import { Sleepers } from "./sleepers.ts";
import type { Lease, Refusal, Routes, Step } from "./step.ts";
import type { Changes, Claim, Claimed, Locked, Session, Store } from "./store.ts";
import type { TrackingEvent } from "./tracking.ts";

export interface CommitOptions {
  readonly store: Store;
  readonly session: Session;
  readonly clock: Clock;
  readonly newId: NewId;
  readonly log: Logger;
  routes(): Routes;
  /** Another deployment is current. Resolves once `routes` gives its subscriptions; a rejection ends the session. */
  onMoved(): Promise<void>;
  /** The session is over: nothing more can commit. */
  readonly onLost: (error: unknown) => void;
  readonly onCommitted: (events: readonly TrackingEvent[]) => void;
}

interface Pending {
  readonly step: Step;
  readonly resolve: (refusal: Refusal | undefined) => void;
  readonly reject: (error: unknown) => void;
}

/** One try at a batch. `draft` is there once the store has read the locked rows. */
interface Attempt {
  readonly results: (Refusal | undefined)[];
  draft?: Draft;
  leases: readonly Lease[];
  claims: readonly Claim[];
}

/** Smaller commits cost more than they gain by starting early. */
export const stepsWorthACommit = 32;
const longestRideMs = 20;

/** Commits steps in batches: whatever comes while one commit is in flight goes into the next. No timer waits to fill it. */
export class GroupCommit {
  /** Why the last commit failed, until one succeeds. */
  trouble: string | undefined;

  readonly #options: CommitOptions;
  readonly #dispatcher: Dispatcher;
  readonly #closing = new AbortController();
  readonly #sleepers = new Sleepers();
  #queue: Pending[] = [];
  #inFlight: Pending[] = [];
  #isCommitting = false;
  #isScheduled = false;
  /** The queue holds a step that must not wait. */
  #isDue = false;
  #cancelTimer: Cancel | undefined;
  /** Steps with messages that have come since the last batch began. */
  #publishing = 0;
  #batchNumber = 0;
  #failures = 0;
  /** The last batch failed, perhaps for what it did ahead. */
  #isRetry = false;

  constructor(options: CommitOptions, dispatcher: Dispatcher) {
    this.#options = options;
    this.#dispatcher = dispatcher;
  }

  get uncommitted(): number {
    return this.#queue.length + this.#inFlight.length;
  }

  /**
   * Resolves once the step is durable. A step that settles a lease is tried until the session ends. Any other is
   * rejected when a commit fails, as its source still has the message.
   */
  commit(step: Step): Promise<Refusal | undefined> {
    if (this.#closing.signal.aborted) return Promise.reject(this.#closing.signal.reason as Error);
    return new Promise((resolve, reject) => {
      this.#queue.push({ step, resolve, reject });
      if (this.#canWait(step)) return this.#commitWithin(longestRideMs);
      this.#isDue = true;
      // With enough in hand it does not wait for the rest of this turn's input, which is then read during the commit.
      if (step.publish && ++this.#publishing === stepsWorthACommit) queueMicrotask(this.#next);
      this.wake();
    });
  }

  wake(): void {
    if (this.#isCommitting || this.#isScheduled) return;
    this.#isScheduled = true;
    this.#options.clock.soon(() => {
      this.#isScheduled = false;
      this.#next();
    });
  }

  /** Rejects what has not been answered. */
  close(reason: unknown): void {
    this.#closing.abort(reason);
    this.#cancelTimer?.();
    for (const pending of [...this.#inFlight.splice(0), ...this.#queue.splice(0)]) pending.reject(reason);
  }

  /** Nothing waits for the mark that one delivery of a backlog is done, so it rides on a later commit. */
  #canWait({ settle, publish }: Step): boolean {
    return (
      settle?.as === "ended" &&
      settle.delivery.lane === null &&
      !publish &&
      this.#dispatcher.isStocked(settle.delivery.queue)
    );
  }

  #commitWithin(ms: number): void {
    this.#cancelTimer ??= this.#options.clock.after(ms, () => {
      this.#isDue = true;
      this.wake();
    });
  }

  readonly #next = (): void => {
    const { clock, onLost } = this.#options;
    const hasWork = this.#isDue || this.trouble !== undefined || this.#dispatcher.canClaim(clock.now());
    if (!hasWork || this.#isCommitting || this.#closing.signal.aborted) return;
    this.#isCommitting = true;
    this.#publishing = 0;
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#commitBatch().then(() => {
      this.#isCommitting = false;
      if (this.#publishing >= stepsWorthACommit) this.#next();
      else this.wake();
    }, onLost);
  };

  /** Rejects only if the session cannot go on. */
  async #commitBatch(): Promise<void> {
    const routes = this.#options.routes();
    const plan = new BatchPlan(routes);
    while (plan.steps.length < this.#queue.length && !plan.isFull) plan.add(this.#queue[plan.steps.length]!.step);
    this.#inFlight = this.#queue.splice(0, plan.steps.length);
    this.#isDue = this.#queue.length > 0;

    const attempt: Attempt = { results: [], leases: [], claims: [] };
    let claimed: readonly Claimed[];
    try {
      claimed = await this.#write(plan, routes.version, attempt);
    } catch (error) {
      return this.#failed(error, attempt);
    }
    if (!this.#closing.signal.aborted) this.#succeeded(attempt, claimed);
  }

  async #write(plan: BatchPlan, version: number, attempt: Attempt): Promise<readonly Claimed[]> {
    const batchNumber = ++this.#batchNumber;
    const decide = (locked: Locked): Promise<Changes> => this.#decide(plan, locked, attempt);
    try {
      return await this.#options.session.commit({ locks: plan.locks, decide }, { batchNumber, version });
    } catch (error) {
      const claimed = hasCode(error, "store.unknown") ? await this.#learnOutcome(batchNumber, error) : undefined;
      if (!claimed) throw error;
      return claimed;
    }
  }

  async #decide(plan: BatchPlan, locked: Locked, attempt: Attempt): Promise<Changes> {
    const { session, clock, newId } = this.#options;
    const dispatcher = this.#dispatcher;
    const now = clock.now();
    const leaseFor = (queue: string): string | null =>
      !draft.due.has(queue) && dispatcher.reserve(queue, now) ? session.id : null;
    const draft: Draft = new Draft(locked, { now, newId, leaseFor, recall: this.#sleepers.recall });
    for (const step of plan.steps) attempt.results.push(draft.apply(step));
    const left = this.#isRetry ? [] : await runAhead(draft, plan, dispatcher, clock);
    attempt.draft = draft;
    attempt.leases = left.concat(draft.takeLeases());
    attempt.claims = dispatcher.claims(draft.due, now);
    queueMicrotask(dispatcher.release);
    return draft.changes(attempt.claims);
  }

  /** Nobody is answered until it is known: a retry could double the batch, and an acknowledgement could lose it. */
  async #learnOutcome(batchNumber: number, firstError: unknown): Promise<readonly Claimed[] | undefined> {
    for (let error = firstError; ;) {
      await this.#backOff(error);
      this.#closing.signal.throwIfAborted();
      try {
        return await this.#options.session.settle(batchNumber);
      } catch (next) {
        if (hasCode(next, "store.fenced")) throw next;
        error = next;
      }
    }
  }

  #succeeded({ draft, results, leases, claims }: Attempt, claimed: readonly Claimed[]): void {
    const { store, log, onCommitted } = this.#options;
    if (this.trouble !== undefined) log.info({}, "The store takes writes again.");
    this.trouble = undefined;
    this.#failures = 0;
    this.#isRetry = false;
    for (const sleeper of draft!.sleepers) this.#sleepers.remember(sleeper);
    this.#inFlight.splice(0).forEach((pending, index) => pending.resolve(results[index]));

    const dispatcher = this.#dispatcher;
    dispatcher.cancelReservations();
    // The next batch follows at once. These leases start when it has its locks, so that they run while it is written.
    if (this.#publishing >= stepsWorthACommit) dispatcher.hold();
    const shortfall = new Map(claims.map(({ queue, limit }) => [queue, limit]));
    for (const lease of leases) dispatcher.accept(lease.delivery.queue, lease);
    for (const { queue, delivery, message } of claimed) {
      shortfall.set(queue, shortfall.get(queue)! - 1);
      dispatcher.accept(queue, draft!.withInbox({ delivery, message: decodeMessage(message, store.bodies) }));
    }
    for (const [queue, missing] of shortfall) if (missing === 0) dispatcher.wake(queue, 0);
    for (const { queue, dueAt } of draft!.later) dispatcher.wake(queue, dueAt);

    const leftWaiting = [...draft!.due].filter((queue) => !shortfall.get(queue));
    if (leftWaiting.length > 0) store.notify(leftWaiting);
    onCommitted(draft!.events);
  }

  async #failed(error: unknown, { claims }: Attempt): Promise<void> {
    // Anything but a failure of the store is a fault of ours, which a new session has a chance of leaving behind.
    if (hasCode(error, "store.fenced") || !(error instanceof WaybillError)) throw error;
    this.#dispatcher.cancelReservations();
    this.#dispatcher.release();
    for (const { queue } of claims) this.#dispatcher.wake(queue, 0);
    this.#queue.unshift(...this.#inFlight.splice(0));
    this.#isRetry = this.#isDue = true;
    if (hasCode(error, "store.contended")) return;
    await (hasCode(error, "store.moved") ? this.#options.onMoved() : this.#backOff(error));
  }

  async #backOff(error: unknown): Promise<void> {
    const { clock, log } = this.#options;
    const trouble = describeError(error);
    if (this.trouble === undefined)
      log.error({}, `${trouble} Nothing is acknowledged until the store takes writes again.`);
    this.trouble = trouble;
    for (const { step, reject } of this.#queue) if (!step.settle) reject(error);
    this.#queue = this.#queue.filter(({ step }) => step.settle);
    await sleep(clock, backoffMs(++this.#failures, 20, 1_000), this.#closing.signal);
  }
}
