import { setImmediate as promisesSettled } from "node:timers/promises";
import { ManualClock } from "../index.ts";

/** Fires every timer at its own time. */
export class VirtualClock extends ManualClock {
  constructor(start = Date.UTC(2030, 0, 1)) {
    super(start);
  }

  /** Moves on by `forMs`, or until `isDone`. Gives whether it is. */
  async run(forMs: number, isDone = () => false) {
    const end = this.now() + forMs;
    for (await promisesSettled(); !isDone(); await promisesSettled()) {
      const [next] = this.timers;
      if (!next || next.at > end) {
        this.moveTo(end);
        return false;
      }
      this.fire(next);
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
