/** A small seeded generator (mulberry32). Every choice of a simulation comes from one of these. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  next() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** From `low` to `high`, both included. */
  between = (low: number, high: number) => low + Math.floor(this.next() * (high - low + 1));
  chance = (probability: number) => this.next() < probability;
  pick = <T>(items: readonly T[]) => items[this.between(0, items.length - 1)]!;
  bytes = (size: number) => Buffer.from(Array.from({ length: size }, () => this.between(0, 255)));
}
