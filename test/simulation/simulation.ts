import { createHash } from "node:crypto";
import { createIds, silentLogger, sleep, WaybillError, type Logger } from "../../src/base/index.ts";
import { VirtualClock } from "../../src/base/test-support/virtual-clock.ts";
import { WaybillNode } from "../../src/hosts/index.ts";
import * as parts from "../../src/hosts/test-support/parts.ts";
import type { Store } from "../../src/messagebox/index.ts";
import { allInstances, deploy, interveneByFilter, verify, type Instance } from "../../src/operations/index.ts";
import { directLink } from "../../src/stores/sqlite/link.ts";
import { sqliteStore } from "../../src/stores/sqlite/sqlite-store.ts";
import { faultyStore, type Weather } from "./faulty-store.ts";
import { Ledger, type Order } from "./ledger.ts";
import { Machine } from "./machine.ts";
import { Outside, type Design } from "./outside.ts";
import { Random } from "./random.ts";
import { without, type Rule } from "./sabotage.ts";

const takeoverMs = 3_000;
const stormMs = 8_000;
const longestCalmMs = 300_000;
/** A run without one of the rules often gets stuck, and has done its harm by then. */
const sabotagedCalmMs = 15_000;

export interface Options {
  readonly without?: Rule;
  /** Hears everything that happens, for replaying a seed. */
  readonly narrate?: (line: string) => void;
}

/**
 * Real nodes on one real store, in virtual time. Orders arrive through a storm of faults; then the faults end, an
 * operator resumes what is suspended, and the ledger is checked. The same seed gives the same run.
 */
export async function simulate(seed: number, options: Options = {}) {
  const clock = new VirtualClock();
  const store = await sqliteStore(":memory:", await directLink(":memory:", clock.now));
  try {
    return await new Simulation(new Random(seed), clock, store, options).run();
  } finally {
    await store.close();
  }
}

class Simulation {
  readonly #random: Random;
  readonly #clock: VirtualClock;
  readonly #store: Store;
  readonly #options: Options;
  readonly #design: Design;
  readonly #ledger: Ledger;
  readonly #weather: Weather;
  readonly #outside: Outside;
  readonly #operator;
  readonly #trace = createHash("sha256");
  readonly #seats: { machine: Machine; node?: WaybillNode }[] = [];

  constructor(random: Random, clock: VirtualClock, store: Store, options: Options) {
    this.#random = random;
    this.#clock = clock;
    this.#store = store;
    this.#options = options;
    this.#design = {
      ordersByKey: random.chance(0.5),
      concurrency: random.pick([1, 2, 64]),
      maxInstances: random.pick([undefined, undefined, 1]),
      plainIsStopped: false,
    };
    this.#ledger = new Ledger(({ key }) => (this.#design.ordersByKey ? key : ""));
    this.#weather = {
      random,
      commitFaultRate: 0,
      // Among all the faults, few runs in a thousand meet a stale commit that publishes.
      onlyFault: options.without === "a stale owner cannot commit" ? "freeze-before" : undefined,
      isStoreDown: false,
      listeners: new Set(),
      freezeMs: () => random.between(10, 2.5 * takeoverMs),
      note: (what) => this.#note(what),
    };
    this.#outside = new Outside(clock, this.#weather, this.#ledger);
    this.#operator = { store, clock, newId: createIds(clock, random.bytes), name: "operator" };
  }

  async run() {
    const random = this.#random;
    await this.#deploy(false);
    for (let seat = random.between(1, 3) - 1; seat >= 0; seat--) this.#boot(seat);
    this.#weather.commitFaultRate = random.pick([0, 0.02, 0.06, 0.15]);
    this.#outside.partnerFailureRate = random.pick([0, 0.05, 0.3]);
    this.#scheduleOrders();
    for (let events = random.between(0, 5); events > 0; events--)
      this.#clock.after(random.between(0, stormMs), () => void this.#disturb());
    await this.#clock.run(stormMs);

    this.#weather.commitFaultRate = this.#outside.partnerFailureRate = 0;
    await this.#deploy(false);
    await this.#settleDown();
    this.#ledger.close();
    const { discrepancies } = await verify(this.#store);
    return { violations: [...this.#ledger.violations, ...discrepancies], trace: this.#trace.digest("hex") };
  }

  #boot(seat: number) {
    const random = this.#random;
    const machine = new Machine(this.#clock, random.pick([0, 0, -700, 4_000]));
    const store = this.#options.without ? without(this.#options.without, this.#store) : this.#store;
    const node = new WaybillNode({
      name: `node ${seat}`,
      hosts: [],
      takeoverMs,
      store: faultyStore(store, machine, this.#weather),
      clock: machine,
      newId: createIds(machine, random.bytes),
      log: this.#logger(seat),
      routing: parts.noRouting,
      spoolFolder: "/nowhere",
      measure: async () => parts.plenty,
      load: async ({ hash }) => ({
        application: this.#outside.application(machine, { ...this.#design, plainIsStopped: hash === "stopped" }),
        close: async () => {},
      }),
    });
    this.#note(`node ${seat} boots`);
    this.#seats[seat] = { machine };
    machine.whenDead.push(() => this.#clock.after(random.between(50, 2_000), () => this.#boot(seat)));
    node.start().then(
      () => (this.#seats[seat] = { machine, node }),
      () => machine.kill(),
    );
  }

  #scheduleOrders() {
    const random = this.#random;
    let n = 0;
    const order = (via: Order["via"], more?: Partial<Order>): Order => ({
      n: n++,
      via,
      key: random.pick(["a", "b", "c"]),
      ...more,
    });
    const at = (action: () => unknown) => this.#clock.after(random.between(0, stormMs - 1), action);
    const file = (count: number, more?: Partial<Order>) =>
      this.#outside.drop(Array.from({ length: count }, () => order("folder", more)));
    for (let inputs = random.between(5, 20); inputs > 0; inputs--) {
      const via = random.pick(["folder", "folder", "web", "web", "call"] as const);
      const burst = random.between(1, 3);
      at(() =>
        via === "folder" ? file(burst) : Array.from({ length: burst }, () => this.#outside.post(order(via), via)),
      );
    }
    // Large enough for a staged body, and for a batch of several pages.
    if (random.chance(0.05)) at(() => file(1, { filler: "x".repeat(300_000) }));
    if (random.chance(0.04)) at(() => file(20, { filler: "x".repeat(220_000) }));
    if (random.chance(0.1)) at(() => this.#outside.post(order("web", { poison: true }), "web"));
  }

  async #disturb() {
    const random = this.#random;
    const { machine, node } = random.pick(this.#seats);
    const event = random.pick(["kill", "freeze", "stop", "outage", "deploy", "resume"] as const);
    this.#note(event);
    if (event === "kill") machine.kill();
    if (event === "freeze") machine.freeze(this.#weather.freezeMs());
    if (event === "stop") await node?.stop().then(() => machine.kill());
    if (event === "deploy") await this.#deploy(random.chance(0.7));
    if (event === "resume") await this.#resume(await this.#instances());
    if (event !== "outage") return;
    this.#weather.isStoreDown = true;
    await sleep(this.#clock, random.between(100, 2 * takeoverMs));
    this.#weather.isStoreDown = false;
  }

  /** Until nothing is left in the store but the poison, suspended. */
  async #settleDown() {
    let left: Instance[] = [];
    for (
      const end = this.#clock.now() + (this.#options.without ? sabotagedCalmMs : longestCalmMs);
      this.#clock.now() < end && this.#ledger.violations.length === 0;
    ) {
      await this.#clock.run(1_000);
      await this.#resume(await this.#instances());
      left = await this.#instances();
      const culprits = left.filter(({ code }) => code === "message.crashes-node");
      if (!this.#ledger.isAllAcknowledged || left.length > culprits.length) continue;
      if (culprits.length === this.#ledger.poisonCount) return;
      // The storm's own kills can fall twice on one suspect. Only the poison will be blamed again.
      await interveneByFilter(this.#operator, "resume", { status: "suspended" });
    }
    if (this.#ledger.violations.length === 0)
      this.#ledger.violations.push(`Stuck: ${JSON.stringify(left.slice(0, 3))}`);
  }

  async #resume(instances: readonly Instance[]) {
    for (const { code, service } of instances) {
      if (code === null || (code === "message.crashes-node" && service === "Plain")) continue;
      await interveneByFilter(this.#operator, code === "reply.no-caller" ? "terminate" : "resume", {
        status: "suspended",
        code,
        service,
      });
    }
  }

  #instances() {
    return allInstances(this.#store, {}, this.#clock.now());
  }

  #deploy(plainIsStopped: boolean) {
    const application = this.#outside.application(new Machine(this.#clock, 0), { ...this.#design, plainIsStopped });
    return deploy(this.#store, application, parts.bundleNamed(plainIsStopped ? "stopped" : "started"), {
      sandbox: false,
      onStart: false,
    });
  }

  /** An error that the engine did not expect is a violation, even if it recovers. */
  #logger(seat: number): Logger {
    const write: Logger["warn"] = ({ err }, text) => {
      this.#note(`node ${seat}: ${text}`);
      if (err instanceof Error && !(err instanceof WaybillError))
        this.#ledger.violations.push(`Unexpected: ${err.stack}`);
    };
    return { ...silentLogger, warn: write, error: write };
  }

  #note(what: string) {
    const line = `${this.#clock.now() % 1_000_000} ${what}`;
    this.#trace.update(line);
    this.#options.narrate?.(line);
  }
}
