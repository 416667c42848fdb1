import type { CallExpression, Function as FunctionNode, Identifier, Node } from "@babel/types";

export type NodeOf<Type extends Node["type"]> = Extract<Node, { type: Type }>;
export type FunctionLiteral = NodeOf<"ArrowFunctionExpression" | "FunctionExpression">;

const notCode = new Set(
  "loc extra typeAnnotation returnType typeParameters typeArguments superTypeParameters implements".split(" "),
);
const typeWrappers = /^TS(AsExpression|SatisfiesExpression|NonNullExpression|TypeAssertion|InstantiationExpression)$/;

export function isTypeOnly(node: Node): boolean {
  const isDeclared = "declare" in node && node.declare === true;
  return isDeclared || /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|DeclareMethod)$/.test(node.type);
}

/** In the order of the source, and without types. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const key of Object.keys(node)) {
    const value: unknown = node[key as keyof Node];
    if (typeof value !== "object" || notCode.has(key)) continue;
    for (const child of (Array.isArray(value) ? value : [value]) as (Node | null)[])
      if (child?.type && !isTypeOnly(child)) children.push(child);
  }
  return children.sort((a, b) => a.start! - b.start!);
}

export function isFunction(node: Node): node is FunctionNode {
  return "params" in node && "body" in node;
}

export function isFunctionLiteral(node: Node | undefined): node is FunctionLiteral {
  return node?.type === "ArrowFunctionExpression" || node?.type === "FunctionExpression";
}

export function isLoop(node: Node): node is NodeOf<`${"For" | "ForOf" | "ForIn" | "While" | "DoWhile"}Statement`> {
  return /^(For|ForOf|ForIn|While|DoWhile)Statement$/.test(node.type);
}

export function isMember(node: Node): node is NodeOf<"MemberExpression" | "OptionalMemberExpression"> {
  return node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
}

export function isTypeWrapper(node: Node): node is NodeOf<"TSAsExpression"> {
  return typeWrappers.test(node.type);
}

/** Without `as`, `satisfies` and `!`. */
export function bare(node: Node): Node {
  return isTypeWrapper(node) ? bare(node.expression) : node;
}

/** The `a` of `a.b[c].d`. */
export function rootOf(node: Node): Node {
  const inner = bare(node);
  return isMember(inner) ? rootOf(inner.object) : inner;
}

/** The `b` of `a.b`. */
export function memberName(node: Node): string | undefined {
  return isMember(node) && !node.computed ? (node.property as Identifier).name : undefined;
}

/** The key of a property in an object literal, unless it is computed. */
export function keyOf(property: Node): string | undefined {
  if (property.type !== "ObjectProperty" || property.computed) return undefined;
  const { key } = property;
  return key.type === "Identifier" ? key.name : key.type === "StringLiteral" ? key.value : undefined;
}

/** A call of a method of `flow`. */
export interface FlowCall {
  readonly method: string;
  readonly node: CallExpression;
}

/** Whether a `return`, `break` or `continue` inside the statement leads out of it. */
export function leaves(node: Node, inside: readonly string[] = []): boolean {
  if (node.type === "ReturnStatement") return true;
  if (node.type === "BreakStatement" || node.type === "ContinueStatement")
    return !inside.includes(node.label?.name ?? (node.type === "BreakStatement" ? "break" : "continue"));
  if (isFunction(node) || node.type.endsWith("Expression")) return false;
  const own = node.type === "LabeledStatement" ? [node.label.name] : node.type === "SwitchStatement" ? ["break"] : [];
  const all = [...inside, ...own, ...(isLoop(node) ? ["break", "continue"] : [])];
  return childrenOf(node).some((child) => leaves(child, all));
}
