// The operators of LINQ that others are built from.
import { type Compare, type Comparer, KeySet, List, Table } from "./collections.ts";
import { lazySequence } from "./enumeration.ts";

export type Sequence = Iterable<unknown>;
export type Select<T = unknown> = (item: unknown, index?: number) => T;
export type Combine = (a: unknown, b: unknown) => unknown;

export const itself: Select = (item) => item;

/** A query runs afresh each time that it is enumerated. */
export function deferred<Values extends unknown[]>(
  generate: (...values: Values) => Iterator<unknown>,
): (...values: Values) => Sequence {
  return (...values) => lazySequence(() => generate(...values));
}

export const select = deferred(function* (items: Sequence, map: Select) {
  let index = 0;
  for (const item of items) yield map(item, index++);
});
export const where = deferred(function* (items: Sequence, test: Select<boolean>) {
  let index = 0;
  for (const item of items) if (test(item, index++)) yield item;
});
export const selectMany = deferred(function* (
  items: Sequence,
  map: Select<Sequence>,
  combine: Combine = (_, inner) => inner,
) {
  for (const item of items) for (const inner of map(item)) yield combine(item, inner);
});
export const takeWhile = deferred(function* (items: Sequence, test: Select<boolean>) {
  let index = 0;
  for (const item of items) {
    if (!test(item, index++)) return;
    yield item;
  }
});
export const skipWhile = deferred(function* (items: Sequence, test: Select<boolean>) {
  let isSkipping = true;
  yield* where(items, (item, index) => !(isSkipping &&= test(item, index)));
});
export const take = deferred(function* (items: Sequence, count: number) {
  if (count <= 0) return;
  for (const item of items) {
    yield item;
    if (--count === 0) return;
  }
});
export const concat = (...parts: Sequence[]): Sequence => selectMany(parts, (part) => part as Sequence);
export const except = deferred(function* (items: Sequence, others: Sequence, comparer?: Comparer | null) {
  const seen = KeySet.of(others, comparer);
  yield* where(items, (item) => seen.add(item));
});
export const filtered = (items: Sequence, test?: Select<boolean>): Sequence => (test ? where(items, test) : items);
export const isEmpty = (items: Sequence): boolean => [...take(items, 1)].length === 0;

export class Grouping extends List {
  groupKey: unknown;
}

export function lookup(items: Sequence, keyOf: Select, valueOf = itself, comparer?: Comparer | null): Table {
  const groups = new Table(comparer);
  for (const item of items) {
    const groupKey = keyOf(item);
    if (!groups.has(groupKey)) groups.set(groupKey, Object.assign(new Grouping(), { groupKey }));
    (groups.get(groupKey) as Grouping).add(valueOf(item));
  }
  return groups;
}

export const groupBy = deferred(function* (
  items: Sequence,
  keyOf: Select,
  valueOf?: Select,
  comparer?: Comparer | null,
) {
  const groups = lookup(items, keyOf, valueOf, comparer);
  for (const key of groups.keys()) yield groups.get(key);
});
export const groupJoin = deferred(function* (
  outer: Sequence,
  inner: Sequence,
  outerKey: Select,
  innerKey: Select,
  combine: Combine,
) {
  const groups = lookup(
    where(inner, (item) => innerKey(item) !== null),
    innerKey,
  );
  for (const item of outer) yield combine(item, groups.get(outerKey(item)) ?? []);
});

export class Ordered {
  readonly items: Sequence;
  readonly keys: readonly (readonly [Select, Compare])[];

  constructor(items: Sequence, keys: Ordered["keys"]) {
    this.items = items;
    this.keys = keys;
  }

  *[Symbol.iterator](): Iterator<unknown> {
    const rows = Array.from(this.items, (item) => ({ item, keys: this.keys.map(([keyOf]) => keyOf(item)) }));
    rows.sort((a, b) =>
      this.keys.reduce((order, [, compare], index) => order || compare(a.keys[index], b.keys[index]), 0),
    );
    for (const { item } of rows) yield item;
  }
}
