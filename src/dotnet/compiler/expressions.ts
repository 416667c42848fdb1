import { Decimal } from "../runtime/decimal.ts";
import { raise } from "../runtime/exceptions.ts";
import { align, formatterOf } from "../runtime/text.ts";
import { type Expression, type ExpressionOf, type Hole, typeText } from "../syntax/tree.ts";
import { Type } from "../types/type.ts";
import { assignment, coalesce, step } from "./assignments.ts";
import { call, callArguments, methodGroup } from "./calls.ts";
import { cast, commonType, convert } from "./conversions.ts";
import { anonymous, arrayInitializer, newArrayOf, newObject } from "./creation.ts";
import { invalid, located, unsupported } from "./faults.ts";
import { defaultOf } from "./invoke.ts";
import { lambda } from "./lambdas.ts";
import { element, memberAccess, receiverOf, simpleName } from "./members.ts";
import { binary, textCode, unary } from "./operators.ts";
import { asType, isExpression } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import { unknownName } from "./unknown-names.ts";
import { type Meaning, type Operand, type Untyped, type Value, value } from "./values.ts";

const mostEffort = 200_000;

export function operandOf(syntax: Expression, scope: Scope): Operand {
  return located(syntax.at, () => {
    const meaning = scope.compiler.meaning(syntax, scope);
    if (meaning.kind === "storage") return meaning.read(meaning.operands);
    if (meaning.kind === "methods") return methodGroup(meaning, scope);
    if (meaning.kind !== "container") return meaning;
    throw invalid(
      `${meaning.container instanceof Type ? meaning.container.display : meaning.container} is not a value.`,
    );
  });
}

export function meaningOf(syntax: Expression, scope: Scope, isCalled = false): Meaning {
  return located(syntax.at, () => {
    if (++scope.unit.effort > mostEffort) throw unsupported("a method this large, or lambdas nested this deep");
    return dispatch(syntax, scope, isCalled);
  });
}

export function condition(syntax: Expression, scope: Scope): string {
  return located(syntax.at, () => convert(scope.operand(syntax), scope.registry.get("bool"), scope).code);
}

function dispatch(syntax: Expression, scope: Scope, isCalled: boolean): Meaning {
  const { registry } = scope;
  switch (syntax.kind) {
    case "literal":
      return literal(syntax, scope);
    case "interpolated": {
      const parts = syntax.parts.map((part) => (typeof part === "string" ? scope.refer(part) : hole(part, scope)));
      return value(registry.get("string"), `(${parts.join("+")})`, true);
    }
    case "name": {
      const meaning = simpleName(syntax, scope, isCalled);
      if (!meaning) throw unknownName(syntax.name, scope);
      return meaning;
    }
    case "member":
      return memberAccess(syntax, scope, isCalled);
    case "type": {
      const container = scope.names.container(syntax.type);
      if (container === undefined) throw scope.missing(typeText(syntax.type));
      return { kind: "container", container };
    }
    case "this":
    case "base":
      return scope.self;
    case "receiver":
      if (!scope.around.receiver) throw invalid("Something must stand before this.");
      return scope.around.receiver;
    case "call":
      return call(syntax, scope);
    case "index":
      return element(receiverOf(syntax.target, scope), callArguments(syntax.arguments, scope), scope);
    case "ifNotNull":
      return ifNotNull(syntax, scope);
    case "unary":
      return unary(syntax.operator, scope.value(syntax.operand), scope);
    case "step":
      return step(syntax, scope);
    case "binary":
      if (syntax.operator === "??") return coalesce(scope.value(syntax.left), scope.operand(syntax.right), scope);
      return binary(syntax.operator, scope.value(syntax.left), scope.value(syntax.right), scope);
    case "assign":
      return assignment(syntax, scope);
    case "conditional":
      return conditional(syntax, scope);
    case "cast":
      return cast(scope.operand(syntax.operand), scope.type(syntax.type), scope);
    case "as":
      return value(scope.type(syntax.type), asType(scope.value(syntax.operand), scope.type(syntax.type), scope));
    case "is":
      return isExpression(scope.value(syntax.operand), syntax.pattern, scope);
    case "new":
      return newObject(syntax, scope);
    case "newArray":
      return newArrayOf(syntax, scope);
    case "anonymous":
      return anonymous(syntax, scope);
    case "initializer":
      return arrayInitializer(syntax.items, scope);
    case "lambda":
      return lambda(syntax, scope);
    case "typeof": {
      const standsFor = scope.type(syntax.type);
      return { ...value(registry.get("System.Type"), scope.refer(standsFor), true), standsFor };
    }
    case "default":
      return syntax.type ? defaultOf(scope.type(syntax.type), scope) : ofAnyType((type) => defaultOf(type, scope));
    case "checked":
      return scope.with({ isChecked: syntax.isChecked }).operand(syntax.operand);
    case "throw": {
      const code = scope.call(raise, thrown(syntax.value, scope));
      return ofAnyType((type) => value(type, code));
    }
    case "declare":
      throw invalid("A variable can be declared here only after out.");
    default:
      throw unsupported(syntax.what);
  }
}

export function thrown(syntax: Expression, scope: Scope): string {
  return convert(scope.operand(syntax), scope.registry.get("Exception"), scope).code;
}

function ofAnyType(as: (type: Type) => Value): Untyped {
  return { kind: "untyped", fits: () => true, as };
}

function literal({ type, value: constant }: ExpressionOf<"literal">, scope: Scope): Value {
  if (type === "null") return scope.constant(scope.registry.null, null);
  if (type !== "decimal") return scope.constant(scope.registry.get(type), constant);
  const decimal = Decimal.fromText(String(constant));
  if (!decimal) throw invalid("This number is too large for a decimal.");
  return scope.constant(scope.registry.get(type), decimal);
}

function hole({ value: syntax, alignment, format }: Hole, scope: Scope): string {
  const operand = scope.value(syntax);
  const text =
    format === undefined
      ? textCode(operand, scope)
      : scope.call(formatterOf(operand.type), operand.code, scope.refer(format), "null");
  return alignment
    ? scope.call(align, text, convert(scope.value(alignment), scope.registry.get("int"), scope).code)
    : text;
}

function ifNotNull({ target, rest }: ExpressionOf<"ifNotNull">, scope: Scope): Value {
  const source = scope.value(target);
  const held = scope.temporary();
  const { type, code } = scope.with({ receiver: value(source.type.withoutNullable, held, true) }).value(rest);
  return value(
    type.keyword === "void" ? type : scope.registry.nullableOf(type),
    `((${held}=${source.code})===null?null:${code})`,
  );
}

function conditional(syntax: ExpressionOf<"conditional">, scope: Scope): Value {
  const test = convert(scope.operand(syntax.condition), scope.registry.get("bool"), scope);
  const branches = [scope.operand(syntax.whenTrue), scope.operand(syntax.whenFalse)];
  const type = commonType(branches);
  if (!type) throw invalid("The two results of ?: have no common type.");
  const [whenTrue, whenFalse] = branches.map((branch) => convert(branch, type, scope)) as [Value, Value];
  const result = value(
    type,
    `(${test.code}?${whenTrue.code}:${whenFalse.code})`,
    whenTrue.isNotNull && whenFalse.isNotNull,
  );
  return scope.folded(result, test, whenTrue, whenFalse);
}
