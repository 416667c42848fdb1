import type { Clock, NewId } from "../../base/index.ts";
import {
  deliveryId,
  intervene,
  interventionsPerBatch,
  parseQueue,
  type Delivery,
  type Intervention,
  type InterventionResult,
  type Store,
} from "../../messagebox/index.ts";
import { currentManifest } from "../manifest.ts";
import { deliveriesOfEach, findDeliveries, unknownId, type InstanceFilter } from "./instances.ts";

/** Who acts, and on which store. */
export interface Operator {
  readonly store: Store;
  readonly clock: Clock;
  readonly newId: NewId;
  readonly name: string;
}

export interface InterventionReport {
  done: number;
  readonly refused: { readonly id: string; readonly reason: string }[];
}

const refusals: Readonly<Record<Exclude<InterventionResult, "done">, string>> = {
  ended: "It has ended already.",
  "in-progress": "It is being worked on. Try again in a moment.",
  "not-first":
    "It waits behind an earlier message on an ordered port, or for its orchestration. Resume or terminate that first.",
};

/** Acts on named instances. One that is resumed by name is sent even while its port is stopped. */
export async function interveneById(
  operator: Operator,
  action: Intervention["action"],
  ids: readonly string[],
): Promise<InterventionReport> {
  // Every id is looked up before anything is changed, so that a slip in one changes nothing.
  const deliveries = new Map<string, Delivery>();
  for (const [index, found] of (await deliveriesOfEach(operator.store, ids)).entries()) {
    if (found.length === 0) throw unknownId(ids[index]!);
    for (const delivery of found) deliveries.set(deliveryId(delivery), delivery);
  }
  const all = [...deliveries.values()];
  const pages = Array.from({ length: Math.ceil(all.length / interventionsPerBatch) }, (_, page) =>
    all.slice(page * interventionsPerBatch, (page + 1) * interventionsPerBatch),
  );
  return act(operator, { action, by: operator.name, urgent: true }, pages);
}

/** Acts on every instance that matches. */
export function interveneByFilter(
  operator: Operator,
  action: Intervention["action"],
  filter: InstanceFilter,
): Promise<InterventionReport> {
  return act(operator, { action, by: operator.name }, findDeliveries(operator.store, filter));
}

export async function act(
  operator: Operator,
  intervention: Intervention,
  pages: AsyncIterable<readonly Delivery[]> | Iterable<readonly Delivery[]>,
): Promise<InterventionReport> {
  const queues = new Set((await currentManifest(operator.store))?.queues);
  const report: InterventionReport = { done: 0, refused: [] };
  for await (const page of pages) {
    const possible = page.filter((delivery) => {
      const { kind, service } = parseQueue(delivery.queue);
      if (intervention.action !== "resume" || kind === "stray" || kind === "reply" || queues.has(delivery.queue))
        return true;
      report.refused.push({
        id: deliveryId(delivery),
        reason: `The application no longer has "${service}". Put it back first.`,
      });
      return false;
    });
    (await intervene(operator, possible, intervention)).forEach((result, index) => {
      if (result === "done") report.done++;
      else report.refused.push({ id: deliveryId(possible[index]!), reason: refusals[result] });
    });
  }
  return report;
}
