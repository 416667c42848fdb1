import type { Order } from "../compile/values.ts";

export interface Bound {
  readonly value: unknown;
  readonly isIncluded: boolean;
}

/** A missing bound leaves that side open. */
export interface Interval {
  readonly low?: Bound | undefined;
  readonly high?: Bound | undefined;
}

/**
 * Finds the intervals that hold a value in logarithmic time. The bounds cut the line into points and the gaps between
 * them, which are the leaves of a segment tree.
 */
export class IntervalIndex<Item> {
  readonly #order: Order;
  readonly #points: readonly unknown[];
  readonly #leaves: number;
  readonly #tree: (Item[] | undefined)[];

  constructor(intervals: readonly (readonly [Interval, Item])[], order: Order) {
    this.#order = order;
    this.#points = intervals
      .flatMap(([{ low, high }]) => [low, high].flatMap((bound) => (bound ? [bound.value] : [])))
      .sort(order)
      .filter((point, index, sorted) => index === 0 || order(point, sorted[index - 1]) !== 0);
    const leaves = (this.#leaves = 2 * this.#points.length + 1);
    const tree = (this.#tree = Array.from<Item[] | undefined>({ length: 2 * leaves }));
    for (const [{ low, high }, item] of intervals) {
      let from = leaves + (low ? this.#leafOf(low.value) + Number(!low.isIncluded) : 0);
      let to = leaves + (high ? this.#leafOf(high.value) + Number(high.isIncluded) : leaves);
      for (; from < to; from >>= 1, to >>= 1) {
        if (from & 1) (tree[from++] ??= []).push(item);
        if (to & 1) (tree[--to] ??= []).push(item);
      }
    }
  }

  find(value: unknown): Item[] {
    const found: Item[] = [];
    const leaf = this.#leafOf(value);
    if (leaf < 0) return found;
    for (let node = this.#leaves + leaf; node > 0; node >>= 1) {
      const items = this.#tree[node];
      if (items) for (const item of items) found.push(item);
    }
    return found;
  }

  /** -1 for a value that has no order. */
  #leafOf(value: unknown): number {
    let [low, high] = [0, this.#points.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const order = this.#order(value, this.#points[middle]);
      if (order < 0) high = middle;
      else if (order > 0) low = middle + 1;
      else return order === 0 ? 2 * middle + 1 : -1;
    }
    return 2 * low;
  }
}
