// The Rete network. It is built once and holds no facts: those of a run are in its `Matcher`.
import type { Order } from "../compile/values.ts";
import type { Rule } from "../model.ts";
import type { Tuple } from "./facts.ts";
import { type Interval, IntervalIndex } from "./interval-index.ts";
import type { WorkingMemory } from "./working-memory.ts";

export type Evaluate = (facts: Tuple) => unknown;

/** Turns what was thrown into an error that names the rule. */
export type Blame = (cause: unknown) => Error;

/** A value of some facts, and the rule that first asked for it here. */
export interface Probe {
  readonly value: Evaluate;
  readonly blame: Blame;
}

/** One part of a condition. Tests with the same `key` are the same test, and so are values with the same `valueKey`. */
export type Test = Probe & { readonly key: string } & (
    | { readonly kind: "plain" }
    | { readonly kind: "equals"; readonly valueKey: string; readonly anyOf: readonly unknown[] }
    | { readonly kind: "within"; readonly valueKey: string; readonly order: Order; readonly interval: Interval }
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
  readonly actions: readonly ((facts: Tuple, controls: Controls) => unknown)[];
  readonly blame: Blame;
}

/** Keeps the matches that reach a node, by the value that joins look for. */
export interface Memory extends Probe {
  /** The joins whose left side it is. */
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

interface HashedTests extends Probe {
  readonly next: Map<unknown, Node[]>;
}

interface RangeTests extends Probe {
  readonly next: IntervalIndex<Node>;
}

interface PlainTest extends Probe {
  readonly next: Node;
}

/**
 * Whatever reaches it has passed the tests on the way. In a large network the time goes to fetching memory, so a list
 * that would be empty is left out.
 */
export class Node {
  hashed: HashedTests[] | undefined = undefined;
  ranges: RangeTests[] | undefined = undefined;
  plain: PlainTest[] | undefined = undefined;
  memories: Memory[] | undefined = undefined;
  productions: Production[] | undefined = undefined;
  #parts: Map<string, unknown> | undefined;

  get isUsed(): boolean {
    return (this.#parts ?? this.productions) !== undefined;
  }

  /** The node that is reached from this one by passing a test. */
  after(test: Test): Node {
    const { value, blame } = test;
    return this.#shared(`test ${test.key}`, () => {
      const next = new Node();
      if (test.kind === "plain") (this.plain ??= []).push({ value, blame, next });
      else if (test.kind === "within") {
        const make = (): RangeTests =>
          added((this.ranges ??= []), { value, blame, next: new IntervalIndex(test.order) });
        this.#shared(`ranges ${test.valueKey}`, make).next.add(test.interval, next);
      } else {
        const make = (): HashedTests => added((this.hashed ??= []), { value, blame, next: new Map() });
        const byValue = this.#shared(`hashed ${test.valueKey}`, make).next;
        for (const one of new Set(test.anyOf)) if (!byValue.get(one)?.push(next)) byValue.set(one, [next]);
      }
      return next;
    });
  }

  memory(key: string, probe: Probe): Memory {
    return this.#shared(`memory ${key}`, () =>
      added((this.memories ??= []), { ...probe, joins: [], joinsByRight: new Map() }),
    );
  }

  produce(production: Production): void {
    if (!this.productions?.push(production)) this.productions = [production];
  }

  /** The part of this node that goes by `key`, which the first to ask for it makes. */
  #shared<Part>(key: string, make: () => Part): Part {
    const parts = (this.#parts ??= new Map());
    if (!parts.has(key)) parts.set(key, make());
    return parts.get(key) as Part;
  }
}

export function added<Item>(list: Item[], item: Item): Item {
  list.push(item);
  return item;
}

export function probed(probe: Probe, facts: Tuple): unknown {
  try {
    return probe.value(facts);
  } catch (cause) {
    throw probe.blame(cause);
  }
}
