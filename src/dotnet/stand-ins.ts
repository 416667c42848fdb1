import { WaybillError, withArticle } from "../base/index.ts";
import { DateTime } from "./runtime/date-time.ts";
import { Decimal } from "./runtime/decimal.ts";
import { integerKinds, within } from "./runtime/integers.ts";
import { bound, type Members, type TypeDefinition } from "./types/definition.ts";
import { parseSignature } from "./types/signatures.ts";
import type { Type } from "./types/type.ts";

/**
 * A definition from outside the library, with its signatures checked now and its results on each call. Compiled code
 * trusts its types, so a wrong value would otherwise surface far from its cause, or not at all.
 */
export function checkedDefinition(definition: TypeDefinition): TypeDefinition {
  const checked = Object.entries(definition.members ?? {}).map(([signature, member]): [string, Members[string]] => {
    parseSignature(signature, definition.name);
    const body = bound((binding) => {
      const run = typeof member === "function" ? member : member.bind(binding);
      return (...values) => {
        const given = run(...values);
        // Its failure is reported here, so it must not also end the process as an unhandled rejection.
        if (given instanceof Promise) given.catch(() => {});
        const result = given instanceof Promise ? undefined : asResult(given ?? null, binding.result);
        if (result !== undefined) return result;
        throw new WaybillError("csharp.stand-in-result", {
          message: `"${signature}" of ${definition.name} returned ${given instanceof Promise ? "a promise" : `a wrong ${given === null ? "null" : typeof given}`}.`,
          hint: `Return ${withArticle(binding.result.display)}, without waiting.`,
          symbol: definition.name,
        });
      };
    });
    return [signature, body];
  });
  return { ...definition, members: Object.fromEntries(checked) };
}

/** Undefined if the value cannot stand for the type. */
function asResult(value: unknown, declared: Type): unknown {
  const { keyword = "", name } = declared.withoutNullable;
  if (value === null) return declared.acceptsNull || keyword === "void" ? null : undefined;
  const kind = integerKinds.get(keyword);
  if (kind) return Number.isSafeInteger(value) || typeof value === "bigint" ? within(value as number, kind) : undefined;
  if (name === "System.DateTime")
    return value instanceof Date ? DateTime.fromEpoch(value.getTime()) : value instanceof DateTime ? value : undefined;
  if (keyword === "decimal") {
    const text = String(value as Decimal);
    return /^-?\d+(\.\d+)?(e[+-]\d+)?$/.test(text) ? Decimal.fromText(text) : undefined;
  }
  const expected = { string: "string", bool: "boolean", double: "number", float: "number" }[keyword];
  return expected === undefined || typeof value === expected ? value : undefined;
}
