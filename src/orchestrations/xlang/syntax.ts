// The XLANG/s text of an .odx, as it is written.
import type { Place } from "../../base/index.ts";
import type { Expression, TypeSyntax } from "../../dotnet/index.ts";

export interface Attribute {
  /** Without its namespace. */
  readonly name: string;
  readonly arguments: readonly Expression[];
}

export interface Marked {
  readonly at: Place;
  readonly attributes: readonly Attribute[];
  /** Of a statement: how it is written. */
  readonly text?: () => string;
}

type Node<Kind extends string, Fields = unknown> = Marked & { readonly kind: Kind } & Readonly<Fields>;

export interface OperationSyntax {
  readonly name: string;
  readonly request: TypeSyntax;
  readonly response: TypeSyntax | undefined;
  readonly faults: readonly { readonly name: string; readonly type: TypeSyntax }[];
}

export interface PartSyntax {
  readonly name: string;
  readonly type: TypeSyntax;
  readonly isBody: boolean;
}

export type Declaration = Node<
  "variable" | "message" | "correlation" | "port" | "servicelink",
  { name: string; type: TypeSyntax; passing: "value" | "ref" | "out"; implements: boolean; isDynamic: boolean }
>;

export type Catch = Node<"catch", { type: TypeSyntax | undefined; name: string | undefined; body: Block }>;

/** What a scope and a service have in common. */
export interface ScopeSyntax extends Marked {
  readonly transaction: { readonly name: string; readonly isAtomic: boolean } | undefined;
  readonly isSynchronized: boolean;
  readonly timeout: Expression | undefined;
  readonly declarations: readonly Declaration[];
  readonly parameters: readonly Declaration[];
  readonly body: Block;
  readonly catches: readonly Catch[];
  readonly compensation: Block | undefined;
}

export type Definition = { readonly name: string } & (
  | Node<"porttype", { operations: readonly OperationSyntax[] }>
  | Node<"messagetype", { parts: readonly PartSyntax[] }>
  | Node<"correlationtype", { properties: readonly TypeSyntax[] }>
  | Node<"servicelinktype", { roles: readonly { readonly name: string; readonly portTypes: readonly TypeSyntax[] }[] }>
  | Node<"service", ScopeSyntax>
);

export type DefinitionOf<Kind extends Definition["kind"]> = Extract<Definition, { readonly kind: Kind }>;

export type Exchange = Node<
  "send" | "receive",
  {
    /** The port and the operation, and then the name of a fault. */
    operation: Expression;
    message: string;
    initializes: readonly string[];
    follows: readonly string[];
    activates: boolean;
    filter: Expression | undefined;
  }
>;

export type DelaySyntax = Node<"delay", { value: Expression }>;

export interface CallArgument {
  readonly passing: Declaration["passing"];
  readonly value: Expression;
}

export interface Condition {
  readonly when: Expression;
  /** With its parentheses. */
  readonly whenText: () => string;
}

export type Statement =
  | Exchange
  | DelaySyntax
  | Node<"expression", { value: Expression }>
  | Node<"block", { body: Block }>
  | Node<"if", { branches: readonly (Partial<Condition> & { readonly body: Block })[] }>
  | Node<"while", Condition & { body: Block }>
  | Node<"construct", { messages: readonly string[]; body: Block }>
  | Node<"transform", { map: TypeSyntax; targets: readonly Expression[]; sources: readonly Expression[] }>
  | Node<"listen", { branches: readonly { readonly trigger: Exchange | DelaySyntax; readonly body: Block }[] }>
  | Node<"parallel", { tasks: readonly Block[] }>
  | Node<"scope", ScopeSyntax>
  | Node<"throw" | "suspend" | "terminate", { value: Expression | undefined }>
  | Node<"compensate", { name: string }>
  | Node<"call" | "exec", { service: TypeSyntax; arguments: readonly CallArgument[] }>;

export type StatementOf<Kind extends Statement["kind"]> = Statement extends infer Each
  ? Each extends { readonly kind: infer Kinds }
    ? Kind extends Kinds
      ? Each
      : never
    : never
  : never;

export type Block = readonly Statement[];

export function attributeOf({ attributes }: Marked, name: string): Attribute | undefined {
  return attributes.find((attribute) => attribute.name === name);
}

export function designerId({ attributes }: Marked): string | undefined {
  const id = attributes.findLast(({ name }) => name === "DesignerPosition")?.arguments[0];
  return id?.kind === "literal" ? String(id.value) : undefined;
}

/** The names of `a.b.c`. Undefined for any other expression. */
export function pathOf(syntax: Expression): string[] | undefined {
  if (syntax.kind === "name") return [syntax.name];
  const start = syntax.kind === "member" ? pathOf(syntax.target) : undefined;
  return syntax.kind === "member" && start ? [...start, syntax.name] : undefined;
}

/** Every object in a piece of syntax. */
export function* nodesIn(syntax: unknown): Generator<Statement | Expression> {
  if (typeof syntax !== "object" || syntax === null) return;
  if ("kind" in syntax) yield syntax as Statement;
  for (const [key, child] of Object.entries(syntax)) if (key !== "attributes" && key !== "at") yield* nodesIn(child);
}
