import { withArticle } from "../../base/index.ts";
import { notNull } from "../runtime/exceptions.ts";
import type { Argument, Expression, ExpressionOf } from "../syntax/tree.ts";
import type { Member, Type } from "../types/type.ts";
import { converts, isSubtype } from "./conversions.ts";
import { invalid, mismatch } from "./faults.ts";
import { signatureOf } from "./inference.ts";
import { defaultOf, invoke } from "./invoke.ts";
import { invokeOn, visibleMembers } from "./members.ts";
import { argumentValues, bestMatch, chooseOverload, type Match, noMatch } from "./overloads.ts";
import { type Scope, typed } from "./scope.ts";
import {
  byValue,
  type CallArgument,
  type Methods,
  type Operand,
  type Storage,
  type Untyped,
  type Value,
  value,
} from "./values.ts";

export function call(syntax: ExpressionOf<"call">, scope: Scope): Value {
  const [first] = syntax.arguments;
  if (syntax.target.kind === "name" && syntax.target.name === "nameof" && first && "name" in first.value) {
    return scope.constant(scope.registry.get("string"), first.value.name);
  }
  const target = scope.compiler.meaning(syntax.target, scope, true);
  const list = callArguments(syntax.arguments, scope);
  if (target.kind === "methods") {
    const isInvoke = target.name === "Invoke" && target.receiver?.type.kind === "delegate";
    return isInvoke ? callDelegate(target.receiver!, list, scope) : callMethods(target, list, scope);
  }
  if (target.kind === "container") throw invalid("A type cannot be called.");
  return callDelegate(target.kind === "storage" ? target.read(target.operands) : typed(target), list, scope);
}

function callDelegate(delegate: Value, list: readonly CallArgument[], scope: Scope): Value {
  const signature = signatureOf(delegate.type);
  if (!signature) throw mismatch(`A value of type ${delegate.type.display} cannot be called.`, delegate.type);
  const values = argumentValues(chooseOverload(delegate.type, "Invoke", [signature], list), scope);
  return value(signature.result, `${scope.call(notNull, delegate.code)}(${values.map(({ code }) => code).join()})`);
}

export function callNamed(receiver: Value, name: string, list: readonly CallArgument[], scope: Scope): Value {
  const candidates = visibleMembers(receiver.type, name);
  return callMethods(
    { kind: "methods", name, owner: receiver.type, candidates, typeArguments: [], receiver },
    list,
    scope,
  );
}

function callMethods(methods: Methods, list: readonly CallArgument[], scope: Scope): Value {
  const match = resolve(methods, list, scope);
  if (!match) throw noMatch(methods.owner, methods.name, methods.candidates, list);
  const { member } = match;
  const values = argumentValues(match, scope);
  return member.modifiers.has("local")
    ? invoke(member, undefined, values, scope)
    : invokeOn(member, methods.receiver, values, scope);
}

function resolve(
  { name, candidates, typeArguments, receiver }: Methods,
  list: readonly CallArgument[],
  scope: Scope,
): Match | undefined {
  const isUsable = (member: Member): boolean =>
    member.isStatic || receiver !== undefined || member.modifiers.has("local");
  const match = bestMatch(candidates.filter(isUsable), list, typeArguments);
  if (match || !receiver) return match;
  const extensions = scope.names.extensionClasses(name).flatMap((type) => type.members(name));
  return bestMatch(
    extensions.filter((member) => member.modifiers.has("extension")),
    [byValue(receiver), ...list],
    typeArguments,
  );
}

/** A method's name, used as a delegate. */
export function methodGroup(methods: Methods, scope: Scope): Untyped {
  const argumentsOf = ({ parameters }: Member, names: readonly string[] = []): CallArgument[] =>
    parameters.map(({ type, passing }, index) => ({ ...byValue(value(type, names[index] ?? "")), passing }));
  const resultFor = (types: readonly Type[]): Type | undefined =>
    resolve(
      methods,
      types.map((type) => byValue(value(type, ""))),
      scope,
    )?.member.result;
  return {
    kind: "untyped",
    resultFor,
    fits(type) {
      const signature = signatureOf(type);
      const result = signature && resolve(methods, argumentsOf(signature), scope)?.member.result;
      return (
        result !== undefined &&
        (result === signature!.result || (!result.isValueType && isSubtype(result, signature!.result)))
      );
    },
    as(type) {
      const signature = signatureOf(type);
      if (!signature) throw mismatch(`${methods.name} is a method, not ${withArticle(type.display)}.`, type);
      const inner = scope.inner(signature.result, true);
      const names = signature.parameters.map(() => scope.compiler.linker.newName("v"));
      const list = argumentsOf(signature, names);
      const { receiver } = methods;
      const result = callMethods({ ...methods, receiver: receiver && { ...receiver, code: "target" } }, list, inner);
      if (!converts(result, signature.result))
        throw mismatch(`${methods.name} does not return ${signature.result.display}.`, result.type);
      return value(
        type,
        `(target=>(${names.join()})=>${inner.finish(`return ${result.code}`)})(${receiver?.code ?? ""})`,
        true,
      );
    },
  };
}

export function callArguments(list: readonly Argument[], scope: Scope): CallArgument[] {
  return list.map(({ name, passing, value: syntax }) => ({
    name,
    passing,
    operand: passing === "value" ? scope.operand(syntax) : reference(syntax, scope),
  }));
}

function reference(syntax: Expression, scope: Scope): Operand {
  const isDiscard = syntax.kind === "name" && syntax.name === "_" && !scope.find("_");
  if (syntax.kind === "declare" || isDiscard) {
    const declare = (type: Type): Value => {
      const name = syntax.kind === "declare" && syntax.name !== "_" ? syntax.name : "<discard>";
      return value(type, scope.declare(name, type, defaultOf(type, scope).code, true).ref!);
    };
    return syntax.kind === "declare" && syntax.type
      ? declare(scope.type(syntax.type))
      : { kind: "untyped", fits: () => true, as: declare };
  }
  const storage = storageOf(syntax, scope);
  if (storage.ref) return value(storage.type, storage.ref);
  const names = storage.operands.map(() => scope.compiler.linker.newName("v"));
  const accessors = `{get value(){return ${storage.read(names).code}},set value(given){${storage.write(names, "given")}}}`;
  return value(storage.type, `((${names.join()})=>(${accessors}))(${storage.operands.join()})`);
}

export function storageOf(syntax: Expression, scope: Scope): Storage {
  const meaning = scope.compiler.meaning(syntax, scope);
  if (meaning.kind !== "storage") throw invalid("Only a variable, field, property or element can be given a value.");
  return meaning;
}
