import { sleep, type Clock } from "../base/index.ts";
import type { Lease, Step } from "./step.ts";

// One lost lease is an ordinary crash or restart. From the second in a row, the message may be the cause.
const interruptionsOfASuspect = 2;
const soloRunsOfACulprit = 2;
// A suspect whose partner hangs must not hold up the rest.
const soloMs = 2_000;

export function isSuspect({ delivery }: Lease): boolean {
  return delivery.interruptions >= interruptionsOfASuspect;
}

/** Finds the message that crashes its node, by running those that were in flight one at a time. */
export class Suspects {
  readonly #clock: Clock;
  readonly #commit: (step: Step) => Promise<unknown>;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(clock: Clock, commit: (step: Step) => Promise<unknown>) {
    this.#clock = clock;
    this.#commit = commit;
  }

  async examine(lease: Lease, handle: () => Promise<void>): Promise<void> {
    const { delivery } = lease;
    const { soloRuns = 0, ...progress } = delivery.progress ?? {};
    if (soloRuns >= soloRunsOfACulprit) {
      const reason =
        `The node stopped without warning ${delivery.interruptions} times while it worked on this message, ` +
        "the last two with no other suspect running. Find the cause in the node's log, then resume or terminate it.";
      const failure = { code: "message.crashes-node", reason };
      await this.#commit({ settle: { delivery, as: "suspended", failure, progress: { ...progress, sent: true } } });
      return;
    }
    // Recorded before it starts, since afterwards there may be no node to record it.
    const work = this.#turn
      .then(() =>
        this.#commit({ settle: { delivery, as: "active", progress: { ...progress, soloRuns: soloRuns + 1 } } }),
      )
      .then(handle);
    const ended = new AbortController();
    this.#turn = this.#turn.then(() => sleep(this.#clock, soloMs, ended.signal));
    await work.finally(() => ended.abort());
  }
}
