import type { Cancel, Clock } from "../base/index.ts";

const longestTrustedTripMs = 100;
const toleratedDriftMs = 50;

/** The store's time, by which all nodes judge what is due. Delays run on this machine's clock. */
export class StoreClock implements Clock {
  readonly #local: Clock;
  #offsetMs = 0;

  constructor(local: Clock) {
    this.#local = local;
  }

  now(): number {
    return this.#local.now() + this.#offsetMs;
  }

  after(delayMs: number, action: () => void): Cancel {
    return this.#local.after(delayMs, action);
  }

  soon(action: () => void): void {
    this.#local.soon(action);
  }

  /** `storeTime` was read in answer to a question asked at `askedAt`, by this clock. */
  observe(askedAt: number, storeTime: number): void {
    const tripMs = this.now() - askedAt;
    const driftMs = Math.round(storeTime - (askedAt + tripMs / 2));
    if (tripMs <= longestTrustedTripMs && Math.abs(driftMs) > toleratedDriftMs) this.#offsetMs += driftMs;
  }
}
