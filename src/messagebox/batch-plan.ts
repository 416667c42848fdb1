import { MiB } from "../base/index.ts";
import { failureOf, noSubscriber } from "./failures.ts";
import { queueOf } from "./queues.ts";
import type { Publication, Routes, Step } from "./step.ts";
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
  readonly #lanes = new Set<string>();
  #messages = 0;
  #bytes = 0;

  constructor(routes: Routes) {
    this.#routes = routes;
  }

  get isFull(): boolean {
    return this.#keys.size >= keysPerBatch || this.#messages >= messagesPerBatch || this.#bytes >= bytesPerBatch;
  }

  get locks(): Locks {
    return { keys: [...this.#keys], lanes: [...this.#lanes], deliveries: [] };
  }

  add(given: Step): void {
    const step = given.publish?.some(this.#isStale) ? { ...given, publish: given.publish.map(this.#reroute) } : given;
    this.steps.push(step);
    this.#messages += step.publish?.length ?? 1;
    if (step.receipt) this.#keys.add(step.receipt.key);
    if (step.forgetReceipt !== undefined) this.#keys.add(step.forgetReceipt);
    const settled = step.settle?.delivery;
    if (settled?.lane) {
      // Its key too, as the lane may end.
      this.#keys.add(settled.key!);
      this.#lanes.add(settled.lane);
    }
    for (const { targets, message } of step.publish ?? []) {
      for (const { key } of targets) if (key !== undefined) this.#keys.add(key);
      for (const { body } of message.parts) this.#bytes += body.bytes?.length ?? 0;
    }
  }

  readonly #isStale = ({ routedBy }: Publication): boolean => routedBy !== undefined && routedBy !== this.#routes;

  readonly #reroute = (publication: Publication): Publication => {
    if (!this.#isStale(publication)) return publication;
    const { service, message } = publication;
    const targets = this.#routes.match(message.context);
    if (targets.length > 0) return { ...publication, targets };
    const failure = failureOf(noSubscriber(service, message.context));
    return { ...publication, targets: [{ queue: queueOf("stray", service), failure }] };
  };
}
