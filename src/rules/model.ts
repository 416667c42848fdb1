// A policy as plain data. BizTalk's XML, the text form and decision tables all load into it.
import type { Place } from "../base/index.ts";

/** A C# keyword such as `decimal`, `DateTime`, or the full name of any other .NET type. */
export type ValueType = string;

export type FactKind =
  /** Each node that the selector matches is a fact. With no document type, any document will do. */
  | { readonly kind: "xml"; readonly documentType?: string | undefined; readonly selector: string }
  /** An instance of a .NET class, or of one that derives from it. */
  | { readonly kind: "class"; readonly className: string }
  /** An object of TypeScript or JSON. */
  | { readonly kind: "object"; readonly typeName: string }
  | { readonly kind: "row"; readonly dataSet: string; readonly table: string };

/** Stands for one fact in a rule. Two facts of one kind are told apart by `instance`. */
export type Variable = FactKind & { readonly instance: number; readonly name?: string | undefined };

export const comparisons = ["==", "!=", "<", "<=", ">", ">="] as const;
export type Comparison = (typeof comparisons)[number];
export type Operator = "+" | "-" | "*" | "/" | "%";

export interface Constant {
  readonly kind: "constant";
  readonly type: ValueType;
  /** As XML would hold it. An enum's is its number. */
  readonly text: string | null;
}

/** An XPath from a node, a row's column, or an object's property. */
export interface Field {
  readonly kind: "field";
  readonly fact: Variable;
  readonly path: string;
  readonly type: ValueType;
  readonly name?: string | undefined;
}

export interface Call {
  readonly kind: "call";
  readonly target: Expression;
  /** A method, an accessor such as `get_Total`, or a field, which one argument sets. */
  readonly member: string;
  readonly arguments: readonly Expression[];
  /** Without side effects, its first value is kept until the fact is updated. */
  readonly hasSideEffects: boolean;
}

export type Expression =
  | Constant
  | Field
  | Call
  | { readonly kind: "fact"; readonly fact: Variable }
  | { readonly kind: "new"; readonly className: string; readonly arguments: readonly Expression[] }
  | { readonly kind: "function"; readonly name: string; readonly arguments: readonly Expression[] }
  | { readonly kind: "exists"; readonly fact: Variable; readonly path: Expression }
  | { readonly kind: "arithmetic"; readonly operator: Operator; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "compare"; readonly operator: Comparison; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "and" | "or"; readonly operands: readonly Expression[] }
  | { readonly kind: "not"; readonly operand: Expression };

export const memoryVerbs = ["assert", "update", "retract", "retractByType"] as const;
export type MemoryVerb = (typeof memoryVerbs)[number];

export type Action =
  | { readonly kind: "set"; readonly field: Field; readonly value: Expression }
  | { readonly kind: "evaluate"; readonly value: Expression }
  | { readonly kind: MemoryVerb; readonly target: Expression }
  | { readonly kind: "halt"; readonly clearsAgenda: Expression }
  | { readonly kind: "clear" };

export interface Rule {
  readonly name: string;
  readonly priority: number;
  readonly isActive: boolean;
  /** Of the rules in one group, only the first fires for the same facts. */
  readonly group?: string | undefined;
  readonly condition: Expression;
  readonly actions: readonly Action[];
  readonly at: Place;
}

export interface Versioned {
  readonly name: string;
  /** `major.minor`. */
  readonly version: string;
}

export interface PolicyDefinition extends Versioned {
  readonly description: string;
  readonly maxLoopDepth: number;
  /** The .NET class that supplies long-term facts. */
  readonly factRetriever?: string | undefined;
  readonly rules: readonly Rule[];
  readonly at: Place;
}

/** What a vocabulary gives a name to. A `value` that is a call lacks its arguments. */
export type Meaning =
  | { readonly kind: "value"; readonly value: Expression }
  | { readonly kind: "range"; readonly low: Expression; readonly high: Expression }
  | { readonly kind: "set"; readonly values: readonly Expression[] };

export interface Definition {
  readonly name: string;
  /** What BizTalk's policies refer to it by. */
  readonly id?: string | undefined;
  readonly meaning: Meaning;
  readonly at: Place;
}

export interface Vocabulary extends Versioned {
  readonly id?: string | undefined;
  readonly definitions: readonly Definition[];
}

export interface RulesFile {
  readonly policies: readonly PolicyDefinition[];
  readonly vocabularies: readonly Vocabulary[];
}

export const defaultMaxLoopDepth = 65_536;

export function constant(type: ValueType, text: string | null): Constant {
  return { kind: "constant", type, text };
}

export function compare(operator: Comparison, left: Expression, right: Expression): Expression {
  return { kind: "compare", operator, left, right };
}

/** Both ends count. */
export function between(value: Expression, low: Expression, high: Expression): Expression {
  return joined("and", [compare(">=", value, low), compare("<=", value, high)]);
}

export function among(value: Expression, choices: readonly Expression[]): Expression {
  return joined(
    "or",
    choices.map((choice) => compare("==", value, choice)),
  );
}

export function joined(kind: "and" | "or", parts: readonly Expression[]): Expression {
  const operands = parts.flatMap((part) => (part.kind === kind ? part.operands : part));
  if (operands.length === 0) return constant("bool", String(kind === "and"));
  return operands.length === 1 ? operands[0]! : { kind, operands };
}

/** The same for variables that take the same facts. */
export function kindKey(fact: FactKind): string {
  switch (fact.kind) {
    case "xml":
      return `xml ${fact.documentType ?? ""} ${fact.selector}`;
    case "class":
      return `class ${fact.className}`;
    case "object":
      return `object ${fact.typeName}`;
    case "row":
      return `row ${fact.dataSet}.${fact.table}`;
  }
}

export function variableKey(fact: Variable): string {
  return `${fact.instance} ${kindKey(fact)}`;
}

export function titleOf({ name, version }: Versioned): string {
  return `${name} ${version}`;
}

/** Oldest first. */
export function byVersion(a: Versioned, b: Versioned): number {
  return a.version.localeCompare(b.version, "en", { numeric: true });
}
