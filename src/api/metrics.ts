import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import type { WaybillNode } from "../hosts/index.ts";
import { parseQueue, type Store } from "../messagebox/index.ts";

export type Metrics = Pick<Registry, "contentType" | "metrics">;

/** Everything is read when it is asked for, so that a message costs nothing here. */
export function createMetrics(node: WaybillNode, store: Store): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  function gauge(
    name: string,
    help: string,
    labelNames: string[],
    fill: (gauge: Gauge) => void | Promise<void>,
  ): Gauge {
    const metric: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers,
      collect() {
        metric.reset();
        return fill(metric);
      },
    });
    return metric;
  }

  gauge("waybill_ready", "1 if the node takes input.", [], (metric) =>
    metric.set(Number(node.status().notReady === undefined)),
  );
  gauge("waybill_deployment", "The deployment that the node runs.", [], (metric) =>
    metric.set(node.status().deployment ?? 0),
  );
  gauge("waybill_uncommitted_steps", "Steps that wait for a commit.", [], (metric) =>
    metric.set(node.status().uncommitted),
  );
  gauge(
    "waybill_location",
    "1 for the state of each receive location on this node.",
    ["location", "state"],
    (metric) => {
      for (const { name, state } of node.status().locations) metric.set({ location: name, state }, 1);
    },
  );
  gauge("waybill_instances", "Unfinished work in the whole store.", ["service", "status"], async (metric) => {
    // While the store is away, the rest is needed most.
    for (const { queue, status, count } of await store.reports.backlog().catch(() => [])) {
      const { kind, service } = parseQueue(queue);
      metric.inc({ service: kind === "reply" ? "replies" : service, status }, count);
    }
  });
  const events: Counter = new Counter({
    name: "waybill_events_total",
    help: "Tracking events that this node has committed.",
    labelNames: ["kind", "service"],
    registers,
    collect() {
      events.reset();
      for (const { kind, service, count } of node.status().counts) events.inc({ kind, service }, count);
    },
  });
  return registry;
}
