import type { ReceiveServices } from "../../src/adapters/index.ts";
import type { Application } from "../../src/applications/index.ts";
import { sleep, type Clock } from "../../src/base/index.ts";
import * as parts from "../../src/hosts/test-support/parts.ts";
import { scripted, type Flow } from "../../src/hosts/test-support/scripted-orchestration.ts";
import type { Weather } from "./faulty-store.ts";
import type { Ledger, Order } from "./ledger.ts";
import type { Machine } from "./machine.ts";

interface DroppedFile {
  readonly name: string;
  readonly orders: readonly Order[];
  /** A removal is lost with the machine that made it, until it is synced. */
  removedBy: Machine | "synced" | undefined;
}

export interface Design {
  readonly ordersByKey: boolean;
  readonly concurrency: number;
  readonly maxInstances: number | undefined;
  readonly plainIsStopped: boolean;
}

const keepMs = 86_400_000;

/** A convoy that ends by count or by time, so that its end races its next message. */
function gather(flow: Flow) {
  const orders = [flow.first];
  for (let next; orders.length < 3 && (next = flow.next(300));) orders.push(next);
  for (const { n, key } of orders) flow.send({ n, key, gathered: true });
}

/** The folder, the callers and the partners around the nodes. */
export class Outside {
  partnerFailureRate = 0;
  readonly #files: DroppedFile[] = [];
  readonly #doors = { web: new Map<ReceiveServices, Machine>(), call: new Map<ReceiveServices, Machine>() };
  readonly #clock: Clock;
  readonly #weather: Weather;
  readonly #ledger: Ledger;

  constructor(clock: Clock, weather: Weather, ledger: Ledger) {
    this.#clock = clock;
    this.#weather = weather;
    this.#ledger = ledger;
  }

  drop(orders: readonly Order[]) {
    this.#ledger.offered(orders);
    this.#files.push({ name: `file-${orders[0].n}`, orders, removedBy: undefined });
  }

  /** Tries any node, with the same idempotency key, until one acknowledges. */
  async post(order: Order, door: "web" | "call") {
    const { random } = this.#weather;
    this.#ledger.offered([order]);
    for (let isAccepted = false; !isAccepted; await sleep(this.#clock, random.between(50, 500))) {
      const open = [...this.#doors[door]].filter(([{ signal }, { state }]) => !signal.aborted && state !== "dead");
      if (open.length === 0) continue;
      const exchange = this.#exchange(order, ...random.pick(open));
      isAccepted = await Promise.race([exchange.catch(() => false), sleep(this.#clock, 3_000).then(() => false)]);
    }
    this.#ledger.acknowledged([order]);
  }

  async #exchange(order: Order, services: ReceiveServices, machine: Machine) {
    await machine.wait(1);
    if (services.signal.aborted || services.pressure() !== undefined) return false;
    const submission = {
      message: parts.messageOf(order),
      receipt: { key: String(order.n), keepMs },
      onFailure: "refuse",
    } as const;
    const { status } = await (services.twoWay
      ? services.request(submission, {
          timeoutMs: 2_000,
          signal: new AbortController().signal,
          respond: async (reply) => this.#ledger.answered(order, await parts.contentOf(reply)),
        })
      : services.submit(submission));
    await machine.wait(1);
    return status !== "refused";
  }

  /** The application as one machine runs it. */
  application(machine: Machine, { ordersByKey, concurrency, maxInstances, plainIsStopped }: Design): Application {
    const door = (name: "web" | "call") => parts.receiver((services) => void this.#doors[name].set(services, machine));
    const folder = parts.receiver((services) => this.#poll(services, machine), true);
    const to = (port: string) =>
      parts.transport(this.#partner(port, machine), { retry: { count: 2, intervalMs: 200 } });
    const ordering = { by: ordersByKey ? "key" : undefined, stopOnFailure: true };
    return parts.application({
      receivePorts: [
        parts.receivePort("In", [
          parts.location("Folder", folder, { ordered: true }),
          parts.location("Web", door("web")),
        ]),
        parts.receivePort("Calls", [parts.location("Call", door("call"))], { twoWay: true }),
      ],
      sendPorts: [
        parts.sendPort("Plain", to("Plain"), {
          backup: to("Plain"),
          concurrency,
          state: plainIsStopped ? "stopped" : "started",
        }),
        parts.sendPort("Ordered", to("Ordered"), { filter: parts.where({ via: "folder" }), ordering, priority: 3 }),
        parts.sendPort("Service", to("Service"), { filter: parts.where({ via: "call" }), twoWay: true, concurrency }),
        parts.sendPort("Replies", to("Replies"), { filter: parts.where({ "BTS.SPName": "Service" }) }),
        parts.sendPort("Gathered", to("Gathered"), {
          filter: parts.where({ gathered: true }),
          ordering: { by: "key", stopOnFailure: true },
        }),
      ],
      orchestrations: [scripted("Gather", parts.where({ via: "folder" }), gather, { maxInstances })],
      tracking: { keepMs: 5_000 },
    });
  }

  async #poll(services: ReceiveServices, machine: Machine) {
    while (!services.signal.aborted) {
      const file = this.#files.find(
        ({ removedBy }) => !removedBy || (removedBy !== "synced" && removedBy.state === "dead"),
      );
      if (!file || services.pressure() !== undefined) {
        await sleep(machine, 400, services.signal);
        continue;
      }
      await machine.wait(1);
      await services.submit({
        message: parts.messageOf(file.orders),
        receipt: { key: file.name, keepMs },
        onFailure: "suspend",
      });
      await machine.wait(1);
      if (file.removedBy !== "synced") file.removedBy = machine;
      this.#ledger.acknowledged(file.orders);
      await machine.wait(this.#weather.random.between(0, 20));
      file.removedBy = "synced";
      services.forget(file.name);
    }
  }

  /** It may fail before it has taken a message, or after. */
  #partner(port: string, machine: Machine) {
    const { random } = this.#weather;
    return parts.sender(async (outgoing) => {
      const order: Order = await parts.contentOf(outgoing.message);
      if (order.poison) machine.kill();
      await machine.wait(random.between(0, 5));
      if (random.chance(this.partnerFailureRate)) throw new Error("The partner refused it.");
      this.#weather.note(`${port} ${order.n} ${outgoing.deliveryId}`);
      this.#ledger.arrived(port, order, outgoing);
      await machine.wait(random.chance(this.partnerFailureRate / 4) ? 2_500 : random.between(0, 30));
      if (random.chance(this.partnerFailureRate)) throw new Error("The partner's answer was lost.");
      return port === "Service" ? parts.messageOf({ n: order.n }) : undefined;
    });
  }
}
