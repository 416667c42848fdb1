import { setImmediate as promisesSettled } from "node:timers/promises";
import type { Clock } from "../index.ts";

interface Timer {
  readonly at: number;
  readonly action: () => void;
}

/** Time that moves only when it is told to. Timers that are due together fire in the order that they were set. */
export class VirtualClock implements Clock {
  #now: number;
  readonly #timers: Timer[] = [];

  constructor(start = Date.UTC(2030, 0, 1)) {
    this.#now = start;
  }

  now = () => this.#now;

  after(delayMs: number, action: () => void) {
    const timer = { at: this.#now + Math.max(0, Math.ceil(delayMs)), action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  soon(action: () => void) {
    this.after(0, action);
  }

  /** Moves on by `forMs`, or until `isDone`. Gives whether it is. */
  async run(forMs: number, isDone = () => false) {
    const end = this.#now + forMs;
    for (await promisesSettled(); !isDone(); await promisesSettled()) {
      if ((this.#timers[0]?.at ?? Infinity) > end) {
        this.#now = end;
        return false;
      }
      const { at, action } = this.#timers.shift()!;
      this.#now = at;
      action();
    }
    return true;
  }

  /** Moves on until `work` settles. */
  async until<T>(work: Promise<T>, limitMs = 600_000): Promise<T> {
    let settled = false;
    const settle = () => (settled = true);
    work.then(settle, settle);
    if (!(await this.run(limitMs, () => settled)))
      throw new Error(`Still waiting after ${limitMs} ms of virtual time.`);
    return work;
  }
}
