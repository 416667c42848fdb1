import { inRange, longToIndex } from "../runtime/arrays.ts";
import type { ExpressionOf, Expression } from "../syntax/tree.ts";
import { type Member, Type } from "../types/type.ts";
import { convert, converts } from "./conversions.ts";
import { invalid, missingMember } from "./faults.ts";
import { invoke } from "./invoke.ts";
import { argumentValues, chooseOverload } from "./overloads.ts";
import { type Scope, typed } from "./scope.ts";
import { unknownQualifier } from "./unknown-names.ts";
import { type CallArgument, type Meaning, type Receiver, type Storage, type Value, value, variable } from "./values.ts";

export function visibleMembers(type: Type, name: string): Member[] {
  return type.lookup(name).filter((member) => !member.modifiers.has("explicit"));
}

/** Calls a member on a receiver, boxing it first if the member is inherited. */
export function invokeOn(
  member: Member,
  receiver: Receiver | undefined,
  values: readonly Value[],
  scope: Scope,
): Value {
  if (member.isStatic) return invoke(member, undefined, values, scope);
  if (!receiver) throw invalid(`${member.name} needs an instance of ${member.owner.display}.`);
  const { type } = receiver;
  const mustConvert =
    type !== member.owner &&
    (type.isValueType || type.keyword === "string" || (type.kind === "array" && member.owner.keyword === "object"));
  const result = invoke(member, mustConvert ? convert(receiver, member.owner, scope) : receiver, values, scope);
  return member.name === "GetType" && member.native ? { ...result, standsFor: type } : result;
}

export function simpleName(
  { name, typeArguments }: ExpressionOf<"name">,
  scope: Scope,
  isCalled: boolean,
): Meaning | undefined {
  const local = scope.find(name);
  if (local) return local;
  const types = typeArguments.map((type) => scope.type(type));
  const { owner } = scope.names;
  for (let type = owner; type; type = type.parts.outer) {
    const member = memberNamed(
      type,
      type === owner && scope.frame.hasSelf ? scope.self : undefined,
      name,
      types,
      scope,
      isCalled,
    );
    if (member) return member;
  }
  const container = isCalled ? undefined : scope.names.find(name, types);
  if (container !== undefined) return { kind: "container", container };
  return scope.names
    .staticImports()
    .map((type) => memberNamed(type, undefined, name, types, scope, isCalled))
    .find(Boolean);
}

export function memberAccess(syntax: ExpressionOf<"member">, scope: Scope, isCalled: boolean): Meaning {
  const { name } = syntax;
  const types = syntax.typeArguments.map((type) => scope.type(type));
  const target = qualifier(syntax.target, name, scope);
  if (target === undefined) {
    const missing = dottedName(syntax.target)!;
    const wellKnown = scope.registry.wellKnown(missing);
    const member = wellKnown && memberNamed(wellKnown, undefined, name, types, scope, isCalled);
    if (member) return member;
    throw unknownQualifier(missing, scope);
  }
  if (typeof target === "string" || target instanceof Type) {
    const member = target instanceof Type && memberNamed(target, undefined, name, types, scope, isCalled);
    if (member) return member;
    const container = scope.names.findIn(target, name, types);
    if (container !== undefined) return { kind: "container", container };
    throw target instanceof Type ? missingMember(target, name) : scope.missing(`${target}.${name}`);
  }
  const member = memberNamed(target.type, target, name, types, scope, isCalled);
  if (member) return member;
  if (!isCalled) throw missingMember(target.type, name);
  return { kind: "methods", name, owner: target.type, candidates: [], typeArguments: types, receiver: target };
}

export function receiverOf(syntax: Expression, scope: Scope): Receiver {
  return syntax.kind === "base" ? { ...scope.self, type: scope.self.type.base!, isBase: true } : scope.value(syntax);
}

/** What stands before a dot. Undefined if it is a dotted name that means nothing, so that a finding can give all of it. */
function qualifier(syntax: Expression, next: string, scope: Scope): Receiver | Type | string | undefined {
  if (syntax.kind === "base") return receiverOf(syntax, scope);
  if (syntax.kind === "name" && !scope.find(syntax.name)) {
    // In `Color Color`, the name is the type when a static member follows it.
    const type = scope.names.find(syntax.name, []);
    const owner = scope.names.owner;
    const [namesake] = owner ? [...owner.lookup(syntax.name), ...owner.lookup(`get_${syntax.name}`)] : [];
    const following =
      type instanceof Type && namesake?.result === type ? [...type.lookup(next), ...type.lookup(`get_${next}`)] : [];
    if (following.length > 0 && following.every((member) => member.isStatic)) return type;
  }
  if (isUnknown(syntax, scope)) return undefined;
  const meaning = scope.compiler.meaning(syntax, scope);
  if (meaning.kind === "container") return meaning.container;
  if (meaning.kind === "methods") throw invalid(`${meaning.name} is a method, and has no members.`);
  return meaning.kind === "storage" ? meaning.read(meaning.operands) : typed(meaning);
}

function isUnknown(syntax: Expression, scope: Scope): boolean {
  const [first, ...rest] = dottedName(syntax)?.split(".") ?? [];
  if (first === undefined) return false;
  let meaning = simpleName({ kind: "name", at: syntax.at, name: first, typeArguments: [] }, scope, false);
  for (const name of rest) {
    if (meaning?.kind !== "container" || meaning.container instanceof Type) break;
    const container = scope.names.findIn(meaning.container, name, []);
    meaning = container === undefined ? undefined : { kind: "container", container };
  }
  return meaning === undefined;
}

function dottedName(syntax: Expression): string | undefined {
  if ((syntax.kind !== "name" && syntax.kind !== "member") || syntax.typeArguments.length > 0) return undefined;
  if (syntax.kind === "name") return syntax.name;
  const start = dottedName(syntax.target);
  return start && `${start}.${syntax.name}`;
}

export function memberNamed(
  type: Type,
  receiver: Receiver | undefined,
  name: string,
  typeArguments: readonly Type[],
  scope: Scope,
  isCalled: boolean,
): Meaning | undefined {
  const members = visibleMembers(type, name);
  const [getter] = visibleMembers(type, `get_${name}`).filter((member) => member.parameters.length === 0);
  const [setter] = visibleMembers(type, `set_${name}`).filter((member) => member.parameters.length === 1);
  const methods = members.filter((member) => member.kind === "method");
  const accessor = getter ?? setter;
  // A property hides a field of a base class, and a stand-in's property replaces a field.
  const field = members.find((member) => member.kind === "field" && !accessor?.owner.ancestors.includes(member.owner));
  if (methods.length > 0 && (isCalled || !(field ?? accessor)))
    return { kind: "methods", name, owner: type, candidates: methods, typeArguments, receiver };
  const storedType = field?.result ?? getter?.result ?? setter?.parameters[0]!.type;
  if (!storedType || (isCalled && storedType.kind !== "delegate")) return undefined;
  if (field) return scope.compiler.field(field, receiver, scope);
  return accessors(name, storedType, getter, setter, accessor!.isStatic ? undefined : receiver, [], scope);
}

function accessors(
  name: string,
  type: Type,
  getter: Member | undefined,
  setter: Member | undefined,
  receiver: Receiver | undefined,
  keys: readonly Value[],
  scope: Scope,
): Storage {
  const access = (member: Member | undefined, operands: readonly string[], ...rest: Value[]): Value => {
    if (!member) throw missingMember((getter ?? setter)!.owner, name, rest.length > 0 ? " (to set)" : " (to get)");
    const values = keys.map((key, index) => ({ ...key, code: operands[index + 1]! }));
    return invokeOn(member, receiver && { ...receiver, code: operands[0]! }, [...values, ...rest], scope);
  };
  return {
    kind: "storage",
    type,
    operands: receiver ? [receiver.code, ...keys.map((key) => key.code)] : [],
    read: (operands) => access(getter, operands),
    write(operands, code) {
      const held = scope.temporary();
      return `(${access(setter, operands, value(type, `(${held}=${code})`)).code},${held})`;
    },
  };
}

export function element(target: Receiver, list: readonly CallArgument[], scope: Scope): Storage {
  const { type } = target;
  if (type.kind === "array") return arrayElement(target, list, scope);
  const setters = visibleMembers(type, "set_Item");
  const match = chooseOverload(type, "this[]", visibleMembers(type, "get_Item"), list);
  const getter = match.member;
  const setter = setters.find(({ parameters }) =>
    getter.parameters.every((key, index) => key.type === parameters[index]?.type),
  );
  return accessors("this[]", getter.result, getter, setter, target, argumentValues(match, scope), scope);
}

function arrayElement(array: Value, list: readonly CallArgument[], scope: Scope): Storage {
  if (list.length !== array.type.parts.rank) throw invalid(`This array takes ${array.type.parts.rank} indexes.`);
  const indexes = list.map(({ operand }) => arrayIndex(typed(operand), scope));
  return variable(array.type.element, [array.code, ...indexes], ([items, ...at]) => {
    const held = scope.temporary();
    if (at.length > 1) return `(${held}=${items}).items[${held}.offset([${at.join()}])]`;
    return `(${held}=${items})[${scope.call(inRange, at[0]!, `${held}.length`)}]`;
  });
}

export function arrayIndex(index: Value, scope: Scope): string {
  const int = scope.registry.get("int");
  return converts(index, int)
    ? convert(index, int, scope).code
    : scope.call(longToIndex, convert(index, scope.registry.get("long"), scope).code);
}
