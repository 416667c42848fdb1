import { withArticle } from "../../base/index.ts";
import { Grid, newArray } from "../runtime/arrays.ts";
import { Anonymous, boxerOf } from "../runtime/objects.ts";
import type { Expression, ExpressionOf } from "../syntax/tree.ts";
import type { Members } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { store } from "./assignments.ts";
import { callArguments, callNamed } from "./calls.ts";
import { commonType, convert } from "./conversions.ts";
import { invalid, located, mismatch, missingMember } from "./faults.ts";
import { argumentCodes, defaultOf, functionOf, isSourceStruct } from "./invoke.ts";
import { arrayIndex, memberNamed } from "./members.ts";
import { argumentValues, arrayValue, chooseOverload } from "./overloads.ts";
import type { Scope } from "./scope.ts";
import { byValue, type CallArgument, type Untyped, type Value, value } from "./values.ts";

export function newObject(syntax: ExpressionOf<"new">, scope: Scope): Value {
  const type = scope.type(syntax.type);
  const created = construct(type, callArguments(syntax.arguments, scope), scope);
  return syntax.initializer ? initialized(created, syntax.initializer, scope) : created;
}

export function construct(type: Type, list: readonly CallArgument[], scope: Scope): Value {
  if (list.length === 0 && type.isValueType) return defaultOf(type, scope);
  if (list.length === 1 && (type.kind === "delegate" || type.kind === "nullable"))
    return convert(list[0]!.operand, type, scope);
  if (type.parts.declarations?.some(({ modifiers }) => modifiers.has("abstract")))
    throw invalid(`${type.display} is abstract.`);
  const match = chooseOverload(type, ".ctor", type.members(".ctor"), list);
  const codes = argumentCodes(match.member, argumentValues(match, scope), scope);
  if (match.member.source) codes.unshift(`new ${scope.unit.use(scope.compiler.allocator(type))}()`);
  return value(type, `${functionOf(match.member, scope)}(${codes.join()})`, true);
}

function initialized(created: Value, items: readonly Expression[], scope: Scope): Value {
  const target = value(created.type, scope.temporary(), created.isNotNull);
  const steps = items.map((item) => located(item.at, () => initialize(target, item, scope)).code);
  return value(created.type, `(${[`${target.code}=${created.code}`, ...steps, target.code].join()})`, true);
}

function initialize(target: Value, item: Expression, scope: Scope): Value {
  if (item.kind !== "assign") {
    const operands = (item.kind === "initializer" ? item.items : [item]).map((each) => byValue(scope.operand(each)));
    return callNamed(target, "Add", operands, scope);
  }
  const name = item.target.kind === "name" ? item.target.name : "";
  const storage = name
    ? memberNamed(target.type, target, name, [], scope, false)
    : scope.compiler.meaning(item.target, scope.with({ receiver: target }));
  if (storage?.kind !== "storage") throw missingMember(target.type, name);
  if (item.value.kind === "initializer") return initialized(storage.read(storage.operands), item.value.items, scope);
  return store(storage, scope.operand(item.value), scope);
}

export function newArrayOf({ type: typeSyntax, sizes, items }: ExpressionOf<"newArray">, scope: Scope): Value {
  if (!typeSyntax) {
    const operands = (items ?? []).map((item) => scope.operand(item));
    const element = commonType(operands);
    if (!element) throw invalid("The items of this array have no common type.");
    return arrayValue(
      scope.registry.arrayOf(element),
      operands.map((operand) => convert(operand, element, scope)),
      scope,
    );
  }
  const type = scope.type(typeSyntax);
  if (items) return arrayInitializer(items, scope).as(type);
  if (sizes.length !== type.parts.rank) throw invalid("This array needs its sizes or its items.");
  const lengths = sizes.map((size) => arrayIndex(scope.value(size), scope));
  const make = (length: string): string => {
    const array = scope.call(newArray(type.element), length);
    return isSourceStruct(type.element) ? `${array}.map(()=>${defaultOf(type.element, scope).code})` : array;
  };
  return value(
    type,
    lengths.length === 1
      ? make(lengths[0]!)
      : `(new ${scope.refer(Grid)}([${lengths.join()}],length=>${make("length")}))`,
    true,
  );
}

/** `{ 1, 2 }`, where an array is expected. */
export function arrayInitializer(items: readonly Expression[], scope: Scope): Untyped {
  return {
    kind: "untyped",
    fits: (type) => type.kind === "array",
    as(type) {
      if (type.kind !== "array") throw mismatch(`A list in braces is not ${withArticle(type.display)}.`, type);
      const lengths = [items.length];
      let level = items;
      while (lengths.length < type.parts.rank!) {
        const rows = level.map((row) => (row.kind === "initializer" ? row.items : undefined));
        if (rows.some((row) => !row || row.length !== rows[0]!.length))
          throw invalid("The rows of this array differ in length.");
        lengths.push(rows[0]?.length ?? 0);
        level = rows.flatMap((row) => row!);
      }
      const flat = arrayValue(
        type,
        level.map((item) => convert(scope.operand(item), type.element, scope)),
        scope,
      );
      return lengths.length === 1
        ? flat
        : value(type, `(new ${scope.refer(Grid)}([${lengths.join()}],()=>${flat.code}))`, true);
    },
  };
}

export function anonymous({ members }: ExpressionOf<"anonymous">, scope: Scope): Value {
  const values = members.map((member) => scope.value(member.value));
  const names = members.map(({ name }) => name);
  if (!names.every((name) => /^\w+$/.test(name))) throw invalid("Each member of an anonymous type needs a name.");
  const getters: Members = Object.fromEntries(
    names.map((name, index) => [`T${index} ${name}`, (self: Anonymous) => self.values[index]]),
  );
  const name = `{${names.join(" ")}}${names.length > 0 ? `<${names.map((_, index) => `T${index}`).join()}>` : ""}`;
  const type = scope.registry.synthetic(
    { name, members: getters },
    values.map((each) => each.type),
  );
  const shape = scope.refer(values.map((each, index) => ({ name: names[index], box: boxerOf(each.type) })));
  return value(type, `(new ${scope.refer(Anonymous)}(${shape},[${values.map(({ code }) => code).join()}]))`, true);
}
