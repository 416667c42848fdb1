// The Rete network. It is built once and holds no facts: those of a run are in its `Matcher`.
import type { Order } from "../compile/values.ts";
import type { Rule } from "../model.ts";
import type { Tuple } from "./facts.ts";
import { type Interval, IntervalIndex } from "./interval-index.ts";
import type { WorkingMemory } from "./working-memory.ts";

export type Evaluate = (facts: Tuple) => unknown;

/** One part of a condition. Tests with the same `key` are the same test, and so are values with the same `valueKey`. */
export type Test = { readonly key: string } & (
  | { readonly kind: "plain"; readonly holds: Evaluate }
  | { readonly kind: "equals"; readonly valueKey: string; readonly value: Evaluate; readonly anyOf: readonly unknown[] }
  | {
      readonly kind: "within";
      readonly valueKey: string;
      readonly value: Evaluate;
      readonly order: Order;
      readonly interval: Interval;
    }
);

/** What a rule's actions can ask of the run. */
export interface Controls {
  /** Waits until the rule's last action has run. */
  later(change: (memory: WorkingMemory) => void): void;
  halt(clearsAgenda: boolean): void;
  /** Set if the run explains itself. */
  readonly noteChange: ((text: string) => void) | undefined;
}

export interface Production {
  readonly rule: Rule;
  /** Its place among the rules, by priority and then as they are written. */
  readonly rank: number;
  /** The places of its variables, in rising order. */
  readonly places: readonly number[];
  /** What its condition reads: a place, and a slot of the fact there. */
  readonly reads: readonly (readonly [number, number])[];
  readonly act: (facts: Tuple, controls: Controls) => void;
}

/** Keeps the matches that reach a node, by the key that joins look for. */
export interface Memory {
  readonly keyOf: Evaluate;
  /** The joins whose left side it is. A right side hears of a join only once that has something to join with. */
  readonly joins: Join[];
  readonly joinsByRight: Map<Memory, Join>;
}

export interface Join {
  readonly left: Memory;
  readonly right: Memory;
  /** Of the variable that the right side adds. */
  readonly place: number;
  readonly output: Node;
}

export interface HashedTests {
  readonly value: Evaluate;
  readonly next: Map<unknown, Node[]>;
}

export class RangeTests {
  readonly value: Evaluate;
  readonly intervals: [Interval, Node][] = [];
  readonly #order: Order;
  #index: IntervalIndex<Node> | undefined;

  constructor(value: Evaluate, order: Order) {
    this.value = value;
    this.#order = order;
  }

  passed(facts: Tuple): Node[] {
    return (this.#index ??= new IntervalIndex(this.intervals, this.#order)).find(this.value(facts));
  }
}

/** Whatever reaches it has passed the tests on the way. */
export class Node {
  readonly hashed: HashedTests[] = [];
  readonly ranges: RangeTests[] = [];
  readonly plain: { readonly holds: Evaluate; readonly next: Node }[] = [];
  readonly memories: Memory[] = [];
  readonly productions: Production[] = [];
  isUsed = false;
  #parts: Map<string, unknown> | undefined;

  /** The part of this node that goes by `key`, which the first to ask for it makes. */
  shared<Part>(key: string, make: () => Part): Part {
    this.isUsed = true;
    const parts = (this.#parts ??= new Map());
    if (!parts.has(key)) parts.set(key, make());
    return parts.get(key) as Part;
  }

  /** The node that is reached from this one by passing a test. */
  after(test: Test): Node {
    return this.shared(`test ${test.key}`, () => {
      const next = new Node();
      if (test.kind === "plain") this.plain.push({ holds: test.holds, next });
      else if (test.kind === "within") {
        const make = (): RangeTests => added(this.ranges, new RangeTests(test.value, test.order));
        this.shared(`ranges ${test.valueKey}`, make).intervals.push([test.interval, next]);
      } else {
        const make = (): HashedTests => added(this.hashed, { value: test.value, next: new Map() });
        const byValue = this.shared(`hashed ${test.valueKey}`, make).next;
        for (const value of new Set(test.anyOf)) {
          if (!byValue.has(value)) byValue.set(value, []);
          byValue.get(value)!.push(next);
        }
      }
      return next;
    });
  }

  produce(production: Production): void {
    this.isUsed = true;
    this.productions.push(production);
  }
}

export function added<Item>(list: Item[], item: Item): Item {
  list.push(item);
  return item;
}
