import { isLive, type Match } from "./facts.ts";
import type { Production } from "./nodes.ts";

/** A rule that is satisfied by some facts. */
export interface Activation {
  readonly production: Production;
  readonly match: Match;
  /** The firing that led to it, unless the facts satisfied it as they were given. A long chain is cut far back. */
  cause: Activation | undefined;
  readonly depth: number;
}

/** A heap: highest priority first, then the rules as they are written, then facts as they were asserted. */
export class Agenda {
  /** What is added now is a consequence of this. */
  cause: Activation | undefined = undefined;
  #heap: Activation[] = [];
  /** The rank and the first fact of each, which settle most comparisons without a look at the activation. */
  #keys: number[] = [];

  add(production: Production, match: Match): void {
    const { cause } = this;
    const { rank, places } = production;
    const first = places.length > 0 ? match.facts[places[0]!]!.id : 0;
    const activation = { production, match, cause, depth: cause ? cause.depth + 1 : 1 };
    this.#raise(activation, rank * 2 ** 32 + first, this.#heap.length);
  }

  take(): Activation | undefined {
    while (this.#heap.length > 0) {
      const first = this.#pop();
      if (isLive(first.match)) return first;
    }
    return undefined;
  }

  get size(): number {
    return this.#heap.length === 0 ? 0 : this.#heap.filter(({ match }) => isLive(match)).length;
  }

  clear(): void {
    this.#heap = [];
    this.#keys = [];
  }

  #pop(): Activation {
    const heap = this.#heap;
    const keys = this.#keys;
    const first = heap[0]!;
    const last = heap.pop()!;
    const lastKey = keys.pop()!;
    // The last one nearly always belongs at the bottom, so the gap goes all the way down before it is compared.
    let gap = 0;
    for (let child = 1; child < heap.length; gap = child, child = 2 * gap + 1) {
      if (child + 1 < heap.length && this.#precedes(heap[child + 1]!, keys[child + 1]!, child)) child++;
      heap[gap] = heap[child]!;
      keys[gap] = keys[child]!;
    }
    if (heap.length > 0) this.#raise(last, lastKey, gap);
    return first;
  }

  #raise(activation: Activation, key: number, gap: number): void {
    const heap = this.#heap;
    const keys = this.#keys;
    for (let parent; gap > 0 && this.#precedes(activation, key, (parent = (gap - 1) >> 1)); gap = parent) {
      heap[gap] = heap[parent]!;
      keys[gap] = keys[parent]!;
    }
    heap[gap] = activation;
    keys[gap] = key;
  }

  #precedes(activation: Activation, key: number, index: number): boolean {
    const other = this.#keys[index]!;
    return key === other ? hasEarlierFacts(activation, this.#heap[index]!) : key < other;
  }
}

function hasEarlierFacts(a: Activation, b: Activation): boolean {
  for (const place of a.production.places) {
    const order = a.match.facts[place]!.id - b.match.facts[place]!.id;
    if (order !== 0) return order < 0;
  }
  return false;
}
