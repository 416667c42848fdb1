import { badArgument, DotNetException, invalidOperation, outOfRange } from "./exceptions.ts";
import { Anonymous, areEqual, type Box, compareValues, hashOf, hasIdentity } from "./objects.ts";
import { toText } from "./text.ts";

export type Compare = (a: unknown, b: unknown) => number;

/** An `IComparer` or `IEqualityComparer`, by the slots that a class written in C# has too. */
export interface Comparer {
  /** Of a `StringComparer`: its `StringComparison`. */
  readonly comparison?: number;
  "Compare/2"?(self: unknown, a: unknown, b: unknown): number;
  "Equals/2"?(self: unknown, a: unknown, b: unknown): boolean;
  "GetHashCode/1"?(self: unknown, value: unknown): number;
}

export function orderOf(comparer: Comparer | Compare | null = null): Compare {
  if (typeof comparer === "function") return comparer;
  return comparer ? (a, b) => comparer["Compare/2"]!(comparer, a, b) : compareValues;
}

function modified(): DotNetException {
  return invalidOperation("Collection was modified; enumeration operation may not execute.");
}

/** What `ICollection` needs. */
export interface Collection extends Iterable<unknown> {
  readonly length: number;
  add(item: unknown): unknown;
  includes(item: unknown): boolean;
  remove(item: unknown): boolean;
  clear(): void;
}

export function indexOfItem(items: ArrayLike<unknown>, item: unknown, start = 0): number {
  if (typeof item !== "object") return Array.prototype.indexOf.call(items, item, start);
  return Array.prototype.findIndex.call(items, (each, index) => index >= start && areEqual(each, item));
}

export class List implements Collection {
  items: unknown[];

  constructor(items: unknown[] = []) {
    this.items = items;
  }

  get length(): number {
    return this.items.length;
  }

  add(item: unknown): number {
    return this.items.push(item) - 1;
  }

  includes(item: unknown): boolean {
    return indexOfItem(this.items, item) >= 0;
  }

  remove(item: unknown): boolean {
    const index = indexOfItem(this.items, item);
    if (index >= 0) this.items.splice(index, 1);
    return index >= 0;
  }

  clear(): void {
    this.items = [];
  }

  *[Symbol.iterator](): Iterator<unknown> {
    const { length } = this.items;
    for (let index = 0; index < length; index++) {
      yield this.items[index];
      if (this.items.length !== length) throw modified();
    }
  }
}

export function listIndex(index: number, length: number): number {
  if (index >= 0 && index < length) return index;
  throw outOfRange("index", "Index was out of range. Must be non-negative and less than the size of the collection.");
}

/** A `KeyValuePair` or a `DictionaryEntry`. */
export class Pair extends Anonymous {
  override toString(): string {
    return `[${this.values.map((value, index) => toText(this.shape[index]!.box(value))).join(", ")}]`;
  }
}

export function pairShape(key: Box = (value) => value, value: Box = key): Anonymous["shape"] {
  return [{ box: key }, { box: value }];
}

/** A map whose keys compare as .NET's do. It keeps the order in which they were added, unless it is given one. */
export class Table implements Collection {
  /** By the first of the equal keys that was added. */
  private readonly values = new Map<unknown, unknown>();
  /** The keys that JavaScript cannot compare, by their hash codes. */
  private readonly buckets = new Map<number, unknown[]>();
  private readonly comparer: Comparer | null;
  private readonly order: Compare | undefined;
  private sorted: unknown[] | undefined;
  /** The comparer that it was made with, be it of equality or of order. */
  readonly given: Comparer | null;
  shape = pairShape();

  constructor(comparer: Comparer | null = null, order?: Compare) {
    this.comparer = comparer?.["Equals/2"] ? comparer : null;
    this.given = comparer;
    this.order = order;
  }

  get isSorted(): boolean {
    return this.order !== undefined;
  }

  get length(): number {
    return this.values.size;
  }

  has(key: unknown): boolean {
    return this.values.has(this.stored(key));
  }

  /** Undefined if the key is absent. */
  get(key: unknown): unknown {
    return this.values.get(this.stored(key));
  }

  set(key: unknown, value: unknown): void {
    this.values.set(this.stored(key, true), value);
    if (this.sorted?.length !== this.values.size) this.sorted = undefined;
  }

  insert(key: unknown, value: unknown): void {
    if (this.has(key)) throw badArgument("An item with the same key has already been added.");
    this.set(key, value);
  }

  delete(key: unknown): boolean {
    const stored = this.stored(key);
    const bucket = this.isPlain(key) ? undefined : this.buckets.get(this.hash(key));
    if (bucket?.includes(stored)) bucket.splice(bucket.indexOf(stored), 1);
    this.sorted = undefined;
    return this.values.delete(stored);
  }

  clear(): void {
    this.values.clear();
    this.buckets.clear();
    this.sorted = undefined;
  }

  add(pair: unknown): unknown {
    return this.insert((pair as Pair).values[0], (pair as Pair).values[1]);
  }

  includes(pair: unknown): boolean {
    return areEqual(this.get((pair as Pair).values[0]), (pair as Pair).values[1]);
  }

  remove(pair: unknown): boolean {
    return this.includes(pair) && this.delete((pair as Pair).values[0]);
  }

  *keys(): Generator<unknown> {
    const { size } = this.values;
    for (const key of this.order ? (this.sorted ??= [...this.values.keys()].sort(this.order)) : this.values.keys()) {
      yield key;
      if (this.values.size !== size) throw modified();
    }
  }

  *[Symbol.iterator](): Iterator<unknown> {
    for (const key of this.keys()) yield new Pair(this.shape, [key, this.values.get(key)]);
  }

  private isPlain(key: unknown): boolean {
    return key === null || (!this.comparer && (typeof key !== "object" || hasIdentity(key)));
  }

  private hash(key: unknown): number {
    return this.comparer ? this.comparer["GetHashCode/1"]!(this.comparer, key) : hashOf(key);
  }

  private stored(key: unknown, adds = false): unknown {
    if (this.isPlain(key)) return key;
    const { comparer } = this;
    const hash = this.hash(key);
    const bucket = this.buckets.get(hash) ?? [];
    const found = bucket.find((each) => (comparer ? comparer["Equals/2"]!(comparer, each, key) : areEqual(each, key)));
    if (found === undefined && adds) this.buckets.set(hash, [...bucket, key]);
    return found ?? key;
  }
}

export class KeySet extends Table {
  static of(items: Iterable<unknown>, comparer?: Comparer | null, order?: Compare): KeySet {
    const set = new KeySet(comparer, order);
    for (const item of items) set.add(item);
    return set;
  }

  override add(item: unknown): boolean {
    const { length } = this;
    this.set(item, true);
    return this.length > length;
  }

  override includes(item: unknown): boolean {
    return this.has(item);
  }

  override remove(item: unknown): boolean {
    return this.delete(item);
  }

  override [Symbol.iterator](): Iterator<unknown> {
    return this.keys();
  }
}

export function keyNotFound(): DotNetException {
  return new DotNetException(
    "System.Collections.Generic.KeyNotFoundException",
    "The given key was not present in the dictionary.",
  );
}
