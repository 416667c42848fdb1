import { Grid, inRange, newArray } from "../runtime/arrays.ts";
import {
  type Collection,
  type Compare,
  type Comparer,
  indexOfItem,
  List,
  listIndex,
  orderOf,
} from "../runtime/collections.ts";
import { castTo } from "../runtime/casts.ts";
import { Enumerator } from "../runtime/enumeration.ts";
import { badArgument, checkRange, DotNetException, invalidOperation } from "../runtime/exceptions.ts";
import { areEqual, arrayFrom, asObjects, zeroOf } from "../runtime/objects.ts";
import { bound, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { each, nothing, optional, overloads } from "./members.ts";

type Items = List | unknown[];
type Test = (item: unknown) => boolean;

class ArrayList extends List {}
class Queue extends List {}
/** Its top is its last item, and is the first to be enumerated. */
class Stack extends List {
  override [Symbol.iterator](): Iterator<unknown> {
    return this.items.toReversed().values();
  }
}

/** An array is a list too, of a fixed size. */
const itemsOf = (list: Items): unknown[] => (list instanceof List ? list.items : list);

function resizable<T extends Collection>(collection: T | unknown[]): T {
  if (!("clear" in collection))
    throw new DotNetException("System.NotSupportedException", "Collection was of a fixed size.");
  return collection;
}

function copy(source: ArrayLike<unknown>, start: number, target: unknown[], at: number, count: number): void {
  if (Math.min(start, at, count) < 0 || start + count > source.length || at + count > target.length)
    throw badArgument("The array was not long enough. Check the indexes and the length.");
  const items = Array.prototype.slice.call(source, start, start + count);
  for (let index = 0; index < count; index++) target[at + index] = items[index];
}

const copyTo = (source: Iterable<unknown>, target: unknown[], at = 0): void => {
  const items = [...source];
  copy(items, 0, target, at, items.length);
};

function binarySearch(list: Items, sought: unknown, comparer?: Comparer | null): number {
  const [items, compare] = [itemsOf(list), orderOf(comparer)];
  let low = 0;
  for (let high = items.length - 1; low <= high;) {
    const middle = (low + high) >> 1;
    const order = compare(items[middle], sought);
    if (order === 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle - 1;
  }
  return ~low;
}

function collectionMembers(item: string, added = "void"): Members {
  return {
    [`${added} Add(${item})`]: (self: Collection, value: unknown) => resizable(self).add(value),
    [`bool Contains(${item})`]: (self: Collection, value: unknown) =>
      Array.isArray(self) ? indexOfItem(self, value) >= 0 : self.includes(value),
    [`bool Remove(${item})`]: (self: Collection, value: unknown) => resizable(self).remove(value),
    "void Clear()": (self: Collection) => resizable(self).clear(),
  };
}

function indexedMembers(item: string): Members {
  return {
    [`${item} this[int]`]: (self: Items, index: number) => itemsOf(self)[listIndex(index, self.length)],
    [`set ${item} this[int]`]: (self: Items, index: number, value: unknown) =>
      (itemsOf(self)[listIndex(index, self.length)] = value),
    [`int IndexOf(${item})`]: (self: Items, value: unknown) => indexOfItem(itemsOf(self), value),
    [`void Insert(int index, ${item})`]: (self: List, index: number, value: unknown) =>
      resizable(self).items.splice(listIndex(index, self.length + 1), 0, value),
    "void RemoveAt(int index)": (self: List, index: number) =>
      resizable(self).items.splice(listIndex(index, self.length), 1),
  };
}

const count = { "int Count": (self: Collection) => self.length };
const toArray = bound(({ result }) => arrayFrom(result.element));

const listed = (items: Iterable<unknown>, declared: string): unknown[] => [
  ...(declared === "ICollection" ? asObjects(items)! : items),
];

function constructors(Class: typeof List, sequence: string): Members {
  return {
    ...optional("new", [], ["int capacity"], () => new Class()),
    [`new(${sequence}! collection)`]: (items: Iterable<unknown>) => new Class(listed(items, sequence)),
  };
}

/** The searches that `List<T>` has as methods, and `Array` as static methods that take the array first. */
function searchMembers(signature: (result: string, name: string, parameters: string) => string): Members {
  const orZero = (method: "find" | "findLast"): Members[string] =>
    bound(
      ({ result }) =>
        (self: Items, test: Test) =>
          itemsOf(self)[method](test) ?? zeroOf(result),
    );
  const test = "Predicate<T>! match";
  return {
    [signature("bool", "Exists", test)]: (self: Items, match: Test) => itemsOf(self).some(match),
    [signature("bool", "TrueForAll", test)]: (self: Items, match: Test) => itemsOf(self).every(match),
    [signature("T", "Find", test)]: orZero("find"),
    [signature("T", "FindLast", test)]: orZero("findLast"),
    [signature("int", "FindIndex", test)]: (self: Items, match: Test) => itemsOf(self).findIndex(match),
    [signature("int", "FindLastIndex", test)]: (self: Items, match: Test) => itemsOf(self).findLastIndex(match),
    [signature("int", "IndexOf", "T")]: (self: Items, item: unknown) => indexOfItem(itemsOf(self), item),
    [signature("int", "IndexOf", "T, int")]: (self: Items, item: unknown, start: number) =>
      indexOfItem(itemsOf(self), item, start),
    [signature("int", "LastIndexOf", "T")]: (self: Items, item: unknown) =>
      itemsOf(self).findLastIndex((other) => areEqual(other, item)),
    [signature("void", "ForEach", "Action<T>! action")]: (self: Items, action: Test) => itemsOf(self).forEach(action),
    ...overloads(
      ["T", "T, IComparer<T>"].map((parameters) => signature("int", "BinarySearch", parameters)),
      binarySearch,
    ),
    ...overloads(
      ["", "Comparison<T>!", "IComparer<T>", "IComparer"].map((parameters) => signature("void", "Sort", parameters)),
      sort,
    ),
    [signature("void", "Reverse", "")]: (self: Items) => itemsOf(self).reverse(),
  };
}

function sort(self: Items, comparer?: Comparer | Compare | null): void {
  itemsOf(self).sort(orderOf(comparer));
}

function rangeMembers(Class: typeof List, type: string, sequence: string): Members {
  const range = (self: List, start: number, length: number): unknown[] => {
    checkRange(start, length, self.length, "index");
    return self.items.slice(start, start + length);
  };
  return {
    ...constructors(Class, sequence),
    [`void AddRange(${sequence}! collection)`]: (self: List, items: Iterable<unknown>) =>
      listed(items, sequence).forEach((item) => self.items.push(item)),
    [`void InsertRange(int index, ${sequence}! collection)`]: (self: List, index: number, items: Iterable<unknown>) =>
      (self.items = [...range(self, 0, index), ...listed(items, sequence), ...self.items.slice(index)]),
    [`${type} GetRange(int index, int count)`]: (self: List, start: number, length: number) =>
      new Class(range(self, start, length)),
    "void RemoveRange(int index, int count)": (self: List, start: number, length: number) =>
      self.items.splice(start, range(self, start, length).length),
    "int Capacity": count["int Count"],
    ...overloads(["set int Capacity", "void TrimExcess()", "void TrimToSize()"], nothing),
  };
}

function waitingLine(Class: typeof List, namespace: string, item: string): TypeDefinition {
  const isStack = Class === Stack;
  const [name, put, take] = isStack ? ["Stack", "Push", "Pop"] : ["Queue", "Enqueue", "Dequeue"];
  const filled = ({ items }: List): unknown[] => {
    if (items.length === 0) throw invalidOperation(`${name} empty.`);
    return items;
  };
  const isGeneric = item === "T";
  return {
    name: `${namespace}.${name}${isGeneric ? "<T>" : ""}`,
    class: Class,
    supertypes: isGeneric ? ["IReadOnlyCollection<T>", "ICollection"] : ["ICollection"],
    members: {
      ...constructors(Class, isGeneric ? "IEnumerable<T>" : "ICollection"),
      [`void ${put}(${item})`]: (self: List, value: unknown) => self.add(value),
      [`${item} ${take}()`]: (self: List) => (isStack ? filled(self).pop() : filled(self).shift()),
      [`${item} Peek()`]: (self: List) => filled(self).at(isStack ? -1 : 0),
      [`bool Contains(${item})`]: (self: List, value: unknown) => self.includes(value),
      [`${item}[] ToArray()`]: toArray,
      "void Clear()": (self: List) => self.clear(),
    },
  };
}

const lengthsOf = (array: Grid | unknown[]): readonly number[] =>
  array instanceof Grid ? array.lengths : [array.length];
const lengthOf = (array: Grid | unknown[], dimension: number): number =>
  lengthsOf(array)[inRange(dimension, lengthsOf(array).length)]!;

const arrayMembers: Members = {
  "int Length": (self: unknown[]) => self.length,
  "long LongLength": (self: unknown[]) => BigInt(self.length),
  "int Rank": (self: unknown[]) => lengthsOf(self).length,
  "int GetLength(int)": lengthOf,
  "int GetUpperBound(int)": (self: unknown[], dimension: number) => lengthOf(self, dimension) - 1,
  "int GetLowerBound(int)": () => 0,
  "object GetValue(int)": (self: unknown[], index: number) =>
    (asObjects(self) as unknown[])[inRange(index, self.length)],
  "object Clone()": (self: unknown[] | Grid) =>
    self instanceof Grid ? new Grid(self.lengths, () => self.items.slice()) : self.slice(),
  ...searchMembers(
    (result, name, parameters) => `static ${result} ${name}<T>(T[]! array${parameters && `, ${parameters}`})`,
  ),
  "static T[] FindAll<T>(T[]! array, Predicate<T>! match)": (self: unknown[], match: Test) => self.filter(match),
  "static R[] ConvertAll<T, R>(T[]! array, Converter<T, R>! converter)": bound(
    ({ result }) =>
      (self: unknown[], convert: Test) =>
        arrayFrom(result.element)(Array.from(self, convert)),
  ),
  "static void Sort<K, V>(K[]! keys, V[]! items)": (keys: unknown[], items: unknown[]) => {
    const rows = Array.from(keys, (key, index) => [key, items[index]]).sort((a, b) => orderOf()(a[0], b[0]));
    rows.forEach((row, index) => ([keys[index], items[index]] = row));
  },
  "static T[] Empty<T>()": bound(
    ({ result }) =>
      () =>
        arrayFrom(result.element)([]),
  ),
  "static void Copy(Array!, Array!, int length)": (source: unknown[], target: unknown[], length: number) =>
    copy(source, 0, target, 0, length),
  "static void Copy(Array!, int, Array!, int, int length)": copy,
  "static void Clear<T>(T[]! array, int index, int length)": bound(
    ({ typeArguments: [type] }) =>
      (self: unknown[], start: number, length: number) => {
        checkRange(start, length, self.length, "index");
        self.fill(zeroOf(type!), start, start + length);
      },
  ),
  "static void Resize<T>(ref T[], int)": bound(
    ({ typeArguments: [type] }) =>
      (array: Ref<unknown[] | null>, length: number) => {
        const resized = newArray(type!)(length) as unknown[];
        if (array.value) copy(array.value, 0, resized, 0, Math.min(length, array.value.length));
        array.value = resized;
      },
  ),
};

const enumerate = (self: Iterable<unknown>): Enumerator => new Enumerator(self);
const current = (self: Enumerator): unknown => self.current;
const generic = "System.Collections.Generic";
const method = (result: string, name: string, parameters: string): string => `${result} ${name}(${parameters})`;
const withoutGenerics = (members: Members): Members =>
  each(
    Object.entries(members).filter(([signature]) => !signature.includes("<T>")),
    ([signature, body]) => ({ [signature.replace(/\bT\b/g, "object")]: body }),
  );

export const listTypes: readonly TypeDefinition[] = [
  { name: "System.Collections.IEnumerable", kind: "interface", members: { "IEnumerator GetEnumerator()": enumerate } },
  {
    name: `${generic}.IEnumerable<T>`,
    kind: "interface",
    supertypes: ["IEnumerable"],
    members: { "IEnumerator<T> GetEnumerator()": enumerate },
  },
  {
    name: "System.Collections.IEnumerator",
    kind: "interface",
    members: {
      "bool MoveNext()": (self: Enumerator) => self.moveNext(),
      "object Current": current,
      "void Reset()": (self: Enumerator) => self.reset(),
    },
  },
  {
    name: `${generic}.IEnumerator<T>`,
    kind: "interface",
    class: Enumerator,
    supertypes: ["IEnumerator", "IDisposable"],
    members: { "T Current": current },
  },
  {
    name: "System.Collections.ICollection",
    kind: "interface",
    supertypes: ["IEnumerable"],
    members: { ...count, "void CopyTo(Array! array, int index)": copyTo, "object SyncRoot": (self: unknown) => self },
  },
  {
    name: "System.Collections.IList",
    kind: "interface",
    supertypes: ["ICollection"],
    members: { ...collectionMembers("object", "int"), ...indexedMembers("object") },
  },
  { name: `${generic}.IReadOnlyCollection<T>`, kind: "interface", supertypes: ["IEnumerable<T>"], members: count },
  {
    name: `${generic}.IReadOnlyList<T>`,
    kind: "interface",
    supertypes: ["IReadOnlyCollection<T>"],
    members: { "T this[int]": indexedMembers("T")["T this[int]"]! },
  },
  {
    name: `${generic}.ICollection<T>`,
    kind: "interface",
    supertypes: ["IEnumerable<T>"],
    members: { ...count, ...collectionMembers("T"), ...optional("void CopyTo", ["T[]! array"], ["int"], copyTo) },
  },
  { name: `${generic}.IList<T>`, kind: "interface", supertypes: ["ICollection<T>"], members: indexedMembers("T") },
  { name: "System.Array", supertypes: ["IList", "ICloneable"], members: arrayMembers },
  { name: "System.Buffer", members: { "static void BlockCopy(byte[]! src, int, byte[]! dst, int, int count)": copy } },
  {
    name: `${generic}.List<T>`,
    class: List,
    supertypes: ["IList<T>", "IReadOnlyList<T>", "IList"],
    members: {
      ...rangeMembers(List, "List<T>", "IEnumerable<T>"),
      ...searchMembers(method),
      "T[] ToArray()": toArray,
      "ReadOnlyCollection<T> AsReadOnly()": (self: List) => self,
      "List<T> FindAll(Predicate<T>! match)": (self: List, match: Test) => new List(self.items.filter(match)),
      "List<R> ConvertAll<R>(Converter<T, R>! converter)": (self: List, convert: Test) =>
        new List(self.items.map(convert)),
      "int RemoveAll(Predicate<T>! match)": (self: List, match: Test) =>
        self.length - (self.items = self.items.filter((item) => !match(item))).length,
    },
  },
  {
    name: "System.Collections.ObjectModel.Collection<T>",
    class: List,
    supertypes: ["IList<T>", "IReadOnlyList<T>", "IList"],
    members: constructors(List, "IList<T>"),
  },
  {
    name: "System.Collections.ObjectModel.ReadOnlyCollection<T>",
    supertypes: ["IList<T>", "IReadOnlyList<T>"],
    members: { "new(IList<T>! list)": (list: Items) => list },
  },
  {
    name: "System.Collections.ArrayList",
    class: ArrayList,
    supertypes: ["IList"],
    members: {
      ...rangeMembers(ArrayList, "ArrayList", "ICollection"),
      ...withoutGenerics(searchMembers(method)),
      "object[] ToArray()": toArray,
      "Array ToArray(Type! type)": bound(
        ({ registry }) =>
          (self: List, type: Type) =>
            arrayFrom(type)(self.items.map(castTo(type, registry))),
      ),
      "object Clone()": (self: List) => new ArrayList(self.items.slice()),
    },
  },
  {
    name: "System.Collections.Specialized.StringCollection",
    supertypes: ["IList<string>", "IList"],
    members: rangeMembers(List, "StringCollection", "IEnumerable<string>"),
  },
  ...[Queue, Stack].flatMap((Class) => [
    waitingLine(Class, generic, "T"),
    waitingLine(Class, "System.Collections", "object"),
  ]),
];
