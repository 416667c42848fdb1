import { MiB } from "../base/index.ts";
import { bytesInMemory } from "../messages/index.ts";
import type { InstanceStep, InstanceTarget, Publication, Routes, Settlement, Step, Target } from "./step.ts";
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
  #lateKeys = 0;
  #messages = 0;
  #bytes = 0;

  constructor(routes: Routes) {
    this.#routes = routes;
  }

  get isFull(): boolean {
    return (
      this.#keys.size + this.#subscriptions.size + this.#lateKeys >= keysPerBatch ||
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
    this.#count(step);
    if (step.receipt) this.#keys.add(step.receipt.key);
    if (step.forgetReceipt !== undefined) this.#keys.add(step.forgetReceipt);
    if (step.settle) this.#lockLane(step.settle);
    for (const { targets } of step.publish ?? []) {
      for (const target of targets) {
        if ("keys" in target) this.#lockSubscriptions(subscriptionsOf(target));
        else if (target.key !== undefined) this.#keys.add(target.key);
      }
    }
  }

  /**
   * Counts in a step that comes when the locks are held. False if it would read what they do not guard. The subscriptions
   * that it only adds or removes are left for the store to lock.
   */
  takeOn(step: Step): boolean {
    const isGuarded = step.publish?.every((one) => !this.#isStale(one) && one.targets.every(this.#guards)) ?? true;
    if (!isGuarded) return false;
    this.#count(step);
    if (step.settle?.as === "stepped") this.#lateKeys += changedSubscriptions(step.settle).length;
    return true;
  }

  readonly #guards = (target: Target): boolean =>
    "keys" in target
      ? subscriptionsOf(target).every((key) => this.#subscriptions.has(key))
      : target.key === undefined || this.#keys.has(target.key);

  #count({ publish }: Step): void {
    this.#messages += publish?.length ?? 1;
    for (const { message } of publish ?? []) this.#bytes += bytesInMemory(message);
  }

  readonly #isStale = ({ routedBy }: Publication): boolean => routedBy !== undefined && routedBy !== this.#routes;

  readonly #reroute = (publication: Publication): Publication =>
    this.#isStale(publication)
      ? { ...publication, targets: this.#routes.match(publication.message.context) }
      : publication;

  /** With the keys that the settlement may add or remove. */
  #lockLane(settlement: Settlement): void {
    const { lane, key } = settlement.delivery;
    if (lane === null) return;
    this.#lanes.add(lane);
    if (key !== null) this.#keys.add(key);
    if (settlement.as === "admitted") this.#subscriptions.add(settlement.key);
    if (settlement.as === "stepped") this.#lockSubscriptions(changedSubscriptions(settlement));
  }

  #lockSubscriptions(keys: readonly string[]): void {
    for (const key of keys) this.#subscriptions.add(key);
  }
}

function subscriptionsOf({ keys, activation }: InstanceTarget): readonly string[] {
  return activation ? keys.concat(activation.convoy) : keys;
}

function changedSubscriptions({ delivery, next }: InstanceStep): string[] {
  const before = delivery.progress!.instance!.keys;
  const after = next?.progress.keys ?? [];
  return before.concat(after).filter((key) => before.includes(key) !== after.includes(key));
}
