import { MiB } from "../base/index.ts";
import type { Publication, Routes, Settlement, Step } from "./step.ts";
import type { Locks } from "./store.ts";

// All the nodes of a PostgreSQL store share one table of locks.
const keysPerBatch = 500;
const messagesPerBatch = 2_000;
const bytesPerBatch = 16 * MiB;

/** The steps of one commit and their locks, within the bounds of a batch. */
export class BatchPlan {
  readonly steps: Step[] = [];
  readonly #routes: Routes;
  readonly #keys = new Set<string>();
  readonly #subscriptions = new Set<string>();
  readonly #lanes = new Set<string>();
  #messages = 0;
  #bytes = 0;

  constructor(routes: Routes) {
    this.#routes = routes;
  }

  get isFull(): boolean {
    return (
      this.#keys.size + this.#subscriptions.size >= keysPerBatch ||
      this.#messages >= messagesPerBatch ||
      this.#bytes >= bytesPerBatch
    );
  }

  get locks(): Locks {
    return { keys: [...this.#keys], subscriptions: [...this.#subscriptions], lanes: [...this.#lanes], deliveries: [] };
  }

  add(given: Step): void {
    const step = given.publish?.some(this.#isStale) ? { ...given, publish: given.publish.map(this.#reroute) } : given;
    this.steps.push(step);
    this.#messages += step.publish?.length ?? 1;
    if (step.receipt) this.#keys.add(step.receipt.key);
    if (step.forgetReceipt !== undefined) this.#keys.add(step.forgetReceipt);
    if (step.settle) this.#lockLane(step.settle);
    for (const { targets, message } of step.publish ?? []) {
      for (const target of targets) {
        if ("keys" in target) this.#lockSubscriptions([...target.keys, ...(target.activation?.convoy ?? [])]);
        else if (target.key !== undefined) this.#keys.add(target.key);
      }
      for (const { body } of message.parts) this.#bytes += body.bytes?.length ?? 0;
    }
  }

  readonly #isStale = ({ routedBy }: Publication): boolean => routedBy !== undefined && routedBy !== this.#routes;

  readonly #reroute = (publication: Publication): Publication =>
    this.#isStale(publication)
      ? { ...publication, targets: this.#routes.match(publication.message.context) }
      : publication;

  /** With the keys that the settlement may add or remove. */
  #lockLane(settlement: Settlement): void {
    const { lane, key, progress } = settlement.delivery;
    if (lane === null) return;
    this.#lanes.add(lane);
    if (key !== null) this.#keys.add(key);
    if (settlement.as === "admitted") this.#subscriptions.add(settlement.key);
    if (settlement.as !== "stepped") return;
    const before = progress!.instance!.keys;
    const after = settlement.next?.progress.keys ?? [];
    this.#lockSubscriptions([...before, ...after].filter((one) => before.includes(one) !== after.includes(one)));
  }

  #lockSubscriptions(keys: readonly string[]): void {
    for (const key of keys) this.#subscriptions.add(key);
  }
}
