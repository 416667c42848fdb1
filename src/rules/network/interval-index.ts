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

const none: readonly never[] = [];

/**
 * Finds the intervals that hold a value in logarithmic time. The bounds cut the line into points and the gaps between
 * them, which are the leaves of a segment tree. That is built by the first search.
 */
export class IntervalIndex<Item> {
  readonly #order: Order;
  readonly #intervals: (Interval & { readonly items: readonly Item[] })[] = [];
  #points: readonly unknown[] = none;
  #tree: (Item[] | undefined)[] | undefined = undefined;

  constructor(order: Order) {
    this.#order = order;
  }

  add({ low, high }: Interval, item: Item): void {
    this.#intervals.push({ low, high, items: [item] });
  }

  find(value: unknown): readonly Item[] {
    if (this.#intervals.length === 1) return this.#holds(this.#intervals[0]!, value) ? this.#intervals[0]!.items : none;
    const tree = (this.#tree ??= this.#build());
    const leaf = this.#leafOf(value);
    let found: readonly Item[] = none;
    for (let node = leaf < 0 ? 0 : tree.length / 2 + leaf; node > 0; node >>= 1) {
      const items = tree[node];
      if (items) found = found === none ? items : found.concat(items);
    }
    return found;
  }

  #holds({ low, high }: Interval, value: unknown): boolean {
    const above = low ? this.#order(value, low.value) : 1;
    const below = high ? this.#order(high.value, value) : 1;
    return (above > 0 || (above === 0 && low!.isIncluded)) && (below > 0 || (below === 0 && high!.isIncluded));
  }

  #build(): (Item[] | undefined)[] {
    this.#points = this.#intervals
      .flatMap(({ low, high }) => [low, high].flatMap((bound) => (bound ? [bound.value] : [])))
      .sort(this.#order)
      .filter((point, index, sorted) => index === 0 || this.#order(point, sorted[index - 1]) !== 0);
    const leaves = 2 * this.#points.length + 1;
    const tree = Array.from<Item[] | undefined>({ length: 2 * leaves });
    for (const { low, high, items } of this.#intervals) {
      let from = leaves + (low ? this.#leafOf(low.value) + Number(!low.isIncluded) : 0);
      let to = leaves + (high ? this.#leafOf(high.value) + Number(high.isIncluded) : leaves);
      for (; from < to; from >>= 1, to >>= 1) {
        if (from & 1) (tree[from++] ??= []).push(...items);
        if (to & 1) (tree[--to] ??= []).push(...items);
      }
    }
    return tree;
  }

  /** -1 for a value that has no order. */
  #leafOf(value: unknown): number {
    let low = 0;
    let high = this.#points.length;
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
