import { castTo } from "../runtime/casts.ts";
import { asObjects, Boxed, charsOf, isBoxed, markItems } from "../runtime/objects.ts";
import type { Member, Type } from "../types/type.ts";
import { mismatch } from "./faults.ts";
import { copied, invoke } from "./invoke.ts";
import { constantFits, convertNumber, isNumeric, numericKeyword, widens } from "./numeric.ts";
import type { Scope } from "./scope.ts";
import { type Operand, type Value, value } from "./values.ts";

/** Found first and applied later, so that trying an overload generates nothing. */
type Conversion = (source: Value, scope: Scope) => Value;

const covariant = /^System\.(Collections\.Generic\.(IEnumerable|IEnumerator|IReadOnly(List|Collection))|Func)$|^\[\]$/;

/** Whether a reference to one type is a reference to the other, as it is. */
export function isSubtype(from: Type, to: Type): boolean {
  if (from.ancestors.includes(to)) return true;
  if (!covariant.test(to.name)) return false;
  const fits = (argument: Type, index: number): boolean =>
    argument === to.typeArguments[index] || (!argument.isValueType && isSubtype(argument, to.typeArguments[index]!));
  return from.ancestors.some(
    (type) =>
      type.name === to.name && type.typeArguments.length === to.typeArguments.length && type.typeArguments.every(fits),
  );
}

function relabel(to: Type): Conversion {
  return (source) => ({ ...source, type: to });
}

function numeric(to: Type): Conversion {
  return (source, scope) => {
    const code = convertNumber(source.code, numericKeyword(source.type)!, numericKeyword(to)!, scope);
    return code === source.code ? { ...source, type: to } : scope.folded(value(to, code), source);
  };
}

/** Applies a conversion to what a nullable holds. */
function lifted(inner: Conversion, to: Type): Conversion {
  return (source, scope) => {
    if (source.type.kind !== "nullable") return value(to, inner(source, scope).code);
    const held = scope.temporary();
    return value(to, `((${held}=${source.code})===null?null:${inner(value(source.type.element, held), scope).code})`);
  };
}

function toSupertype(to: Type): Conversion {
  return (source, scope) => {
    const { type, code } = source;
    if (isBoxed(type)) return value(to, `(new ${scope.refer(Boxed)}(${scope.refer(type)},${code}))`, true);
    const element = type.ancestor("System.Collections.Generic.IEnumerable")?.element;
    if (element && (type.keyword !== "string" || to.name.endsWith(".IEnumerable"))) {
      const items = type.keyword === "string" ? scope.call(charsOf, code) : code;
      if (to.typeArguments.length > 0) return value(to, items);
      const marked = scope.call(markItems, items, scope.refer(element));
      return value(to, to.name.endsWith(".IEnumerable") ? scope.call(asObjects, marked) : marked);
    }
    return value(to, copied(source, scope).code, source.isNotNull || type.isValueType);
  };
}

function standard(source: Value, to: Type): Conversion | undefined {
  const from = source.type;
  if (from === to) return copied;
  if (from.keyword === "void") return undefined;
  if (from.kind === "null") return to.acceptsNull ? relabel(to) : undefined;
  if (widens(from, to) || constantFits(source, to)) return numeric(to);
  if (to.kind === "nullable" || (from.kind === "nullable" && !to.isValueType)) {
    const inner = standard({ ...source, type: from.withoutNullable }, to.withoutNullable);
    return inner && lifted(inner, to);
  }
  return isSubtype(from, to) || to.keyword === "object" ? toSupertype(to) : undefined;
}

function standardExplicit(source: Value, to: Type): Conversion | undefined {
  const from = source.type;
  if (numericKeyword(from) && numericKeyword(to)) return numeric(to);
  if (from.kind === "nullable" || (from.isValueType && to.kind === "nullable")) {
    const plain = value(from.withoutNullable, "");
    const inner = implicitConversion(plain, to.withoutNullable) ?? explicitConversion(plain, to.withoutNullable);
    if (!inner || to.kind === "nullable") return inner && lifted(inner, to);
    return (nullable, scope) => inner(invoke(from.members("get_Value")[0]!, nullable, [], scope), scope);
  }
  const mayBe =
    isSubtype(to.withoutNullable, from) || from.kind === "interface" || (to.kind === "interface" && !from.isValueType);
  if (!mayBe) return undefined;
  return ({ code }, scope) => copied(value(to, scope.call(castTo(to, scope.registry), code)), scope);
}

function userDefined(source: Value, to: Type, isExplicit: boolean): Conversion | undefined {
  const names = isExplicit ? ["op_implicit", "op_explicit"] : ["op_implicit"];
  const owners = [...source.type.withoutNullable.ancestors, to.withoutNullable];
  const step = (from: Value, target: Type): Conversion | undefined =>
    standard(from, target) ?? (isExplicit && isNumeric(from.type) && isNumeric(target) ? numeric(target) : undefined);
  const input = (member: Member): Type => member.parameters[0]!.type;
  const exactness = (member: Member): number =>
    Number(input(member) === source.type) + 2 * Number(member.result === to);
  const [best] = owners
    .flatMap((owner) => names.flatMap((name) => owner.members(name)))
    .filter(
      (member) => member.parameters.length === 1 && step(source, input(member)) && step(value(member.result, ""), to),
    )
    .sort((a, b) => exactness(b) - exactness(a));
  if (!best) return undefined;
  return (operand, scope) => {
    const result = invoke(best, undefined, [step(operand, input(best))!(operand, scope)], scope);
    return step(result, to)!(result, scope);
  };
}

function implicitConversion(source: Value, to: Type): Conversion | undefined {
  return standard(source, to) ?? userDefined(source, to, false);
}

function explicitConversion(source: Value, to: Type): Conversion | undefined {
  return standardExplicit(source, to) ?? userDefined(source, to, true);
}

export function converts(operand: Operand, to: Type): boolean {
  return operand.kind === "untyped" ? operand.fits(to) : implicitConversion(operand, to) !== undefined;
}

export function typeConverts(from: Type, to: Type): boolean {
  return converts(value(from, ""), to);
}

export function convert(operand: Operand, to: Type, scope: Scope): Value {
  if (operand.kind === "untyped") return operand.as(to);
  const conversion = implicitConversion(operand, to);
  if (!conversion) throw mismatch(`${operand.type.display} does not convert to ${to.display}.`, operand.type, to);
  const converted = conversion(operand, scope);
  return to.keyword === "object" && operand.type.isFromSource ? { ...converted, standsFor: operand.type } : converted;
}

export function cast(operand: Operand, to: Type, scope: Scope): Value {
  const conversion = operand.kind === "value" && !converts(operand, to) && explicitConversion(operand, to);
  return conversion ? conversion(operand, scope) : convert(operand, to, scope);
}

/** The one of the operands' types that all of them convert to. */
export function commonType(operands: readonly Operand[]): Type | undefined {
  const types = operands.flatMap((operand) =>
    operand.kind === "value" && operand.type.kind !== "null" ? [operand.type] : [],
  );
  const candidates = [...new Set(types)].filter((type) => operands.every((operand) => converts(operand, type)));
  return candidates.find((type) => candidates.every((other) => typeConverts(other, type))) ?? candidates[0];
}
