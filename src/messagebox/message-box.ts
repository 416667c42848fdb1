import { describeError, WaybillError, type Clock, type Logger, type NewId } from "../base/index.ts";
import type { Message } from "../messages/index.ts";
import { Dispatcher, type Consumer } from "./dispatcher.ts";
import { failureOf, isOutage } from "./failures.ts";
import { GroupCommit, stepsWorthACommit, type CommitOptions } from "./group-commit.ts";
import type { Delivery, Progress } from "./records.ts";
import { Staging } from "./staging.ts";
import type { Lease, Publication, Refusal, Routes, Step } from "./step.ts";
import type { Pulse, Store } from "./store.ts";
import { isSuspect, Suspects } from "./suspects.ts";

export interface MessageBoxOptions extends Omit<CommitOptions, "routes"> {
  readonly routes: Routes;
}

/** How long a session may be silent before its work is taken over. */
export const defaultTakeoverMs = 10_000;
const outageRetryMs = 2_000;

/** A node's view of the message box, for the life of one session. */
export class MessageBox {
  readonly store: Store;
  readonly sessionId: string;
  readonly clock: Clock;
  readonly newId: NewId;
  readonly log: Logger;
  routes: Routes;

  readonly #dispatcher: Dispatcher;
  readonly #commits: GroupCommit;
  readonly #suspects: Suspects;
  readonly #gathered: (() => void)[] = [];
  #closed = false;

  constructor(options: MessageBoxOptions) {
    ({ store: this.store, clock: this.clock, newId: this.newId, log: this.log, routes: this.routes } = options);
    this.sessionId = options.session.id;
    this.#dispatcher = new Dispatcher({
      clock: this.clock,
      wantCommit: () => this.#commits.wake(),
      run: (consumer, lease, done) => this.#run(consumer, lease, done),
      giveBack: ({ delivery }) => this.#settleQuietly(postponed(delivery, 0, delivery.interruptions > 0)),
    });
    this.#commits = new GroupCommit({ ...options, routes: () => this.routes }, this.#dispatcher);
    this.#suspects = new Suspects(this.clock, (step) => this.commit(step));
  }

  /** Why the store is not taking writes, if it is not. */
  get trouble(): string | undefined {
    return this.#commits.trouble;
  }

  get uncommitted(): number {
    return this.#commits.uncommitted + this.#gathered.length;
  }

  /** Matches a message against the subscriptions. With no targets, nothing subscribes to it. */
  route(id: string, message: Message, service: string, ifUnrouted?: Publication["ifUnrouted"]): Publication {
    return { id, message, service, ifUnrouted, targets: this.routes.match(message.context), routedBy: this.routes };
  }

  /** Resolves once the step is durable, or with the reason that it did nothing. */
  commit(step: Step): Promise<Refusal | undefined> {
    return this.#commits.commit(step);
  }

  /**
   * Resolves once a commit's worth of inputs wait for it, or this turn's input has been read. Parsing them back to back,
   * rather than each between calls to the system, takes half the time.
   */
  gather(): Promise<void> {
    return new Promise((resolve) => {
      const count = this.#gathered.push(resolve);
      if (count === 1) {
        this.clock.soon(this.#release);
        // So that their commit begins in the same turn.
        this.#commits.wake();
      }
      if (count === stepsWorthACommit) this.#release();
    });
  }

  stage(): Staging {
    return new Staging(this.store.bodies, this.sessionId, this.newId);
  }

  /** Gives a function that stops the consumer, and resolves when all its leases are settled. */
  serve(consumer: Consumer): () => Promise<void> {
    return this.#dispatcher.serve(consumer);
  }

  serves(queue: string): boolean {
    return this.#dispatcher.serves(queue);
  }

  /** Tells the box of work in the store that it did not put there itself. */
  wake(due: Pulse["due"]): void {
    for (const { queue, dueAt } of due) this.#dispatcher.wake(queue, dueAt);
  }

  /** Settles a lease whose work threw. It waits out an outage, and is suspended for anything else. */
  async recover(delivery: Delivery, error: unknown): Promise<void> {
    if (this.#closed) return;
    if (isOutage(error)) {
      this.log.warn({ messageId: delivery.messageId }, `A message must wait: ${describeError(error)}`);
      return this.#settleQuietly(postponed(delivery, this.clock.now() + outageRetryMs, true));
    }
    this.log.error({ err: error, messageId: delivery.messageId }, "A message met an unexpected error.");
    const progress = carriedProgress(delivery, true);
    await this.#settleQuietly({ settle: { delivery, as: "suspended", failure: failureOf(error), progress } });
  }

  /** Drops all work in memory. What was not committed is rejected. */
  close(): void {
    this.#closed = true;
    this.#dispatcher.stop();
    const message = "The node's session ended before the message was known to be stored.";
    this.#commits.close(new WaybillError("store.fenced", { message, blame: "environment" }));
  }

  readonly #release = (): void => {
    for (const resolve of this.#gathered.splice(0)) resolve();
  };

  async #run(consumer: Consumer, lease: Lease, done: () => void): Promise<void> {
    try {
      if (lease.foreseen) {
        const committed = this.commit(lease.foreseen);
        done();
        if (!(await committed)) return;
      }
      if (isSuspect(lease)) await this.#suspects.examine(lease, () => consumer.handle(lease, done));
      else await consumer.handle(lease, done);
    } catch (error) {
      await this.recover(lease.delivery, error);
    }
  }

  /** It fails only when the session has ended, and that frees the lease. */
  async #settleQuietly(step: Step): Promise<void> {
    await this.commit(step).catch(() => {});
  }
}

/** Returns a lease without using up an attempt. */
export function postponed(delivery: Delivery, dueAt: number, mayHaveSent: boolean): Step {
  return { settle: { delivery, as: "waiting", dueAt, progress: carriedProgress(delivery, mayHaveSent) } };
}

function carriedProgress({ progress }: Delivery, mayHaveSent: boolean): Progress {
  return { ...progress, soloRuns: undefined, sent: mayHaveSent || progress?.sent };
}
