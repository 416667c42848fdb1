import type { Node } from "@babel/types";
import { isPortCall } from "./ports.ts";
import type { SourceFile } from "./source-file.ts";
import type { Survey } from "./survey.ts";
import { childrenOf, isFunction, isLoop, memberName } from "./syntax.ts";

const tameFunctions = /^(Number|String|Boolean|Date|Error|Math\.\w+|Date\.now)$/;
const tameMethods =
  /^(with(Properties|Body|Part|Field)?|(requiredP|p)roperty|field|part|as|trim|toUpperCase|toLowerCase|startsWith|endsWith|includes|toFixed|toISOString|getTime)$/;
const unbounded = /^(RegExpLiteral|BigIntLiteral|TaggedTemplateExpression|Class\w+|Import(Expression)?|Decorator)$/;

/**
 * Whether a file has no loop, no function of its own and no call but of `flow` and a few built-ins. Such code soon
 * ends, so it need not cross to a worker process, which would cost more than all the rest of a step.
 */
export function isTame(file: SourceFile, surveys: ReadonlyMap<Node, Survey>): boolean {
  const all = [...surveys.values()];
  const calls = all.flatMap((survey) => [...survey.calls.values(), ...survey.toolCalls]);
  const known = new Set([
    ...surveys.keys(),
    ...calls.map(({ node }) => node),
    ...all.flatMap(({ blocks }) => [...blocks]),
  ]);
  const isBounded = (node: Node): boolean => {
    if (known.has(node) || isPortCall(node, file)) return true;
    if (isLoop(node) || isFunction(node) || unbounded.test(node.type)) return false;
    if (node.type === "AssignmentExpression") return node.left.type === "Identifier";
    if (!("callee" in node)) return true;
    const isBuiltIn = file.bindings.within(node.callee).length === 0 && tameFunctions.test(file.excerpt(node.callee));
    return (
      isBuiltIn || tameMethods.test(memberName(node.callee) ?? "") || /^\w+\.log\.\w+$/.test(file.excerpt(node.callee))
    );
  };
  const holds = (node: Node): boolean => isBounded(node) && childrenOf(node).every(holds);
  return calls.every(({ method }) => method !== "each" && method !== "run") && holds(file.program);
}
