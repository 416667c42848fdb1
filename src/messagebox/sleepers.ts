import { InFlight, KiB } from "../base/index.ts";
import { sizeOf, type Message } from "../messages/index.ts";
import type { Delivery } from "./records.ts";
import type { LockedLane } from "./store.ts";

/** An instance as a commit left it, waiting for a message. */
export interface Sleeper {
  readonly lane: LockedLane;
  readonly head: Delivery;
  readonly state: Message;
}

const sleepersPerTurn = 512;
const largestStateBytes = 16 * KiB;

/** The instances that this node has just put to sleep. An answer that comes soon finds its own here, and need not read it back. */
export class Sleepers {
  #recent = new InFlight<string, Sleeper>();
  #older = new InFlight<string, Sleeper>();

  /** Call it once the commit is durable. */
  remember(sleeper: Sleeper): void {
    if (sizeOf([sleeper.state]) > largestStateBytes) return;
    if (this.#recent.size === sleepersPerTurn) [this.#older, this.#recent] = [this.#recent, new InFlight()];
    this.#recent.set(sleeper.lane.id, sleeper);
  }

  /** Undefined if it may have changed: a step moves the tail of its lane, a successor the head, and a lost lease the time. */
  readonly recall = ({ id, head, tail, wakeAt }: LockedLane): Sleeper | undefined => {
    const sleeper = this.#recent.get(id) ?? this.#older.get(id);
    this.#recent.delete(id);
    this.#older.delete(id);
    const then = sleeper?.lane;
    return then?.tail === tail && then.head === head && then.wakeAt === wakeAt ? sleeper : undefined;
  };
}
