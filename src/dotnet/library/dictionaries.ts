import { compareBy, comparisonNames, folded } from "../runtime/collation.ts";
import {
  type Compare,
  type Comparer,
  keyNotFound,
  KeySet,
  List,
  listIndex,
  orderOf,
  type Pair,
  pairShape,
  Table,
} from "../runtime/collections.ts";
import { Enumerator } from "../runtime/enumeration.ts";
import { tryInto } from "../runtime/exceptions.ts";
import { areEqual, boxerOf, compareValues, hashOf, zeroOf } from "../runtime/objects.ts";
import { bound, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import { each, optional, overloads } from "./members.ts";

type Text = string | null;
type Sequence = Iterable<unknown>;

class Hashtable extends Table {}

const generic = "System.Collections.Generic";
const keysOf = (self: Table): List => new List([...self.keys()]);
const valuesOf = (self: Table): List => new List(Array.from(self, (pair) => (pair as Pair).values[1]));

/** Constructors that take any of a capacity, a dictionary to copy and a comparer. */
function constructors(Class: typeof Table, dictionary: string, comparer: string): Members {
  const isSorted = comparer.startsWith("IComparer");
  const lists = ["", "int capacity", `${dictionary}! dictionary`].flatMap((first) => [
    first,
    `${first && `${first}, `}${comparer} comparer`,
  ]);
  const make = bound(({ typeArguments }) => {
    const shape = pairShape(...typeArguments.map(boxerOf));
    return (...values: unknown[]) => {
      const given = values.find((value) => typeof value === "object" && !(value instanceof Table)) as
        Comparer | undefined;
      const table = Object.assign(new Class(given, isSorted ? orderOf(given) : undefined), { shape });
      if (values[0] instanceof Table) for (const pair of values[0]) table.add(pair);
      return table;
    };
  });
  return overloads(
    lists.map((list) => `new(${list})`),
    make,
  );
}

function keyedMembers(key: string, value: string): Members {
  return {
    [`set ${value} this[${key}! key]`]: (self: Table, at: unknown, item: unknown) => self.set(at, item),
    [`void Add(${key}! key, ${value})`]: (self: Table, at: unknown, item: unknown) => self.insert(at, item),
    [`bool Remove(${key}! key)`]: (self: Table, at: unknown) => self.delete(at),
    [`bool ContainsKey(${key}! key)`]: (self: Table, at: unknown) => self.has(at),
    [`bool ContainsValue(${value})`]: (self: Table, item: unknown) => valuesOf(self).includes(item),
    "void Clear()": (self: Table) => self.clear(),
  };
}

const readingMembers: Members = {
  "V this[K! key]": (self: Table, key: unknown) => {
    const value = self.get(key);
    if (value === undefined) throw keyNotFound();
    return value;
  },
  "bool ContainsKey(K! key)": (self: Table, key: unknown) => self.has(key),
  "bool TryGetValue(K! key, out V)": bound(({ typeArguments }) => {
    const zero = zeroOf(typeArguments[1]!);
    return (self: Table, key: unknown, result: Ref<unknown>) => tryInto(result, zero, self.get(key));
  }),
  "ICollection<K> Keys": keysOf,
  "ICollection<V> Values": valuesOf,
};

const dictionarySupertypes = ["IDictionary<K, V>", "IReadOnlyDictionary<K, V>", "ICollection"];
const addIfAbsent = (self: Table, key: unknown, make: () => unknown): unknown => {
  if (!self.has(key)) self.set(key, make());
  return self.get(key);
};

function setType(name: string, comparer: string): TypeDefinition {
  const make = (items: Sequence, given: Comparer | null = null): KeySet =>
    KeySet.of(items, given, name === "SortedSet" ? orderOf(given) : undefined);
  return {
    name: `${generic}.${name}<T>`,
    class: KeySet,
    supertypes: ["ISet<T>", "IReadOnlyCollection<T>"],
    members: {
      ...optional("new", [], [`${comparer}<T> comparer`], (given?: Comparer) => make([], given)),
      ...optional("new", ["IEnumerable<T>! collection"], [`${comparer}<T> comparer`], make),
    },
  };
}

const removeWhere = (self: KeySet, test: (item: unknown) => boolean): number =>
  [...self].filter((item) => test(item) && self.remove(item)).length;
const isSuperset = (self: KeySet, other: Sequence): boolean => [...other].every((item) => self.has(item));
const isSubset = (self: KeySet, other: Sequence): boolean => isSuperset(KeySet.of(other), self);

export function stringComparer(comparison: number): Comparer {
  return {
    comparison,
    "Compare/2": (_, a: Text, b: Text) => compareBy(a, b, comparison),
    "Equals/2": (_, a: Text, b: Text) =>
      a === b || (a !== null && b !== null && folded(a, comparison) === folded(b, comparison)),
    "GetHashCode/1": (_, text: string) => hashOf(folded(text, comparison)),
  };
}

const comparerOf = (compare: Compare): Comparer => ({ "Compare/2": (_, a, b) => compare(a, b) });
const compareMember = (item: string): Members => ({
  [`int Compare(${item}, ${item})`]: (self: Comparer, a: unknown, b: unknown) => orderOf(self)(a, b),
});
const equalityMembers = (item: string): Members => ({
  [`bool Equals(${item}, ${item})`]: (self: Comparer, a: unknown, b: unknown) =>
    self["Equals/2"]?.(self, a, b) ?? areEqual(a, b),
  [`int GetHashCode(${item})`]: (self: Comparer, value: unknown) =>
    self["GetHashCode/1"]?.(self, value) ?? hashOf(value),
});
const entryOf = (self: Enumerator): Pair => self.current as Pair;

/** Keys in any letter case, each with a list of values. */
export class NameValues {
  readonly table = new Table(stringComparer(5));

  add(name: Text, value: Text): void {
    const values = addIfAbsent(this.table, name, () => []) as string[];
    if (value !== null) values.push(value);
  }

  values(name: Text | number): string[] | null {
    const key = typeof name === "number" ? keysOf(this.table).items[listIndex(name, this.table.length)] : name;
    const values = this.table.get(key) as string[] | undefined;
    return values?.length ? values : null;
  }

  [Symbol.iterator](): Iterator<unknown> {
    return this.table.keys();
  }
}

export const dictionaryTypes: readonly TypeDefinition[] = [
  {
    name: `${generic}.IReadOnlyDictionary<K, V>`,
    kind: "interface",
    supertypes: ["IReadOnlyCollection<KeyValuePair<K, V>>"],
    members: readingMembers,
  },
  {
    name: `${generic}.IDictionary<K, V>`,
    kind: "interface",
    supertypes: ["ICollection<KeyValuePair<K, V>>"],
    members: { ...readingMembers, ...keyedMembers("K", "V") },
  },
  {
    name: `${generic}.Dictionary<K, V>`,
    class: Table,
    supertypes: dictionarySupertypes,
    members: {
      ...constructors(Table, "IDictionary<K, V>", "IEqualityComparer<K>"),
      "KeyCollection<K, V> Keys": keysOf,
      "ValueCollection<K, V> Values": valuesOf,
    },
  },
  { name: `${generic}.Dictionary.KeyCollection<K, V>`, supertypes: ["ICollection<K>", "ICollection"] },
  { name: `${generic}.Dictionary.ValueCollection<K, V>`, supertypes: ["ICollection<V>", "ICollection"] },
  {
    name: `${generic}.SortedDictionary<K, V>`,
    supertypes: dictionarySupertypes,
    members: constructors(Table, "IDictionary<K, V>", "IComparer<K>"),
  },
  {
    name: `${generic}.SortedList<K, V>`,
    supertypes: dictionarySupertypes,
    members: {
      ...constructors(Table, "IDictionary<K, V>", "IComparer<K>"),
      "IList<K> Keys": keysOf,
      "IList<V> Values": valuesOf,
    },
  },
  {
    name: "System.Collections.Concurrent.ConcurrentDictionary<K, V>",
    supertypes: dictionarySupertypes,
    members: {
      ...constructors(Table, "IDictionary<K, V>", "IEqualityComparer<K>"),
      "bool TryAdd(K! key, V)": (self: Table, key: unknown, value: unknown) =>
        !self.has(key) && addIfAbsent(self, key, () => value) === value,
      "V GetOrAdd(K! key, V)": (self: Table, key: unknown, value: unknown) => addIfAbsent(self, key, () => value),
      "V GetOrAdd(K! key, Func<K, V>!)": (self: Table, key: unknown, make: (key: unknown) => unknown) =>
        addIfAbsent(self, key, () => make(key)),
      "bool TryRemove(K! key, out V)": bound(
        ({ typeArguments }) =>
          (self: Table, key: unknown, result: Ref<unknown>) =>
            tryInto(result, zeroOf(typeArguments[1]!), self.get(key)) && self.delete(key),
      ),
    },
  },
  {
    name: "System.Collections.IDictionary",
    kind: "interface",
    supertypes: ["ICollection"],
    members: {
      ...keyedMembers("object", "object"),
      "object this[object! key]": (self: Table, key: unknown) => self.get(key) ?? null,
      "bool Contains(object! key)": (self: Table, key: unknown) => self.has(key),
      "ICollection Keys": keysOf,
      "ICollection Values": valuesOf,
      "IDictionaryEnumerator GetEnumerator()": (self: Table) => new Enumerator(self),
    },
  },
  {
    name: "System.Collections.IDictionaryEnumerator",
    kind: "interface",
    supertypes: ["IEnumerator"],
    members: {
      "DictionaryEntry Entry": entryOf,
      "object Key": (self: Enumerator) => entryOf(self).values[0],
      "object Value": (self: Enumerator) => entryOf(self).values[1],
    },
  },
  {
    name: "System.Collections.Hashtable",
    class: Hashtable,
    supertypes: ["IDictionary"],
    members: {
      ...constructors(Hashtable, "IDictionary", "IEqualityComparer"),
      "static Hashtable Synchronized(Hashtable! table)": (table: Table) => table,
    },
  },
  {
    name: "System.Collections.SortedList",
    supertypes: ["IDictionary"],
    members: {
      ...constructors(Table, "IDictionary", "IComparer"),
      "object GetKey(int index)": (self: Table, index: number) => keysOf(self).items[listIndex(index, self.length)],
      "object GetByIndex(int index)": (self: Table, index: number) =>
        valuesOf(self).items[listIndex(index, self.length)],
    },
  },
  ...["ListDictionary", "HybridDictionary"].map((name) => ({
    name: `System.Collections.Specialized.${name}`,
    supertypes: ["IDictionary"],
    members: { "new()": () => new Table() },
  })),
  {
    name: "System.Collections.Specialized.NameValueCollection",
    class: NameValues,
    supertypes: ["IEnumerable"],
    members: {
      "new()": () => new NameValues(),
      "void Add(string, string)": (self: NameValues, name: Text, value: Text) => self.add(name, value),
      ...overloads(
        ["string this[string]", "string this[int]", "string Get(string)", "string Get(int)"],
        (self: NameValues, name: Text | number) => self.values(name)?.join() ?? null,
      ),
      ...overloads(
        ["set string this[string]", "void Set(string, string)"],
        (self: NameValues, name: Text, value: Text) => self.table.set(name, value === null ? [] : [value]),
      ),
      "string[] GetValues(string)": (self: NameValues, name: Text) => self.values(name)?.slice() ?? null,
      "void Remove(string)": (self: NameValues, name: Text) => self.table.delete(name),
      "string[] AllKeys": (self: NameValues) => [...self],
      "int Count": (self: NameValues) => self.table.length,
    },
  },
  {
    name: `${generic}.ISet<T>`,
    kind: "interface",
    supertypes: ["ICollection<T>"],
    members: {
      "bool Add(T)": (self: KeySet, item: unknown) => self.add(item),
      "int RemoveWhere(Predicate<T>! match)": removeWhere,
      "void UnionWith(IEnumerable<T>! other)": (self: KeySet, other: Sequence) =>
        [...other].forEach((item) => self.add(item)),
      "void ExceptWith(IEnumerable<T>! other)": (self: KeySet, other: Sequence) =>
        [...other].forEach((item) => self.remove(item)),
      "void IntersectWith(IEnumerable<T>! other)": (self: KeySet, other: Sequence) => {
        const kept = KeySet.of(other);
        removeWhere(self, (item) => !kept.has(item));
      },
      "bool Overlaps(IEnumerable<T>! other)": (self: KeySet, other: Sequence) =>
        [...other].some((item) => self.has(item)),
      "bool IsSupersetOf(IEnumerable<T>! other)": isSuperset,
      "bool IsSubsetOf(IEnumerable<T>! other)": isSubset,
      "bool SetEquals(IEnumerable<T>! other)": (self: KeySet, other: Sequence) =>
        isSuperset(self, other) && isSubset(self, other),
    },
  },
  setType("HashSet", "IEqualityComparer"),
  setType("SortedSet", "IComparer"),
  { name: "System.Collections.IComparer", kind: "interface", members: compareMember("object") },
  { name: `${generic}.IComparer<T>`, kind: "interface", members: compareMember("T") },
  { name: "System.Collections.IEqualityComparer", kind: "interface", members: equalityMembers("object") },
  { name: `${generic}.IEqualityComparer<T>`, kind: "interface", members: equalityMembers("T") },
  {
    name: `${generic}.Comparer<T>`,
    supertypes: ["IComparer<T>"],
    members: {
      "static Comparer<T> Default": () => comparerOf(compareValues),
      "static Comparer<T> Create(Comparison<T>!)": comparerOf,
    },
  },
  {
    name: `${generic}.EqualityComparer<T>`,
    supertypes: ["IEqualityComparer<T>"],
    members: { "static EqualityComparer<T> Default": () => ({}) },
  },
  {
    name: "System.StringComparer",
    supertypes: ["IComparer<string>", "IEqualityComparer<string>", "IComparer", "IEqualityComparer"],
    members: each(comparisonNames.split(" ").entries(), ([comparison, name]) => ({
      [`static StringComparer ${name}`]: () => stringComparer(comparison),
    })),
  },
];
