import type { Registry } from "../types/registry.ts";
import { Type } from "../types/type.ts";
import { Grid } from "./arrays.ts";
import { DotNetException, invalidCast, notNull } from "./exceptions.ts";
import { asObjects, type Behaviour, Boxed, itemType, type Marked } from "./objects.ts";

const primitives: Readonly<Record<string, string>> = {
  string: "string",
  number: "int",
  bigint: "long",
  boolean: "bool",
};

export function unbox(value: unknown): unknown {
  return value instanceof Boxed ? value.value : value;
}

/** The type of a value held as `object`. */
export function typeOf(value: unknown, registry: Registry): Type {
  if (typeof value !== "object") return registry.get(primitives[typeof value] ?? "object");
  if (value instanceof Boxed) return value.type;
  if (value instanceof Type) return registry.get("System.Type");
  const own = (value as Behaviour).sourceType;
  if (own) return own;
  if (value instanceof DotNetException) return registry.find(value.typeName, []) ?? registry.get("Exception");
  const { typeName } = value as Behaviour;
  if (typeName) return registry.get(typeName);
  if (value instanceof Uint8Array) return registry.get("byte[]");
  if (Array.isArray(value)) return registry.arrayOf((value as Marked)[itemType] ?? registry.get("object"));
  const type = registry.typeOfInstance(value!) ?? registry.get("object");
  const item = (value as Marked)[itemType];
  return item && type.typeArguments.length === 1 ? type.parts.reapply!([item]) : type;
}

export function instanceTest(type: Type, registry: Registry): (value: unknown) => boolean {
  const { keyword, kind, name } = type;
  if (keyword === "object") return (value) => value !== null;
  if (keyword === "string") return (value) => typeof value === "string";
  if (kind === "delegate") return (value) => typeof value === "function";
  if (kind === "array") {
    if (type.parts.rank! > 1) return (value) => value instanceof Grid;
    if (type.element.keyword === "byte") return (value) => value instanceof Uint8Array;
    return (value) => Array.isArray(value) && holds(value, type.element);
  }
  const JavaScriptClass = kind === "struct" && type.parts.definition?.class;
  if (JavaScriptClass) return (value) => value instanceof JavaScriptClass;
  const isSequence = name.endsWith(".IEnumerable");
  // The library's collections do not keep their type arguments.
  const isIt = (ancestor: Type): boolean => ancestor === type || (!type.isFromSource && ancestor.name === name);
  const item = type.ancestor("System.Collections.Generic.IEnumerable")?.element;
  return (value) =>
    value !== null &&
    ((isSequence && typeof value === "object" && Symbol.iterator in value) ||
      typeOf(value, registry).ancestors.some(isIt)) &&
    (!item || holds(value as Marked, item));
}

function holds({ [itemType]: actual }: Marked, expected: Type): boolean {
  return !actual || actual === expected || (!actual.isValueType && actual.ancestors.includes(expected));
}

/** A value held as `object`, as it is held by a type that it is known to have. */
export function asInstanceOf(type: Type, value: unknown): unknown {
  if (type.isValueType) return unbox(value);
  return type.name === "System.Collections.IEnumerable" ? asObjects(value as Marked) : value;
}

export function castTo(to: Type, registry: Registry): (value: unknown) => unknown {
  const type = to.withoutNullable;
  const isInstance = instanceTest(type, registry);
  const isIntLike = (candidate: Type): boolean => candidate.kind === "enum" || candidate.keyword === "int";
  return (value) => {
    if (value === null) return to.acceptsNull ? null : notNull(null);
    if (isInstance(value)) return asInstanceOf(type, value);
    const actual = typeOf(value, registry);
    if (isIntLike(type) && isIntLike(actual)) return unbox(value);
    throw invalidCast(
      type.isValueType
        ? undefined
        : `Unable to cast object of type '${actual.toString()}' to type '${type.toString()}'.`,
    );
  };
}
