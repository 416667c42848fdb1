import { NodeKind } from "../tree.ts";
import { NodeTest } from "./node-test.ts";
import type { Expression, Step } from "./syntax.ts";

export function isCallOf(expression: Expression, name: string): boolean {
  return expression.is === "call" && expression.name.qualified === name && expression.args.length === 0;
}

/** The two readings of `a = b`, or none if the expression is something else. */
export function sidesOfEquality(expression: Expression): (readonly [Expression, Expression])[] {
  if (expression.is !== "binary" || expression.operator !== "=") return [];
  return [
    [expression.left, expression.right],
    [expression.right, expression.left],
  ];
}

export function conjuncts(expression: Expression): Expression[] {
  if (expression.is !== "binary" || expression.operator !== "and") return [expression];
  return [...conjuncts(expression.left), ...conjuncts(expression.right)];
}

/** Turns `*[local-name()='A' and namespace-uri()='urn:a']`, which is how BizTalk spells a name, into a name test. */
export function withNameTest(step: Step): Step {
  const [predicate, ...predicates] = step.predicates;
  const { kind } = step.test;
  if (!predicate || (kind !== NodeKind.Element && kind !== NodeKind.Attribute)) return step;
  let { local, namespace } = step.test;
  for (const condition of conjuncts(predicate)) {
    const wantedLocal = local === undefined ? textComparedWith("local-name", condition) : undefined;
    const wantedNamespace = namespace === undefined ? textComparedWith("namespace-uri", condition) : undefined;
    if (wantedLocal === undefined && wantedNamespace === undefined) return step;
    local ??= wantedLocal;
    namespace ??= wantedNamespace;
  }
  return withNameTest({ axis: step.axis, test: new NodeTest(kind, local, namespace), predicates });
}

function textComparedWith(functionName: string, condition: Expression): string | undefined {
  const other = sidesOfEquality(condition).find(([side]) => isCallOf(side, functionName))?.[1];
  return other?.is === "literal" && typeof other.value === "string" ? other.value : undefined;
}
