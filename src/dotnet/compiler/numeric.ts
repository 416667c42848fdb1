import { Decimal } from "../runtime/decimal.ts";
import {
  divide,
  divideLong,
  fit,
  type IntegerKind,
  integerKinds,
  narrow,
  remainder,
  remainderLong,
  truncate,
} from "../runtime/integers.ts";
import type { Type } from "../types/type.ts";
import type { Scope } from "./scope.ts";
import type { Value } from "./values.ts";

/** The keyword of a number's type. An enum counts as its `int`. */
export function numericKeyword(type: Type): string | undefined {
  if (type.kind === "enum") return "int";
  return isNumeric(type) ? type.keyword : undefined;
}

export function isNumeric({ keyword = "" }: Type): boolean {
  return integerKinds.has(keyword) || keyword === "float" || keyword === "double" || keyword === "decimal";
}

export function widens(from: Type, to: Type): boolean {
  if (!isNumeric(from) || !isNumeric(to) || to.keyword === "char") return false;
  const source = integerKinds.get(from.keyword!);
  const target = integerKinds.get(to.keyword!);
  if (!source) return from.keyword === "float" && to.keyword === "double";
  return !target || (target.min <= source.min && target.max >= source.max);
}

/** `byte b = 5` is allowed because the constant fits. */
export function constantFits({ type, constant }: Value, to: Type): boolean {
  if (constant === undefined) return false;
  if (to.kind === "enum") return constant === 0 && type.keyword === "int";
  const target = to.keyword === "char" ? undefined : integerKinds.get(to.keyword ?? "");
  if (!target || !(type.keyword === "int" || (type.keyword === "long" && to.keyword === "ulong"))) return false;
  return (constant as number) >= target.min && (constant as number) <= target.max;
}

/** Cuts a whole number down to the bits of its type, or throws in a checked context. */
export function wrapped(kind: IntegerKind, code: string, scope: Scope): string {
  if (scope.around.isChecked) return scope.call(narrow, code, scope.refer(kind));
  const { bits, isSigned } = kind;
  if (bits === 64) return `BigInt.as${isSigned ? "Int" : "Uint"}N(64,${code})`;
  if (bits === 32) return isSigned ? `((${code})|0)` : `((${code})>>>0)`;
  return isSigned ? `((${code})<<${32 - bits}>>${32 - bits})` : `((${code})&${kind.max})`;
}

export function convertNumber(code: string, from: string, to: string, scope: Scope): string {
  if (from === to) return code;
  const source = integerKinds.get(from);
  const target = integerKinds.get(to);
  if (to === "decimal")
    return source
      ? scope.call(Decimal.fromInteger, code)
      : scope.call(Decimal.fromDouble, code, from === "float" ? "7" : "15");
  if (!target) {
    const double = from === "decimal" ? `${code}.toNumber()` : source?.bits === 64 ? `Number(${code})` : code;
    return to === "float" ? `Math.fround(${double})` : double;
  }
  if (from === "decimal") return scope.call(fit, `${code}.toInteger()`, scope.refer(target));
  if (!source) {
    if (scope.around.isChecked) return scope.call(narrow, `Math.trunc(${code})`, scope.refer(target));
    return wrapped(target, scope.call(truncate, code, scope.refer(target)), scope);
  }
  const resized = target.bits === 64 && source.bits < 64 ? `BigInt(${code})` : code;
  if (target.min <= source.min && target.max >= source.max) return resized;
  const isCut = source.bits === 64 && target.bits < 64 && !scope.around.isChecked;
  return wrapped(target, isCut ? `Number(BigInt.asIntN(32,${code}))` : resized, scope);
}

/** `+ - * / % & | ^ << >>` on operands that have been promoted to `keyword`, which is not decimal. */
export function arithmetic(
  operator: string,
  keyword: string,
  left: string,
  right: Value,
  scope: Scope,
): string | undefined {
  const plain = `${left}${operator}${right.code}`;
  const kind = integerKinds.get(keyword);
  if (!kind) return "+-*/%".includes(operator) ? `${keyword === "float" ? "Math.fround" : ""}(${plain})` : undefined;
  const isLong = kind.bits === 64;
  const unchecked = scope.with({ isChecked: false });
  switch (operator) {
    case "*":
      return wrapped(kind, isLong || scope.around.isChecked ? plain : `Math.imul(${left},${right.code})`, scope);
    case "+":
    case "-":
      return wrapped(kind, plain, scope);
    case "/":
    case "%": {
      const guarded = operator === "/" ? (isLong ? divideLong : divide) : isLong ? remainderLong : remainder;
      const code = (right.constant as number) > 0 ? `(${plain})` : scope.call(guarded, left, right.code);
      return isLong ? code : wrapped(kind, code, unchecked);
    }
    case "<<":
    case ">>":
      if (isLong) return wrapped(kind, `${left}${operator}BigInt(${right.code}&63)`, unchecked);
      return wrapped(kind, operator === ">>" && !kind.isSigned ? `${left}>>>${right.code}` : plain, unchecked);
    default:
      return "&|^".includes(operator) ? wrapped(kind, plain, unchecked) : undefined;
  }
}
