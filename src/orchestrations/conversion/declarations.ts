import { withArticle } from "../../base/index.ts";
import type { Type } from "../../dotnet/index.ts";
import { baseTypes, pipelineTypes } from "../xlang/library.ts";
import { nodesIn, pathOf, type Declaration } from "../xlang/syntax.ts";
import type { Draft } from "./draft.ts";
import { isSurelyText } from "./expressions.ts";
import { Local } from "./locals.ts";
import { call, quoted, type Line } from "./text.ts";

const plainTypes: Readonly<Record<string, readonly [annotation: string, zero: string]>> = {
  int: ["number", "0"],
  double: ["number", "0"],
  bool: ["boolean", "false"],
};

/** Notes a name, and gives the lines that declare it if its uses turn out to need them. */
export function declare(syntax: Declaration, draft: Draft, isParameter = false): Line[] {
  const { name, at, kind } = syntax;
  const add = (is: Local["is"], annotation: string, zero?: string, key = name, wanted = name): [Local, Line] => {
    const local = new Local(
      draft.names.variable(wanted, is.sort === "message" ? "Message" : ""),
      is,
      annotation,
      isParameter,
    );
    draft.locals.set(key, local);
    return [local, local.declaration(zero)];
  };
  if (kind === "servicelink" || (kind === "correlation" && isParameter))
    throw draft.refusal(
      `TypeScript has no ${kind === "servicelink" ? "role links" : "correlation set as a parameter"}.`,
      at,
      name,
    );
  if (kind === "message") return [add({ sort: "message", typeName: draft.messageType(syntax.type) }, "AnyMessage")[1]];
  if (kind === "correlation") {
    const [local] = add({ sort: "correlation" }, "");
    const properties = propertiesOf(syntax, draft).map(quoted);
    return [() => (local.isUsed ? `const ${local.name} = ${call("flow.correlate", ...properties)};` : undefined)];
  }
  if (kind === "port") {
    draft.locals.delete(name);
    if (isParameter) add({ sort: "port" }, "Port");
    if (!syntax.isDynamic) return [];
    if (isParameter) throw draft.refusal("TypeScript has no dynamic port as a parameter.", at, name);
    const is = { sort: "variable", type: draft.setting.toolkit.embedding.get("string"), isNullable: true } as const;
    const isSet = [...nodesIn(draft.setting.service.syntax)].some(
      (node) => node.kind === "member" && node.name === "TransportType",
    );
    const settings = ["Address", ...(isSet ? ["TransportType"] : [])];
    return settings.map(
      (each) => add(is, "string | null", "null", `${name} ${baseTypes}.${each}`, `${name} ${each}`)[1],
    );
  }

  const type = draft.findType(syntax.type)!;
  if (type.name.startsWith(`${pipelineTypes}.`)) {
    if (isParameter)
      throw draft.refusal(`${name} is ${withArticle(type.shortName)}, which cannot be a parameter.`, at, name);
    const place = { sort: "variable", type: draft.setting.toolkit.embedding.get("int"), isNullable: false } as const;
    const [cursor, line] = !type.name.endsWith("InputMessages")
      ? add(place, "number", "-1", `${name} place`, `${name} place`)
      : [];
    return [add({ sort: "messages", cursor }, "AnyMessage[]", "[]")[1], ...(line ? [line] : [])];
  }
  const isNullable = type.keyword === "string" ? isParameter || mayBeNull(name, draft) : type.acceptsNull;
  const [annotation, zero] = formOf(type, isNullable);
  return [add({ sort: "variable", type, isNullable }, annotation, zero)[1]];
}

/** C# takes a null for the default value of any type. */
function formOf(type: Type, isNullable: boolean): readonly [annotation: string, zero: string] {
  if (type.keyword === "string") return isNullable ? ["string | null", "null"] : ["string", '""'];
  return plainTypes[type.keyword ?? ""] ?? ["DotNetValue", "null"];
}

function mayBeNull(name: string, draft: Draft): boolean {
  return [...nodesIn(draft.setting.service.syntax)].some((node) => {
    if (node.kind === "assign") return pathOf(node.target)?.join() === name && !isSurelyText(node.value);
    return (
      "arguments" in node &&
      node.arguments.some(({ passing, value }) => passing !== "value" && pathOf(value)?.join() === name)
    );
  });
}

function propertiesOf({ type, at }: Declaration, draft: Draft): string[] {
  const { toolkit, service } = draft.setting;
  const { typeText } = toolkit.embedding;
  const { syntax, namespace } = toolkit.files.find(
    "correlationtype",
    typeText(type),
    service.namespace,
    service.file.path,
  )!;
  return syntax.properties.map((each) => draft.propertyName(typeText(each), at, namespace));
}
