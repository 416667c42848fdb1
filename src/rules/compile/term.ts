import { WaybillError } from "../../base/index.ts";
import { DotNetException } from "../../dotnet/index.ts";
import { refusal } from "../faults.ts";
import type { Comparison, ValueType } from "../model.ts";
import type { Inlet } from "../network/facts.ts";
import type { Evaluate } from "../network/nodes.ts";
import { conversion, type Convert, same, textOf } from "./values.ts";

/** A value of a fact that is kept until the fact is updated. */
export interface Read {
  readonly inlet: Inlet;
  readonly slot: number;
  readonly evaluate: Evaluate;
}

/** A compiled expression. */
export interface Term {
  readonly type: ValueType;
  /** The same for expressions that mean the same. */
  readonly key: string;
  readonly evaluate: Evaluate;
  /** The variables that it uses, in order. */
  readonly inlets: readonly Inlet[];
  readonly reads: readonly Read[];
  /** For the same facts it gives the same value, so it can be indexed. */
  readonly isStable: boolean;
  /** It is text that cannot be meant as a number, so `+` joins it. */
  readonly isWords?: boolean;
  /** Set if it is a column of a row, as it stands. */
  readonly column?: string;
  /** What the network looks for when it makes an index or a join of a condition. */
  readonly shape?:
    | { readonly kind: "compare"; readonly operator: Comparison; readonly left: Term; readonly right: Term }
    | { readonly kind: "and" | "or"; readonly operands: readonly Term[] };
}

export function isConstant(term: Term): boolean {
  return term.isStable && term.inlets.length === 0;
}

export function valueOf(constant: Term): unknown {
  return constant.evaluate([]);
}

export function constantTerm(type: ValueType, value: unknown): Term {
  const key = `${type} ${value === null ? null : JSON.stringify(textOf(value))}`;
  return { type, key, evaluate: () => value, inlets: [], reads: [], isStable: true };
}

/** A term made of others. If they are all constant, so is it. */
export function composed(type: ValueType, name: string, parts: readonly Term[], evaluate: Evaluate): Term {
  const term = unstable(
    type,
    name,
    parts,
    evaluate,
    parts.every((part) => part.isStable),
  );
  if (!isConstant(term)) return term;
  try {
    return constantTerm(type, evaluate([]));
  } catch (error) {
    if (!(error instanceof DotNetException || error instanceof WaybillError)) throw error;
    const constants = parts.map((part) => JSON.stringify(textOf(valueOf(part)))).join(" and ");
    throw refusal("bad-constant", `${constants} cannot be used here. ${error.message}`);
  }
}

/** A term that may give another value each time. */
export function unstable(
  type: ValueType,
  name: string,
  parts: readonly Term[],
  evaluate: Evaluate,
  isStable = false,
): Term {
  const inlets: Inlet[] = [];
  const reads: Read[] = [];
  for (const part of parts) {
    for (const inlet of part.inlets) if (!inlets.includes(inlet)) inlets.push(inlet);
    for (const read of part.reads) if (!reads.includes(read)) reads.push(read);
  }
  return { type, key: `${name}(${parts.map(({ key }) => key).join()})`, evaluate, inlets, reads, isStable };
}

export function mapped(term: Term, type: ValueType, convert: Convert, name = `as ${type}`): Term {
  const { evaluate } = term;
  return convert === same ? { ...term, type } : composed(type, name, [term], (facts) => convert(evaluate(facts)));
}

export function converted(term: Term, type: ValueType): Term {
  if (term.type === type) return term;
  const convert = isConstant(term) && valueOf(term) === null ? same : conversion(term.type, type);
  if (convert) return mapped(term, type, convert);
  throw refusal("type", `A value of type ${term.type} is used where ${type} is needed.`);
}

/** A term of one fact, which is evaluated once for each time that the fact is asserted or updated. */
export function kept(term: Term, inlet: Inlet, slots: Map<string, number>, label: string): Term {
  const { place, factClass } = inlet;
  if (!slots.has(term.key)) slots.set(term.key, factClass.slots.push(label) - 1);
  const slot = slots.get(term.key)!;
  const read = term.evaluate;
  const evaluate: Evaluate = (facts) => {
    const { values } = facts[place]!;
    const known = values[slot];
    return known === undefined ? (values[slot] = read(facts)) : known;
  };
  return { ...term, evaluate, reads: [{ inlet, slot, evaluate }], isStable: true };
}
