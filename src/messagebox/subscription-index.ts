import {
  comparable,
  compileTest,
  type Context,
  type Filter,
  type PropertyTest,
  type PropertyType,
  type PropertyValue,
  type Scalar,
  type Test,
} from "../messages/index.ts";

export interface Subscription<T> {
  readonly filter: Filter;
  readonly subscriber: T;
}

type Promoted = Context["promoted"];

/** One AND group of a filter, less the test that it is filed under. */
interface Group {
  readonly subscription: number;
  readonly tests: readonly PropertyTest[];
}

/** The groups that are filed under one property. */
interface Shelf {
  readonly byValue: Map<PropertyType, Map<Scalar, Group[]>>;
  /** Those with no `==` test. They are tried whenever the property is promoted. */
  readonly others: Group[];
}

/** Finds the subscriptions that a message matches, at a cost that follows the matches and not their number. */
export class SubscriptionIndex<T> {
  readonly #subscribers: readonly T[];
  readonly #shelves = new Map<string, Shelf>();

  constructor(subscriptions: readonly Subscription<T>[]) {
    this.#subscribers = subscriptions.map(({ subscriber }) => subscriber);
    const rarity = rarityAmong(subscriptions.flatMap(({ filter }) => filter.flat()));
    subscriptions.forEach(({ filter }, subscription) => {
      for (const tests of filter) {
        // Under its rarest test, so that ten thousand filters that share a message type are not all tried.
        const [rarest] = tests.toSorted((a, b) => rarity(a) - rarity(b));
        if (rarest) this.#file(subscription, rarest, tests);
      }
    });
  }

  /** Each matching subscriber once, in the order given. */
  match(context: Context): T[] {
    const { promoted } = context;
    const found: number[] = [];
    const search = (_: unknown, property: string): void => {
      const shelf = this.#shelves.get(property);
      const value = promoted.get(property);
      if (shelf && value !== undefined) searchShelf(shelf, value, promoted, found);
    };
    (this.#shelves.size < promoted.size ? this.#shelves : promoted).forEach(search);
    const distinct = found.length < 2 ? found : [...new Set(found)].sort((a, b) => a - b);
    return distinct.map((subscription) => this.#subscribers[subscription]!);
  }

  #file(subscription: number, under: Test, tests: readonly Test[]): void {
    const shelf = ensure(this.#shelves, under.property, (): Shelf => ({ byValue: new Map(), others: [] }));
    if (under.operator !== "==") {
      shelf.others.push({ subscription, tests: tests.map(compileTest) });
      return;
    }
    const byValue = ensure(shelf.byValue, under.type, () => new Map<Scalar, Group[]>());
    const groups = ensure(byValue, comparable(under.value, under.type) ?? under.value, (): Group[] => []);
    groups.push({ subscription, tests: tests.filter((test) => test !== under).map(compileTest) });
  }
}

function searchShelf({ others, byValue }: Shelf, value: PropertyValue, promoted: Promoted, found: number[]): void {
  addMatches(others, promoted, found);
  for (const [type, filed] of byValue) {
    for (const item of typeof value === "object" ? value : [value]) {
      const key = comparable(item, type);
      const groups = key === undefined ? undefined : filed.get(key);
      if (groups) addMatches(groups, promoted, found);
    }
  }
}

function addMatches(groups: readonly Group[], promoted: Promoted, found: number[]): void {
  for (const { subscription, tests } of groups) if (tests.every((test) => test(promoted))) found.push(subscription);
}

/** How many tests would share a test's place in the index. Only `==` narrows by value, so it always ranks first. */
function rarityAmong(tests: readonly Test[]): (test: Test) => number {
  const place = (test: Test): string => (test.operator === "==" ? `${test.property}\n${test.value}` : test.property);
  const counts = new Map<string, number>();
  for (const test of tests) counts.set(place(test), (counts.get(place(test)) ?? 0) + 1);
  return (test) => counts.get(place(test))! + (test.operator === "==" ? 0 : tests.length);
}

function ensure<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
