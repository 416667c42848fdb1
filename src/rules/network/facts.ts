import type { FactKind } from "../model.ts";
import type { Node } from "./nodes.ts";

/** The facts that one binding of a policy takes, and where they enter the network. */
export interface FactClass {
  readonly kind: FactKind;
  /** Whether an asserted value is one. */
  readonly holds: (value: unknown) => boolean;
  readonly inlets: Inlet[];
  /** What each value in a fact's `values` is, for people. */
  readonly slots: string[];
  /** Of rows: a way to find those that each rule can use. Undefined if some rule can use any row. */
  searches: Map<string, Search> | undefined;
}

/** The rows whose column holds a constant, or a value of another fact. */
export interface Search {
  readonly column: string;
  readonly inlet: Inlet | undefined;
  readonly value: (facts: Tuple) => unknown;
}

/** Where the facts of one variable enter. */
export interface Inlet {
  /** Its place in a tuple. */
  readonly place: number;
  readonly factClass: FactClass;
  /** For rules that use the fact in their conditions. An update passes through it again. */
  readonly tested: Node;
  /** For rules that use it only in their actions. */
  readonly held: Node;
  /** Values that joins will compare. They are read as the fact enters, so that later changes need an update. */
  readonly joinReads: ((facts: Tuple) => unknown)[];
}

/** One passage of a fact through the network. When it ends, so does every match that was built on it. */
export interface Assertion {
  isLive: boolean;
}

/** It is its own first `held` assertion, as a run of many facts spends its time collecting their objects. */
export class Fact implements Assertion {
  isLive = true;
  /** In the order of first assertion. */
  readonly id: number;
  readonly value: unknown;
  readonly factClass: FactClass;
  /** The same value as a fact of another class. */
  readonly twin: Fact | null;
  tested: Assertion;
  held: Assertion;
  /** What conditions have read of it since it was last asserted or updated. */
  values: unknown[];
  /** An action has set one of its fields since then. */
  isChanged = false;

  constructor(id: number, value: unknown, factClass: FactClass, twin: Fact | null) {
    this.twin = twin;
    this.id = id;
    this.value = value;
    this.factClass = factClass;
    this.tested = { isLive: true };
    this.held = this;
    this.values = slotsFor(factClass);
  }

  /** Ends the matches that conditions have made of it, and with `wholly` those of actions too. */
  renew(wholly: boolean): void {
    this.tested.isLive = false;
    this.tested = { isLive: true };
    this.values = slotsFor(this.factClass);
    this.isChanged = false;
    if (!wholly) return;
    this.held.isLive = false;
    this.held = { isLive: true };
  }
}

/** Facts by the place of their variable, with holes for the variables that have none yet. */
export type Tuple = readonly Fact[];

export function tupleOf(fact: Fact, { place }: Inlet): Tuple {
  // oxlint-disable-next-line unicorn/no-new-array -- the holes are meant
  const facts = new Array<Fact>(place + 1);
  facts[place] = fact;
  return facts;
}

/** Facts that have passed some of a rule's tests. */
export interface Match {
  readonly facts: Tuple;
  /** Of the fact that was added last. */
  readonly assertion: Assertion;
  readonly rest: Match | undefined;
}

export function isLive(match: Match): boolean {
  for (let part: Match | undefined = match; part; part = part.rest) if (!part.assertion.isLive) return false;
  return true;
}

function slotsFor({ slots }: FactClass): unknown[] {
  // oxlint-disable-next-line unicorn/no-new-array -- growing an empty array costs several times as much
  return new Array(slots.length);
}
