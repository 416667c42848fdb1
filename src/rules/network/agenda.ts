import { isLive, type Match } from "./facts.ts";
import type { Production } from "./nodes.ts";

/** A rule that is satisfied by some facts. */
export interface Activation {
  readonly production: Production;
  readonly match: Match;
  /** The firing that led to it, unless the facts satisfied it as they were given. A long chain is cut far back. */
  cause: Activation | undefined;
  readonly depth: number;
  /** Its rule's rank and its first two facts, at hand for comparing. */
  readonly rank: number;
  readonly first: number;
  readonly second: number;
}

/** A heap: highest priority first, then the rules as they are written, then facts as they were asserted. */
export class Agenda {
  /** What is added now is a consequence of this. */
  cause: Activation | undefined = undefined;
  #heap: Activation[] = [];

  add(production: Production, match: Match): void {
    const { cause } = this;
    const { rank, places } = production;
    const first = places.length > 0 ? match.facts[places[0]!]!.id : 0;
    const second = places.length > 1 ? match.facts[places[1]!]!.id : 0;
    const activation = { production, match, cause, depth: cause ? cause.depth + 1 : 1, rank, first, second };
    const heap = this.#heap;
    let index = heap.length;
    for (; index > 0 && precedes(activation, heap[(index - 1) >> 1]!); index = (index - 1) >> 1)
      heap[index] = heap[(index - 1) >> 1]!;
    heap[index] = activation;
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
  }

  #pop(): Activation {
    const heap = this.#heap;
    const first = heap[0]!;
    const last = heap.pop()!;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1]!, heap[child]!)) child++;
      if (!precedes(heap[child]!, last)) break;
      heap[index] = heap[child]!;
      index = child;
    }
    if (heap.length > 0) heap[index] = last;
    return first;
  }
}

function precedes(a: Activation, b: Activation): boolean {
  if (a.rank !== b.rank) return a.rank < b.rank;
  if (a.first !== b.first) return a.first < b.first;
  if (a.second !== b.second) return a.second < b.second;
  for (const place of a.production.places) {
    const order = a.match.facts[place]!.id - b.match.facts[place]!.id;
    if (order !== 0) return order < 0;
  }
  return false;
}
