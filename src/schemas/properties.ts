import type { DotNetType, Finding } from "../base/index.ts";
import { propertyKey, type PropertyType } from "../messages/index.ts";
import { elementsIn, textTypeOf, type Element, type SimpleType } from "./model.ts";
import type { SchemaProperty } from "./schema.ts";

const typesByPrimitive: ReadonlyMap<string, PropertyType> = new Map([
  ["decimal", "number"],
  ["float", "number"],
  ["double", "number"],
  ["boolean", "boolean"],
  ["dateTime", "dateTime"],
  ["date", "dateTime"],
]);

export function propertyTypeOf(type: SimpleType | undefined): PropertyType {
  return typesByPrimitive.get(type?.primitive ?? "") ?? "text";
}

/** A property of a property schema. Its .NET class stands beside the schema's own, in the same namespace. */
export function defineProperty(element: Element, dotNet: DotNetType | undefined, findings: Finding[]): SchemaProperty {
  const { name, namespace, info, type } = element;
  if (type.kind === "complex" && elementsIn(type.content).length > 0) {
    const message = `"${name}" is a record, and a property schema is a flat list of typed elements. Give it a simple type.`;
    findings.push({ code: "schema.property-not-simple", kind: "invalid", message, ...element.place });
  }
  const base = info.propSchFieldBase;
  return {
    key: propertyKey(namespace, name),
    type: propertyTypeOf(textTypeOf(type)),
    sensitive: /^(true|yes)$/i.test(info.isSensitive ?? ""),
    name,
    namespace,
    dotNetName: dotNet?.fullName.replace(/[^.]*$/, () => classNameOf(element)),
    builtIn: textTypeOf(type)?.builtIn ?? "string",
    base:
      base === "MessageContextPropertyBase" || base === "PartContextPropertyBase" ? base : "MessageDataPropertyBase",
  };
}

/** The name of the .NET class that BizTalk generates for a global element. */
export function classNameOf(element: Element): string {
  return element.info.rootTypeName || element.name;
}
