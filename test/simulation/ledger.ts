import type { Outgoing } from "../../src/adapters/index.ts";

export interface Order {
  readonly n: number;
  readonly via: "folder" | "web" | "call";
  readonly key: string;
  readonly poison?: boolean;
  readonly filler?: string;
}

/** The ports that an order must reach. */
const portsOf = ({ via }: Order) =>
  ({ folder: ["Plain", "Ordered", "Gathered"], web: ["Plain"], call: ["Service", "Replies"] })[via];

type Arrival = Pick<Outgoing, "deliveryId" | "repeat">;

/** What the world outside saw. It knows nothing of the store. */
export class Ledger {
  readonly violations: string[] = [];
  readonly #orders = new Map<number, Order>();
  readonly #acknowledged = new Set<number>();
  readonly #arrivals = new Map<string, Arrival[]>();
  readonly #lastInOrder = new Map<string, number>();
  readonly #laneOf: (order: Order) => string;

  constructor(laneOf: (order: Order) => string) {
    this.#laneOf = laneOf;
  }

  offered(orders: readonly Order[]) {
    for (const order of orders) this.#orders.set(order.n, order);
  }

  acknowledged(orders: readonly Order[]) {
    for (const { n } of orders) this.#acknowledged.add(n);
  }

  arrived(port: string, content: Order, { deliveryId, repeat }: Arrival) {
    const order = this.#orders.get(content.n);
    const name = `order ${content.n} at ${port}`;
    if (!order || !portsOf(order).includes(port)) return void this.violations.push(`Misrouted: ${name}.`);
    if (port !== "Replies" && port !== "Gathered" && JSON.stringify(content) !== JSON.stringify(order))
      this.violations.push(`Altered: ${name}.`);

    const earlier = this.#arrivals.get(name) ?? [];
    this.#arrivals.set(name, [...earlier, { deliveryId, repeat }]);
    if (earlier.some((one) => one.deliveryId !== deliveryId))
      this.violations.push(`Published twice: ${name} came under two ids.`);
    else if (!repeat && earlier.some((one) => !one.repeat)) this.violations.push(`Unmarked repeat: ${name}.`);

    if ((port !== "Ordered" && port !== "Gathered") || earlier.length > 0) return;
    const lane = port === "Gathered" ? `convoy ${order.key}` : this.#laneOf(order);
    if (order.n < (this.#lastInOrder.get(lane) ?? -1)) this.violations.push(`Out of order: ${name}.`);
    this.#lastInOrder.set(lane, order.n);
  }

  answered(order: Order, reply: Order) {
    if (reply.n !== order.n) this.violations.push(`The caller of order ${order.n} got the reply to ${reply.n}.`);
  }

  get isAllAcknowledged() {
    return this.#acknowledged.size === this.#orders.size;
  }

  get poisonCount() {
    return [...this.#orders.values()].filter(({ poison }) => poison).length;
  }

  close() {
    for (const order of this.#orders.values()) {
      if (!this.#acknowledged.has(order.n)) this.violations.push(`Never accepted: order ${order.n}.`);
      else if (!order.poison) {
        for (const port of portsOf(order)) {
          if (!this.#arrivals.has(`order ${order.n} at ${port}`))
            this.violations.push(`Lost: order ${order.n} never reached ${port}.`);
        }
      }
    }
  }
}
