// Refuses at deployment what can be seen not to be data. Anything else is checked when an instance is saved.
import type { Node } from "@babel/types";
import { withArticle } from "../../../base/index.ts";
import type { Draft } from "./draft.ts";
import type { SourceFile } from "./source-file.ts";
import { bare, childrenOf, isFunction, memberName, rootOf } from "./syntax.ts";

const savedClasses = /^(Date|Map|Set|RegExp|URL|Array|Object|Uint8Array|\w*(Error|Exception))$/;
const modulesOfHandles = /^(node:)?(net|tls|dgram|https?|http2|child_process|worker_threads|stream|readline)$/;
const callsOfHandles = /^(fetch|setTimeout|setInterval|setImmediate|create(Read|Write)Stream|create(Hash|Hmac))$/;
const adding = ["push", "unshift", "add", "set"];

/** What the expression makes, or holds in its literals, that is not data. */
function notDataIn(expression: Node, file: SourceFile): string | undefined {
  const node = bare(expression);
  if (isFunction(node)) return "a function";
  if (/^(ClassDeclaration|ClassExpression|TSEnumDeclaration)$/.test(node.type)) return "a class";
  if (/^(ObjectExpression|ArrayExpression|ConditionalExpression|LogicalExpression)$/.test(node.type))
    return childrenOf(node).reduce<string | undefined>((found, each) => found ?? notDataIn(each, file), undefined);
  if (node.type === "ObjectProperty") return notDataIn(node.value, file);
  if (node.type !== "NewExpression" && node.type !== "CallExpression") return undefined;
  const name = memberName(node.callee) ?? file.excerpt(node.callee);
  const { from = "", declaration } = file.bindings.of(rootOf(node.callee)) ?? {};
  if (node.type === "NewExpression") {
    const isDerived = declaration?.type === "ClassDeclaration" && declaration.superClass;
    return savedClasses.test(name) || isDerived ? undefined : withArticle(name);
  }
  const isHandle = callsOfHandles.test(name) || (modulesOfHandles.test(from) && !name.startsWith("is"));
  return isHandle ? `what ${file.excerpt(node.callee)} opens` : undefined;
}

export function checkSurvivors(definition: Node, draft: Draft): void {
  const { file } = draft;
  const check = (target: Node, value: Node | null | undefined): void => {
    const variable = draft.variableOf(rootOf(target));
    const what = variable?.slot !== undefined && value ? notDataIn(value, file) : undefined;
    if (what === undefined) return;
    const remedy = /^a (function|class)$/.test(what)
      ? "Move it out of the orchestration, to the top of the file, and pass it what it needs."
      : "Make it, use it and close it inside one `flow.run`, and keep only data from it.";
    const message = `${variable!.binding!.id.name} holds ${what}, and is still used after a wait or in a branch that waits or jumps. Only data can be saved. ${remedy}`;
    file.report("not-data", value!, message);
  };
  const visit = (node: Node): void => {
    if (node.type === "VariableDeclarator") check(node.id, node.init);
    else if (node.type === "AssignmentExpression") check(node.left, node.right);
    else if (node.type.endsWith("Declaration") && "id" in node && node.id) check(node.id, node);
    else if (node.type === "CallExpression" && adding.includes(memberName(node.callee)!))
      for (const each of node.arguments) check(node.callee, each);
    childrenOf(node).forEach(visit);
  };
  visit(definition);
}

/** A correlation is not a value: the compiler must see each use of it. */
export function checkCorrelations(definition: Node, { file, variables, survey }: Draft): void {
  const calls = [...survey.calls.keys()];
  for (const { id, binding, role } of file.bindings.within(definition)) {
    if (role === "declares" || !variables.get(binding)?.set) continue;
    const call = calls.findLast(({ start, end }) => start! < id.start! && id.end! < end!);
    if (!call || !["receive", "send", "request", "reply", "ask", "response"].includes(survey.calls.get(call)!.method))
      file.report(
        "correlation",
        id,
        `${id.name} can be used only for \`follow\` and \`initialize\`. Hand on its values instead.`,
      );
  }
}
