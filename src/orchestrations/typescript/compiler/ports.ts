// How a call names its port: by a name, by a `port(…)` of the file, or by a parameter of the orchestration.
import type { Node } from "@babel/types";
import type { PortRef } from "../blueprint.ts";
import type { Arguments } from "./arguments.ts";
import type { SourceFile } from "./source-file.ts";
import { bare, type NodeOf } from "./syntax.ts";

const texts = ["operation", "partner", "type"];
const flags = ["direct", "selfCorrelating", "twoWay", "acknowledged"];

export function isPortCall(node: Node, file: SourceFile): node is NodeOf<"CallExpression"> {
  const { from, declaration } = (node.type === "CallExpression" && file.bindings.of(node.callee)) || {};
  return from === "waybill" && declaration?.type === "ImportSpecifier" && file.excerpt(declaration.imported) === "port";
}

/** Undefined for what is neither a declared port nor a parameter. */
export function portIn(node: Node, given: Arguments): PortRef | undefined {
  const { file, definition } = given.block.draft;
  const { id } = file.bindings.of(node) ?? {};
  const parameter = definition.params.findIndex((each) => bare(each) === id) - 1;
  if (parameter >= 0) return { name: id!.name, parameter };
  const call = file.bindings.valueOf(node);
  if (!isPortCall(call, file) || !call.arguments[0]) return undefined;
  const options = [...given.options(call.arguments[1], [...texts, ...flags])];
  const traits = options.map(([key, value]) => [key, texts.includes(key) ? given.text(value) : given.flag(value)]);
  return { name: given.text(call.arguments[0]), ...(Object.fromEntries(traits) as object) };
}
