import { asInstanceOf, instanceTest } from "../runtime/casts.ts";
import { areEqual } from "../runtime/objects.ts";
import type { Expression, Pattern } from "../syntax/tree.ts";
import { Type } from "../types/type.ts";
import { convert } from "./conversions.ts";
import { unsupported } from "./faults.ts";
import { defaultOf } from "./invoke.ts";
import { binary } from "./operators.ts";
import type { Scope } from "./scope.ts";
import { type Value, value } from "./values.ts";

/** The value if it is of a type, and else null. */
export function asType(source: Value, type: Type, scope: Scope): string {
  const held = scope.temporary();
  const object = convert(source, scope.registry.get("object"), scope).code;
  const result = scope.call(asInstanceOf, scope.refer(type), held);
  return `(${scope.call(instanceTest(type.withoutNullable, scope.registry), `${held}=${object}`)}?${result}:null)`;
}

/** A condition. The subject's code may be evaluated more than once. */
export function matches(subject: Value, pattern: Pattern, scope: Scope): string {
  switch (pattern.kind) {
    case "unsupported":
      throw unsupported(pattern.what);
    case "not":
      return `(!${matches(subject, pattern.pattern, scope)})`;
    case "constant":
      return matchesConstant(subject, pattern.value, scope);
    default: {
      const type = pattern.type ? scope.type(pattern.type) : subject.type;
      const found = pattern.type ? asType(subject, type, scope) : subject.code;
      const bound = pattern.name
        ? scope.declare(pattern.name, type, defaultOf(type, scope).code).write([], found)
        : found;
      return pattern.type ? `(${bound}!==null)` : `(${bound},true)`;
    }
  }
}

function matchesConstant(subject: Value, syntax: Expression, scope: Scope): string {
  // The grammar cannot tell the name of a constant from that of a type.
  const meaning = scope.compiler.meaning(syntax, scope);
  if (meaning.kind === "container" && meaning.container instanceof Type)
    return `(${asType(subject, meaning.container, scope)}!==null)`;
  const constant = scope.value(syntax);
  if (constant.type.kind === "null") return `(${subject.code}===null)`;
  if (subject.type.keyword !== "object") return binary("==", subject, constant, scope).code;
  return scope.call(areEqual, subject.code, convert(constant, subject.type, scope).code);
}

export function isExpression(source: Value, pattern: Pattern, scope: Scope): Value {
  const held = value(source.type, scope.temporary());
  return value(scope.registry.get("bool"), `(${held.code}=${source.code},${matches(held, pattern, scope)})`);
}
