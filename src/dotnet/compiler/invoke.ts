import type { CurrentMethod } from "../library/resources.ts";
import { argumentNotNull, notNull } from "../runtime/exceptions.ts";
import { copyStruct, zeroOf } from "../runtime/objects.ts";
import type { Member, Type } from "../types/type.ts";
import { unsupported } from "./faults.ts";
import type { Scope } from "./scope.ts";
import { type Receiver, type Value, value } from "./values.ts";

/** Calls a member with arguments that have its parameters' types already. */
export function invoke(member: Member, receiver: Receiver | undefined, values: readonly Value[], scope: Scope): Value {
  if (member.modifiers.has("const")) return scope.constant(member.result, member.native!()());
  if (member.isStatic && member.owner.name === "System.Reflection.MethodBase") {
    const current: CurrentMethod = { name: scope.unit.memberName ?? "", owner: scope.names.owner };
    return value(member.result, scope.refer(current), true);
  }
  const codes = argumentCodes(member, values, scope);
  if (member.isStatic || !receiver) return value(member.result, `${functionOf(member, scope)}(${codes.join()})`);

  const self = receiver.isNotNull || receiver.type.isValueType ? receiver.code : scope.call(notNull, receiver.code);
  const isDirect = receiver.isBase || (member.owner.kind === "interface" && receiver.type.kind !== "interface");
  const slot = isDirect ? undefined : scope.compiler.slot(member, scope.unit);
  if (!slot) return value(member.result, `${functionOf(member, scope)}(${[self, ...codes].join()})`);
  const held = scope.temporary();
  const fallback = member.native ? `??${functionOf(member, scope)}` : "";
  return value(member.result, `((${held}=${self})[${scope.refer(slot)}]${fallback})(${[held, ...codes].join()})`);
}

export function argumentCodes(member: Member, values: readonly Value[], scope: Scope): string[] {
  return values.map(({ code, isNotNull, constant, standsFor }, index) => {
    const { refusesNull, name } = member.parameters[index]!;
    const { definition } = member.owner.parts;
    if (standsFor && definition?.serializes?.includes(name)) scope.unit.use(scope.compiler.serialized(standsFor));
    const lacking = constant === undefined ? undefined : definition?.unsupportedIn?.(name, constant);
    if (lacking) throw unsupported(lacking);
    return refusesNull && !isNotNull ? scope.call(argumentNotNull, code, scope.refer(name)) : code;
  });
}

export function functionOf(member: Member, scope: Scope): string {
  if (member.native) return scope.refer(member.native());
  // A local function's JavaScript name is kept in its scope, under a name that no identifier can have.
  const local = member.modifiers.has("local") && scope.find(`${member.name}()`);
  return local ? (local as Value).code : scope.unit.use(scope.compiler.method(member));
}

export function defaultOf(type: Type, scope: Scope): Value {
  if (!isSourceStruct(type)) return scope.constant(type, zeroOf(type));
  return value(type, `(new ${scope.unit.use(scope.compiler.allocator(type))}())`);
}

/** A struct written in C# can be changed, so it is copied wherever it is stored or passed. */
export function copied(source: Value, scope: Scope): Value {
  return isSourceStruct(source.type.withoutNullable) ? value(source.type, scope.call(copyStruct, source.code)) : source;
}

export function isSourceStruct(type: Type): boolean {
  return type.kind === "struct" && type.isFromSource;
}
