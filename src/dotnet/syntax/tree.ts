// The syntax tree that the compiler reads. Other C#-like languages can build it too.
import type { Place } from "../../base/index.ts";

type Node<Kind extends string, Fields = unknown> = { readonly kind: Kind; readonly at: Place } & Readonly<Fields>;

/** Valid C# that we do not compile. It is a finding only if it is reached. */
export type Unsupported = Node<"unsupported", { what: string }>;

export type TypeSyntax =
  | Node<"named", { qualifier?: TypeSyntax; name: string; typeArguments: readonly TypeSyntax[] }>
  | Node<"array", { element: TypeSyntax; rank: number }>
  | Node<"nullable", { element: TypeSyntax }>
  | Unsupported;

export type Passing = "value" | "ref" | "out";

export interface Argument {
  readonly name?: string;
  readonly passing: Passing;
  readonly value: Expression;
}

export interface ParameterSyntax {
  readonly name: string;
  /** Absent from a lambda's parameter whose type is inferred. */
  readonly type?: TypeSyntax;
  readonly passing: Passing;
  readonly isParams?: boolean;
  readonly isThis?: boolean;
  readonly default?: Expression;
}

export type Constant = string | number | bigint | boolean | null;

export type Pattern =
  | Node<"type", { type?: TypeSyntax; name?: string }>
  | Node<"constant", { value: Expression }>
  | Node<"not", { pattern: Pattern }>
  | Unsupported;

export interface Hole {
  readonly value: Expression;
  readonly alignment?: Expression;
  readonly format?: string;
}

export type Expression =
  /** `type` is a C# keyword, or "null". A decimal's value is its text. */
  | Node<"literal", { type: string; value: Constant }>
  | Node<"interpolated", { parts: readonly (string | Hole)[] }>
  | Node<"name", { name: string; typeArguments: readonly TypeSyntax[] }>
  | Node<"member", { target: Expression; name: string; typeArguments: readonly TypeSyntax[] }>
  | Node<"type", { type: TypeSyntax }>
  | Node<"this">
  | Node<"base">
  | Node<"call", { target: Expression; arguments: readonly Argument[] }>
  | Node<"index", { target: Expression; arguments: readonly Argument[] }>
  /** `target?.rest`, where `rest` starts from a "receiver". */
  | Node<"ifNotNull", { target: Expression; rest: Expression }>
  | Node<"receiver">
  | Node<"unary", { operator: string; operand: Expression }>
  | Node<"step", { operator: "+" | "-"; operand: Expression; isPostfix: boolean }>
  | Node<"binary", { operator: string; left: Expression; right: Expression }>
  /** `operator` is "" for a plain assignment, and "+" for `+=`. */
  | Node<"assign", { operator: string; target: Expression; value: Expression }>
  | Node<"conditional", { condition: Expression; whenTrue: Expression; whenFalse: Expression }>
  | Node<"cast", { type: TypeSyntax; operand: Expression }>
  | Node<"as", { type: TypeSyntax; operand: Expression }>
  | Node<"is", { operand: Expression; pattern: Pattern }>
  | Node<"new", { type: TypeSyntax; arguments: readonly Argument[]; initializer?: readonly Expression[] }>
  | Node<"newArray", { type?: TypeSyntax; sizes: readonly Expression[]; items?: readonly Expression[] }>
  | Node<"anonymous", { members: readonly { name: string; value: Expression }[] }>
  | Node<"initializer", { items: readonly Expression[] }>
  /** `parameters` is absent from `delegate { }`, which fits any. */
  | Node<"lambda", { parameters?: readonly ParameterSyntax[]; body: Body }>
  | Node<"typeof", { type: TypeSyntax }>
  | Node<"default", { type?: TypeSyntax }>
  | Node<"checked", { isChecked: boolean; operand: Expression }>
  | Node<"throw", { value: Expression }>
  | Node<"declare", { type?: TypeSyntax; name: string }>
  | Unsupported;

export interface SwitchSection {
  /** A label without a pattern is `default`. */
  readonly labels: readonly { readonly pattern?: Pattern; readonly when?: Expression }[];
  readonly statements: readonly Statement[];
}

export interface CatchClause {
  readonly type?: TypeSyntax;
  readonly name?: string;
  readonly when?: Expression;
  readonly body: Statement;
}

export interface Variable {
  readonly at: Place;
  readonly name: string;
  readonly value?: Expression;
}

export type Statement =
  | Node<"block", { statements: readonly Statement[]; isChecked?: boolean }>
  | Node<"expression", { value: Expression }>
  /** `type` is absent for `var`. */
  | Node<"locals", { type?: TypeSyntax; isConstant: boolean; variables: readonly Variable[] }>
  | Node<"function", { method: MethodSyntax }>
  | Node<"if", { condition: Expression; whenTrue: Statement; whenFalse?: Statement }>
  | Node<"for", { start: readonly Statement[]; condition?: Expression; steps: readonly Expression[]; body: Statement }>
  | Node<"do", { body: Statement; condition: Expression }>
  | Node<"foreach", { type?: TypeSyntax; name: string; source: Expression; body: Statement }>
  | Node<"switch", { value: Expression; sections: readonly SwitchSection[] }>
  | Node<"try", { body: Statement; catches: readonly CatchClause[]; finally?: Statement }>
  | Node<"using", { type?: TypeSyntax; name?: string; value: Expression; body: Statement }>
  | Node<"return", { value?: Expression }>
  | Node<"yield", { value?: Expression }>
  | Node<"rethrow">
  /** A body with a syntax error in it. */
  | Node<"unreadable", { message: string }>
  | Node<"break">
  | Node<"continue">
  /** `goto case value`, or `goto default` without one. */
  | Node<"gotoCase", { value?: Expression }>
  | Unsupported;

export type Body = { readonly block: Statement } | { readonly value: Expression };

export interface AttributeSyntax {
  /** As written, without its namespace. */
  readonly name: string;
  /** A named one is an assignment. */
  readonly arguments: readonly Argument[];
}

interface MemberFields {
  /** A property's are on its accessors, and on its field if it is automatic. */
  attributes?: readonly AttributeSyntax[];
  name: string;
  modifiers: ReadonlySet<string>;
  type: TypeSyntax;
}

/** Accessors, operators and constructors are methods too, named `get_X`, `set_X`, `op_+` and `.ctor`. */
export type MethodSyntax = Node<
  "method",
  MemberFields & {
    typeParameters: readonly string[];
    parameters: readonly ParameterSyntax[];
    body?: Body;
    explicitInterface?: TypeSyntax;
    chain?: { readonly to: "this" | "base"; readonly arguments: readonly Argument[] };
  }
>;

/** An enum's member has the modifier "enum", and `follows` the one before it. */
export type FieldSyntax = Node<"field", MemberFields & { value?: Expression; follows?: string }>;

export type MemberSyntax = MethodSyntax | FieldSyntax;

export interface Using {
  readonly alias?: string;
  readonly isStatic?: boolean;
  readonly target: TypeSyntax;
}

export interface NamespaceSyntax {
  readonly name: string;
  readonly usings: readonly Using[];
  readonly parent?: NamespaceSyntax;
}

export interface TypeDeclaration {
  readonly kind: "class" | "struct" | "interface" | "enum" | "delegate";
  readonly at: Place;
  readonly name: string;
  readonly namespace: NamespaceSyntax;
  readonly modifiers: ReadonlySet<string>;
  readonly attributes: readonly AttributeSyntax[];
  readonly typeParameters: readonly string[];
  readonly supertypes: readonly TypeSyntax[];
  readonly members: readonly MemberSyntax[];
  readonly nested: readonly TypeDeclaration[];
}

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;
export type StatementOf<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

// Names are looked up by recursion. One with more parts is left whole, and so names nothing.
const mostNameParts = 100;

/** The syntax of a dotted name, or of a keyword such as `int`. */
export function namedType(dotted: string, at: Place = {}): TypeSyntax {
  const parts = dotted.split(".");
  let type: TypeSyntax | undefined;
  for (const name of parts.length > mostNameParts ? [dotted] : parts)
    type = { kind: "named", at, qualifier: type, name, typeArguments: [] };
  return type!;
}

export function typeText(type: TypeSyntax): string {
  if (type.kind === "unsupported") return type.what;
  if (type.kind !== "named") return typeText(type.element) + (type.kind === "array" ? "[]" : "?");
  return type.qualifier ? `${typeText(type.qualifier)}.${type.name}` : type.name;
}

/** Whether `test` holds for any object in a piece of syntax. */
export function contains(syntax: unknown, test: (node: Record<string, unknown>) => boolean): boolean {
  if (typeof syntax !== "object" || syntax === null) return false;
  return test(syntax as Record<string, unknown>) || Object.values(syntax).some((child) => contains(child, test));
}
