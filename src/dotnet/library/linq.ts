import { castTo, instanceTest, unbox } from "../runtime/casts.ts";
import { type Compare, type Comparer, KeySet, List, orderOf, pairShape, Table } from "../runtime/collections.ts";
import { Decimal } from "../runtime/decimal.ts";
import { lazySequence } from "../runtime/enumeration.ts";
import { argumentNotNull, invalidOperation, outOfRange } from "../runtime/exceptions.ts";
import { integerKinds, narrow } from "../runtime/integers.ts";
import type { Numeric } from "../runtime/number-parse.ts";
import { areEqual, arrayFrom, boxerOf, compareValues, zeroOf } from "../runtime/objects.ts";
import {
  type Combine,
  concat,
  deferred,
  except,
  filtered,
  groupBy,
  Grouping,
  groupJoin,
  isEmpty,
  itself,
  lookup,
  Ordered,
  type Select,
  select,
  selectMany,
  type Sequence,
  skipWhile,
  take,
  takeWhile,
  where,
} from "../runtime/queries.ts";
import { bound, type Implementation, type Members, type TypeDefinition } from "../types/definition.ts";
import { each, optional, overloads } from "./members.ts";

type Lookup = unknown[] & { readonly groups: Table };

const source = "this IEnumerable<T>! source";
const predicate = "Func<T, bool>! predicate";
const keySelector = "Func<T, K>! keySelector";

function ordering(direction: string): Members {
  const keyFor = (keyOf: Select, comparer?: Comparer): readonly [Select, Compare] => {
    const compare = orderOf(comparer);
    return [keyOf, direction ? (a, b) => compare(b, a) : compare];
  };
  const declare = (name: string, first: string, body: Implementation): Members =>
    optional(`IOrderedEnumerable<T> ${name}${direction}<T, K>`, [first, keySelector], ["IComparer<K>"], body);
  return {
    ...declare(
      "OrderBy",
      source,
      (items: Sequence, keyOf: Select, comparer?: Comparer) => new Ordered(items, [keyFor(keyOf, comparer)]),
    ),
    ...declare(
      "ThenBy",
      "this IOrderedEnumerable<T>! source",
      ({ items, keys }: Ordered, keyOf: Select, comparer?: Comparer) =>
        new Ordered(items, [...keys, keyFor(keyOf, comparer)]),
    ),
  };
}

const noElements = (isMatching?: unknown): Error =>
  invalidOperation(`Sequence contains no ${isMatching ? "matching element" : "elements"}`);

/** Each gives the one item in a list, or an empty list. */
const pickers: Readonly<Record<string, (items: Sequence, isMatching: unknown) => unknown[]>> = {
  First: (items) => [...take(items, 1)],
  Last: (items) => [...items].slice(-1),
  Single(items, isMatching) {
    const found = [...take(items, 2)];
    if (found.length > 1)
      throw invalidOperation(`Sequence contains more than one ${isMatching ? "matching " : ""}element`);
    return found;
  },
};

function picking([name, pick]: [string, (typeof pickers)[string]]): Members {
  return {
    ...optional(`T ${name}<T>`, [source], [predicate], (items: Sequence, test?: Select<boolean>) => {
      const found = pick(filtered(items, test), test);
      if (found.length === 0) throw noElements(test);
      return found[0];
    }),
    ...optional(
      `T ${name}OrDefault<T>`,
      [source],
      [predicate],
      bound(
        ({ result }) =>
          (items: Sequence, test?: Select<boolean>) =>
            pick(filtered(items, test), test)[0] ?? zeroOf(result),
      ),
    ),
  };
}

const present = (items: Sequence, map = itself): Numeric[] =>
  [...select(items, map)].filter((item) => item !== null) as Numeric[];

function totals(type: string): Members {
  const keyword = type.replace("?", "");
  const kind = integerKinds.get(keyword);
  const sized = keyword === "float" ? Math.fround : Number;
  const total = (values: Numeric[]): Numeric => {
    if (keyword === "decimal") return (values as Decimal[]).reduce((sum, value) => sum.add(value), Decimal.zero);
    return (values as number[]).reduce((sum, value) => sum + value, (keyword === "long" ? 0n : 0) as number);
  };
  const declare = (result: string, name: string, body: (values: Numeric[]) => unknown): Members =>
    overloads(
      [
        `${result} ${name}(this IEnumerable<${type}>! source)`,
        `${result} ${name}<T>(${source}, Func<T, ${type}>! selector)`,
      ],
      (items: Sequence, map?: Select) => body(present(items, map)),
    );
  return {
    ...declare(type, "Sum", (values) =>
      kind
        ? narrow(total(values) as number, kind)
        : keyword === "float"
          ? sized(total(values) as number)
          : total(values),
    ),
    ...declare(kind ? type.replace(keyword, "double") : type, "Average", (values) => {
      if (values.length === 0 && type === keyword) throw noElements();
      const sum = total(values);
      if (values.length === 0) return null;
      return sum instanceof Decimal
        ? sum.divide(Decimal.fromInteger(values.length))
        : sized(Number(sum) / values.length);
    }),
  };
}

function extreme([name, sign]: [string, number]): Members {
  return overloads(
    [`T ${name}<T>(${source})`, `R ${name}<T, R>(${source}, Func<T, R>! selector)`],
    bound(({ result }) => (items: Sequence, map?: Select) => {
      const values = present(items, map);
      if (values.length === 0 && !result.acceptsNull) throw noElements();
      return values.length === 0
        ? null
        : values.reduce((best, value) => (compareValues(value, best) * sign > 0 ? value : best));
    }),
  );
}

const toDictionary = (hasValues: boolean): Members[string] =>
  bound(({ result }) => (items: Sequence, keyOf: Select, ...rest: unknown[]) => {
    const valueOf = hasValues ? (rest.shift() as Select) : itself;
    const table = Object.assign(new Table(rest[0] as Comparer | undefined), {
      shape: pairShape(...result.typeArguments.map(boxerOf)),
    });
    for (const item of items) table.insert(argumentNotNull(keyOf(item), "key"), valueOf(item));
    return table;
  });

const indexed = (head: string, result: string, body: Implementation): Members =>
  overloads([`${head}(${source}, Func<T, ${result}>!)`, `${head}(${source}, Func<T, int, ${result}>!)`], body);
const second = "IEnumerable<T>! second";
const equality = "IEqualityComparer<T>";
const joinParameters = `${source}, IEnumerable<U>! inner, Func<T, K>!, Func<U, K>!`;
const elementAt = (items: Sequence, index: number): unknown[] =>
  index < 0 ? [] : [...take(items, index + 1)].slice(index);

const enumerable: Members = {
  ...indexed("IEnumerable<R> Select<T, R>", "R", select),
  ...indexed("IEnumerable<T> Where<T>", "bool", where),
  ...indexed("IEnumerable<T> TakeWhile<T>", "bool", takeWhile),
  ...indexed("IEnumerable<T> SkipWhile<T>", "bool", skipWhile),
  [`IEnumerable<R> SelectMany<T, R>(${source}, Func<T, IEnumerable<R>>!)`]: selectMany,
  [`IEnumerable<R> SelectMany<T, U, R>(${source}, Func<T, IEnumerable<U>>!, Func<T, U, R>!)`]: selectMany,
  [`IEnumerable<T> Take<T>(${source}, int count)`]: take,
  [`IEnumerable<T> Skip<T>(${source}, int count)`]: (items: Sequence, count: number) =>
    where(items, (_, index) => index! >= count),
  [`IEnumerable<T> Concat<T>(${source}, ${second})`]: concat,
  [`IEnumerable<T> Append<T>(${source}, T)`]: (items: Sequence, item: unknown) => concat(items, [item]),
  [`IEnumerable<T> Prepend<T>(${source}, T)`]: (items: Sequence, item: unknown) => concat([item], items),
  [`IEnumerable<T> Reverse<T>(${source})`]: deferred((items: Sequence) => [...items].reverse().values()),
  [`IEnumerable<T> AsEnumerable<T>(${source})`]: itself,
  ...optional(
    "IEnumerable<T> DefaultIfEmpty<T>",
    [source],
    ["T"],
    bound(({ result }) =>
      deferred((items: Sequence, item = zeroOf(result.element)) =>
        (isEmpty(items) ? [item] : items)[Symbol.iterator](),
      ),
    ),
  ),
  ...optional("IEnumerable<T> Distinct<T>", [source], [equality], (items: Sequence, comparer?: Comparer) =>
    except(items, [], comparer),
  ),
  ...optional("IEnumerable<T> Except<T>", [source, second], [equality], except),
  ...optional(
    "IEnumerable<T> Union<T>",
    [source, second],
    [equality],
    (items: Sequence, others: Sequence, comparer?: Comparer) => except(concat(items, others), [], comparer),
  ),
  ...optional(
    "IEnumerable<T> Intersect<T>",
    [source, second],
    [equality],
    (items: Sequence, others: Sequence, comparer?: Comparer) =>
      except(items, except(items, others, comparer), comparer),
  ),
  [`IEnumerable<R> Zip<T, U, R>(${source}, IEnumerable<U>! second, Func<T, U, R>!)`]: deferred(function* (
    items: Sequence,
    others: Sequence,
    combine: Combine,
  ) {
    const iterator = others[Symbol.iterator]();
    for (const item of items) {
      const next = iterator.next();
      if (next.done) return;
      yield combine(item, next.value);
    }
  }),
  "IEnumerable<R> Cast<R>(this IEnumerable! source)": bound(
    ({ result, registry }) =>
      (items: Sequence) =>
        select(items, castTo(result.element, registry)),
  ),
  "IEnumerable<R> OfType<R>(this IEnumerable! source)": bound(
    ({ result: { element }, registry }) =>
      (items: Sequence) =>
        select(where(items, instanceTest(element, registry)), element.isValueType ? unbox : itself),
  ),
  ...each(["", "Descending"], ordering),
  ...optional(
    "IEnumerable<IGrouping<K, T>> GroupBy<T, K>",
    [source, keySelector],
    ["IEqualityComparer<K>"],
    (items: Sequence, keyOf: Select, comparer?: Comparer) => groupBy(items, keyOf, itself, comparer),
  ),
  ...optional(
    "IEnumerable<IGrouping<K, V>> GroupBy<T, K, V>",
    [source, keySelector, "Func<T, V>!"],
    ["IEqualityComparer<K>"],
    groupBy,
  ),
  [`IEnumerable<R> GroupBy<T, K, R>(${source}, ${keySelector}, Func<K, IEnumerable<T>, R>!)`]: (
    items: Sequence,
    keyOf: Select,
    combine: Combine,
  ) => select(groupBy(items, keyOf), (group) => combine((group as Grouping).groupKey, group)),
  [`IEnumerable<R> GroupJoin<T, U, K, R>(${joinParameters}, Func<T, IEnumerable<U>, R>!)`]: groupJoin,
  [`IEnumerable<R> Join<T, U, K, R>(${joinParameters}, Func<T, U, R>!)`]: (
    outer: Sequence,
    inner: Sequence,
    outerKey: Select,
    innerKey: Select,
    combine: Combine,
  ) =>
    selectMany(
      groupJoin(outer, inner, outerKey, innerKey, (item, group) =>
        select(group as Sequence, (other) => combine(item, other)),
      ),
      (rows) => rows as Sequence,
    ),
  ...each(Object.entries(pickers), picking),
  [`T ElementAt<T>(${source}, int index)`]: (items: Sequence, index: number) => {
    const found = elementAt(items, index);
    if (found.length === 0) throw outOfRange("index");
    return found[0];
  },
  [`T ElementAtOrDefault<T>(${source}, int index)`]: bound(
    ({ result }) =>
      (items: Sequence, index: number) =>
        elementAt(items, index)[0] ?? zeroOf(result),
  ),
  ...optional(
    "bool Any<T>",
    [source],
    [predicate],
    (items: Sequence, test?: Select<boolean>) => !isEmpty(filtered(items, test)),
  ),
  [`bool All<T>(${source}, ${predicate})`]: (items: Sequence, test: Select<boolean>) =>
    isEmpty(where(items, (item) => !test(item))),
  ...optional(
    "bool Contains<T>",
    [source, "T"],
    [equality],
    (items: Sequence, sought: unknown, comparer?: Comparer) =>
      !isEmpty(where(items, (item) => comparer?.["Equals/2"]?.(comparer, item, sought) ?? areEqual(item, sought))),
  ),
  ...optional("int Count<T>", [source], [predicate], (items: Sequence, test?: Select<boolean>) =>
    !test && "length" in items ? items.length : [...filtered(items, test)].length,
  ),
  [`bool SequenceEqual<T>(${source}, ${second})`]: ([...items]: Sequence, [...others]: Sequence) =>
    items.length === others.length && items.every((item, index) => areEqual(item, others[index])),
  [`T Aggregate<T>(${source}, Func<T, T, T>! func)`]: ([...items]: Sequence, combine: Combine) => {
    if (items.length === 0) throw noElements();
    return items.reduce(combine);
  },
  [`A Aggregate<T, A>(${source}, A seed, Func<A, T, A>! func)`]: (
    [...items]: Sequence,
    seed: unknown,
    combine: Combine,
  ) => items.reduce(combine, seed),
  [`R Aggregate<T, A, R>(${source}, A seed, Func<A, T, A>! func, Func<A, R>!)`]: (
    [...items]: Sequence,
    seed: unknown,
    combine: Combine,
    finish: Select,
  ) => finish(items.reduce(combine, seed)),
  ...each(
    ["int", "long", "float", "double", "decimal"].flatMap((keyword) => [keyword, `${keyword}?`]),
    totals,
  ),
  ...each(Object.entries({ Min: -1, Max: 1 }), extreme),
  [`T[] ToArray<T>(${source})`]: bound(({ result }) => arrayFrom(result.element)),
  [`List<T> ToList<T>(${source})`]: (items: Sequence) => new List([...items]),
  ...optional("HashSet<T> ToHashSet<T>", [source], [equality], (items: Sequence, comparer?: Comparer) =>
    KeySet.of(items, comparer),
  ),
  ...optional(
    "Dictionary<K, T> ToDictionary<T, K>",
    [source, keySelector],
    ["IEqualityComparer<K>"],
    toDictionary(false),
  ),
  ...optional(
    "Dictionary<K, V> ToDictionary<T, K, V>",
    [source, keySelector, "Func<T, V>!"],
    ["IEqualityComparer<K>"],
    toDictionary(true),
  ),
  [`ILookup<K, T> ToLookup<T, K>(${source}, ${keySelector})`]: toLookup,
  [`ILookup<K, V> ToLookup<T, K, V>(${source}, ${keySelector}, Func<T, V>!)`]: toLookup,
  "static IEnumerable<T> Empty<T>()": () => [],
  "static IEnumerable<int> Range(int start, int count)": (start: number, count: number) =>
    counted(count, (index) => start + index),
  "static IEnumerable<T> Repeat<T>(T, int count)": (item: unknown, count: number) => counted(count, () => item),
};

function toLookup(items: Sequence, keyOf: Select, valueOf?: Select): Lookup {
  const groups = lookup(items, keyOf, valueOf);
  return Object.assign(
    Array.from(groups.keys(), (key) => groups.get(key)),
    { groups },
  );
}

function counted(count: number, itemAt: (index: number) => unknown): Sequence {
  if (count < 0) throw outOfRange("count");
  return lazySequence(function* () {
    for (let index = 0; index < count; index++) yield itemAt(index);
  });
}

export const linqTypes: readonly TypeDefinition[] = [
  {
    name: "System.Linq.ILookup<K, T>",
    kind: "interface",
    supertypes: ["IReadOnlyCollection<IGrouping<K, T>>"],
    members: {
      "IEnumerable<T> this[K]": (self: Lookup, key: unknown) => self.groups.get(key) ?? [],
      "bool Contains(K)": (self: Lookup, key: unknown) => self.groups.has(key),
    },
  },
  { name: "System.Linq.Enumerable", members: enumerable },
  { name: "System.Linq.IOrderedEnumerable<T>", kind: "interface", supertypes: ["IEnumerable<T>"] },
  {
    name: "System.Linq.IGrouping<K, T>",
    kind: "interface",
    supertypes: ["IEnumerable<T>"],
    members: { "K Key": (self: Grouping) => self.groupKey },
  },
];
