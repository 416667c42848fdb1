import { integerKinds } from "../runtime/integers.ts";
import { textWriterOf } from "../runtime/text.ts";
import type { Type } from "../types/type.ts";
import { cast, convert, converts } from "./conversions.ts";
import { type Fault, mismatch, missingMember } from "./faults.ts";
import { invoke } from "./invoke.ts";
import { arithmetic, isNumeric, wrapped } from "./numeric.ts";
import { argumentValues, bestMatch } from "./overloads.ts";
import type { Scope } from "./scope.ts";
import { byValue, type Value, value } from "./values.ts";

const comparisons: ReadonlyMap<string, string> = new Map([
  ["==", "==="],
  ["!=", "!=="],
  ["<", "<"],
  ["<=", "<="],
  [">", ">"],
  [">=", ">="],
]);
const promotions = ["int", "uint", "long", "ulong", "float", "double", "decimal"];

function promotedType(operands: readonly Value[], scope: Scope): Type | undefined {
  return promotions
    .map((keyword) => scope.registry.get(keyword))
    .find((type) => operands.every((operand) => converts(operand, type)));
}

function declaredOperator(operator: string, operands: readonly Value[], scope: Scope): Value | undefined {
  const candidates = new Set(operands.flatMap(({ type }) => type.lookup(`op_${operator}`)));
  const match = bestMatch([...candidates], operands.map(byValue));
  if (!match) return undefined;
  const result = invoke(match.member, undefined, argumentValues(match, scope), scope);
  return match.member.owner.keyword === "decimal" ? scope.folded(result, ...operands) : result;
}

function noOperator(operator: string, operands: readonly Value[]): Fault {
  const types = operands.map(({ type }) => type);
  const list = types.map((type) => type.display).join(", ");
  const defined = types.find((type) => type.kind === "struct" && !type.keyword && !type.isFromSource);
  return defined
    ? missingMember(defined, `operator ${operator}`, `(${list})`)
    : mismatch(`There is no operator ${operator} for ${list}.`, ...types);
}

/** The text that a value adds to a string. */
export function textCode(operand: Value, scope: Scope): string {
  const { type, code } = operand;
  if (type.keyword === "string" || type.kind === "null") return operand.isNotNull ? code : `(${code}??"")`;
  if (type.keyword === "void") throw mismatch("A method that returns nothing has no text.");
  return type.keyword === "int" ? `(""+${code})` : scope.call(textWriterOf(type), code);
}

export function unary(operator: string, operand: Value, scope: Scope): Value {
  const { type, code } = operand;
  if (type.kind === "nullable") {
    const held = scope.temporary();
    const inner = unary(operator, value(type.element, held), scope);
    return value(scope.registry.nullableOf(inner.type), `((${held}=${code})===null?null:${inner.code})`);
  }
  if (type.keyword === "bool" && operator === "!") return scope.folded(value(type, `(!${code})`), operand);
  if (type.kind === "enum" && operator === "~") return scope.folded(value(type, `(~${code})`), operand);
  const result =
    isNumeric(type) && type.keyword !== "decimal"
      ? signed(operator, operand, scope)
      : declaredOperator(operator, [operand], scope);
  if (!result) throw noOperator(operator, [operand]);
  return result;
}

function signed(operator: string, operand: Value, scope: Scope): Value | undefined {
  const { registry } = scope;
  // The smallest int and long are written as the negation of a number that is too large for them.
  if (operator === "-" && operand.constant === 2 ** 31 && operand.type.keyword === "uint")
    return scope.constant(registry.get("int"), -(2 ** 31));
  if (operator === "-" && operand.constant === 2n ** 63n) return scope.constant(registry.get("long"), -(2n ** 63n));
  const type =
    operator === "-" && operand.type.keyword === "uint"
      ? registry.get("long")
      : promotedType([value(operand.type, "")], scope)!;
  const promoted = convert(operand, type, scope);
  const kind = integerKinds.get(type.keyword!);
  if (operator === "+") return promoted;
  if (operator === "!" || (operator === "~" && !kind)) return undefined;
  const code = `(${operator}${promoted.code})`;
  return scope.folded(
    value(type, kind ? wrapped(kind, code, operator === "~" ? scope.with({ isChecked: false }) : scope) : code),
    promoted,
  );
}

export function binary(operator: string, left: Value, right: Value, scope: Scope): Value {
  const result =
    builtIn(operator, left, right, scope) ??
    declaredOperator(operator, [left, right], scope) ??
    general(operator, left, right, scope);
  if (!result) throw noOperator(operator, [left, right]);
  return result;
}

function builtIn(operator: string, left: Value, right: Value, scope: Scope): Value | undefined {
  const [a, b] = [left.type, right.type];
  if (
    operator === "+" &&
    (a.keyword === "string" || b.keyword === "string") &&
    (a.keyword ?? !a.lookup("op_+")[0]) &&
    (b.keyword ?? !b.lookup("op_+")[0])
  ) {
    return concatenation(left, right, scope);
  }
  if (a.kind === "nullable" || b.kind === "nullable") return lifted(operator, left, right, scope);
  if (isNumeric(a) && isNumeric(b)) return numeric(operator, left, right, scope);
  if (a.kind === "enum" || b.kind === "enum") return enumerated(operator, left, right, scope);
  if (a.keyword !== "bool" || b.keyword !== "bool") return undefined;
  if (operator === "&" || operator === "|" || operator === "^")
    return scope.folded(value(a, `((${left.code}${operator}${right.code})===1)`), left, right);
  const symbol = ["&&", "||"].includes(operator) ? operator : equality(operator);
  return symbol ? scope.folded(value(a, `(${left.code}${symbol}${right.code})`), left, right) : undefined;
}

function equality(operator: string): string | undefined {
  return operator === "==" || operator === "!=" ? `${operator}=` : undefined;
}

function concatenation(left: Value, right: Value, scope: Scope): Value {
  const type = scope.registry.get("string");
  if (typeof left.constant === "string" && typeof right.constant === "string")
    return scope.constant(type, left.constant + right.constant);
  return value(type, `(${textCode(left, scope)}+${textCode(right, scope)})`, true);
}

/** What is left when no type declares the operator: comparing references, and joining text. */
function general(operator: string, left: Value, right: Value, scope: Scope): Value | undefined {
  const types = [left.type, right.type];
  if (operator === "+" && types.some((type) => type.keyword === "string")) return concatenation(left, right, scope);
  const symbol = equality(operator);
  if (!symbol || !(types.some((type) => type.kind === "null") || types.every((type) => !type.isValueType)))
    return undefined;
  return value(scope.registry.get("bool"), `(${left.code}${symbol}${right.code})`);
}

function numeric(operator: string, left: Value, right: Value, scope: Scope): Value | undefined {
  const isShift = operator === "<<" || operator === ">>";
  const type = promotedType(isShift ? [left] : [left, right], scope);
  if (!type) return undefined;
  const a = convert(left, type, scope);
  const b = convert(right, isShift ? scope.registry.get("int") : type, scope);
  if (type.keyword === "decimal") return declaredOperator(operator, [a, b], scope);
  const comparison = comparisons.get(operator);
  if (comparison) return scope.folded(value(scope.registry.get("bool"), `(${a.code}${comparison}${b.code})`), a, b);
  const code = arithmetic(operator, type.keyword!, a.code, b, scope);
  return code ? scope.folded(value(type, code), a, b) : undefined;
}

function enumerated(operator: string, left: Value, right: Value, scope: Scope): Value | undefined {
  const int = scope.registry.get("int");
  if (![left, right].every(({ type }) => type.kind === "enum" || isNumeric(type))) return undefined;
  const result = numeric(operator, cast(left, int, scope), cast(right, int, scope), scope);
  if (!result || comparisons.has(operator) || (operator === "-" && left.type === right.type)) return result;
  return cast(result, left.type.kind === "enum" ? left.type : right.type, scope);
}

function lifted(operator: string, left: Value, right: Value, scope: Scope): Value | undefined {
  if (left.type.kind === "null" || right.type.kind === "null") return general(operator, left, right, scope);
  const [a, b] = [scope.temporary(), scope.temporary()] as const;
  const inner = binary(operator, value(left.type.withoutNullable, a), value(right.type.withoutNullable, b), scope);
  let whenNull = comparisons.has(operator) ? "false" : "null";
  if (equality(operator)) whenNull = `${a}${equality(operator)}${b}`;
  else if (inner.type.keyword === "bool" && (operator === "&" || operator === "|")) {
    const decisive = operator === "|";
    whenNull = `(${a}===${decisive}||${b}===${decisive}?${decisive}:null)`;
  }
  const type = comparisons.has(operator) ? inner.type : scope.registry.nullableOf(inner.type);
  return value(type, `(${a}=${left.code},${b}=${right.code},${a}===null||${b}===null?${whenNull}:${inner.code})`);
}

/** The new value for `x++` or `x--`. */
export function stepped(operator: string, operand: Value, scope: Scope): Value {
  const declared = declaredOperator(operator + operator, [operand], scope);
  return declared ?? binary(operator, operand, scope.constant(scope.registry.get("int"), 1), scope);
}
