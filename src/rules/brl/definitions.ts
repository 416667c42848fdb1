import type { XmlElement } from "../../xml/index.ts";
import { constant, type Constant, type Definition, type Expression, type Meaning, type Variable } from "../model.ts";
import { classNameOf, literalOf, malformed, partsOf, required, typeNamed, unsupported, wholeNumber } from "./types.ts";

/** Undefined for the engine's own predicates and functions, which BizTalk exports as vocabularies too. */
export function readDefinition(element: XmlElement): Definition | undefined {
  const [body] = partsOf(element);
  if (!body) throw malformed(element, "It defines nothing");
  if (/^(predicate|function)definition$/.test(body.local)) return undefined;
  return { name: required(element, "name"), id: element.attribute("id"), meaning: meaningOf(body), at: element.place };
}

function meaningOf(element: XmlElement): Meaning {
  const literals = (): Constant[] => element.descendants().flatMap((each) => literalOf(each) ?? []);
  switch (element.local) {
    case "literaldefinition":
      return {
        kind: "value",
        value: literals()[0] ?? constant(typeNamed(element.attribute("type") ?? "object"), null),
      };
    case "setdefinition":
      return { kind: "set", values: literals() };
    case "rangedefinition": {
      const [low, high] = literals();
      if (!low || !high) throw unsupported(element, "A range whose ends are not constants");
      return { kind: "range", low, high };
    }
    case "bindingdefinition":
      return { kind: "value", value: boundValue(partsOf(element)[0] ?? element) };
    default:
      throw unsupported(element);
  }
}

function boundValue(element: XmlElement): Expression {
  const fact = variableIn(element);
  const path = element.attribute("field") ?? element.attribute("column");
  if (path !== undefined) return { kind: "field", fact, path, type: typeNamed(element.attribute("type") ?? "string") };
  const [target, member] = [{ kind: "fact", fact } as const, element.attribute("member")];
  return member === undefined ? target : { kind: "call", target, member, arguments: [], hasSideEffects: true };
}

function variableIn(element: XmlElement): Variable {
  const info = element.descendants().find(({ local }) => /^(class|document|database)info$/.test(local));
  if (!info) throw unsupported(element);
  const instance = wholeNumber(info, "instance");
  if (info.is("classinfo")) return { kind: "class", className: classNameOf(info), instance };
  if (info.is("databaseinfo"))
    return { kind: "row", dataSet: required(info, "database"), table: required(info, "table"), instance };
  return { kind: "xml", documentType: required(info, "documenttype"), selector: required(info, "selector"), instance };
}
