import { WaybillError } from "../../src/base/index.ts";
import type { Batch, Session, Store } from "../../src/messagebox/index.ts";
import type { Machine } from "./machine.ts";
import type { Random } from "./random.ts";

/** What can happen to one commit. `lost-write` is power failing between the write and its sync. */
const commitFaults = [
  "crash-before",
  "crash-after",
  "freeze-before",
  "freeze-after",
  "refused",
  "lost-write",
  "lost-answer",
] as const;

export interface Weather {
  readonly random: Random;
  /** The chance that a commit meets a fault. */
  commitFaultRate: number;
  onlyFault?: (typeof commitFaults)[number];
  isStoreDown: boolean;
  /** Who hears notifications. */
  readonly listeners: Set<(queues: readonly string[]) => void>;
  freezeMs(): number;
  note(what: string): void;
}

const failure = (code: string) => new WaybillError(code, { message: `Simulated ${code}.`, blame: "environment" });

/** The store as one machine sees it: over a network, with delays, outages and every fault that a commit can meet. */
export function faultyStore(store: Store, machine: Machine, weather: Weather): Store {
  const { random } = weather;
  const hop = () => machine.wait(random.between(0, 3));

  async function call<T>(work: () => Promise<T>): Promise<T> {
    await hop();
    if (weather.isStoreDown) throw failure("store.away");
    try {
      return await work();
    } finally {
      await hop();
    }
  }

  function remote<T extends object>(target: T): T {
    const methods = Object.entries(target).filter(([, member]) => typeof member === "function");
    return {
      ...target,
      ...Object.fromEntries(
        methods.map(([name, method]) => [name, (...args: unknown[]) => call(() => method(...args))]),
      ),
    };
  }

  function session(real: Session): Session {
    return {
      ...remote(real),
      listen(wake) {
        const listener = (queues: readonly string[]) => machine.after(random.between(1, 5), () => wake(queues));
        weather.listeners.add(listener);
        machine.whenDead.push(() => weather.listeners.delete(listener));
      },
      commit(batch, turn) {
        const fault = random.chance(weather.commitFaultRate)
          ? (weather.onlyFault ?? random.pick(commitFaults))
          : undefined;
        if (fault) weather.note(fault);
        if (fault === "crash-before") machine.kill();
        if (fault === "freeze-before") machine.freeze(weather.freezeMs());
        return call(async () => {
          if (fault === "refused") return real.commit(rolledBack(batch, "store.failed"), turn);
          if (fault === "lost-write") return real.commit(rolledBack(batch, "store.unknown"), turn);
          const claimed = await real.commit(batch, turn);
          if (fault === "crash-after") machine.kill();
          if (fault === "freeze-after") machine.freeze(weather.freezeMs());
          if (fault === "lost-answer") throw failure("store.unknown");
          return claimed;
        });
      },
    };
  }

  return {
    ...store,
    bodies: remote(store.bodies),
    deployments: remote(store.deployments),
    database: store.database,
    reports: remote(store.reports),
    upkeep: remote(store.upkeep),
    openSession: async (id, node) => session(await call(() => store.openSession(id, node))),
    notify(queues) {
      for (const listener of weather.listeners) if (random.chance(0.8)) listener([...queues]);
    },
  };
}

/** The node decides the batch as usual, and none of it is kept. */
function rolledBack(batch: Batch, code: string): Batch {
  return {
    ...batch,
    async decide(locked) {
      await batch.decide(locked);
      throw failure(code);
    },
  };
}
