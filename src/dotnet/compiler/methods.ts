import { Enumerator, lazySequence } from "../runtime/enumeration.ts";
import { adopt } from "../runtime/objects.ts";
import { type Body, contains, type FieldSyntax, type MethodSyntax } from "../syntax/tree.ts";
import type { Member, Type } from "../types/type.ts";
import { store } from "./assignments.ts";
import { callArguments } from "./calls.ts";
import { invalid, located, missingMember, missingType, unsupported } from "./faults.ts";
import { argumentCodes, functionOf } from "./invoke.ts";
import type { Unit } from "./linker.ts";
import { argumentValues, chooseOverload } from "./overloads.ts";
import { type Compiler, newFrame, Scope } from "./scope.ts";
import { itemTypeOf, returned, statementOf, yields } from "./statements.ts";
import type { Storage } from "./values.ts";

export function bodyOf(body: Body, scope: Scope): string {
  if ("value" in body) return returned(body.value, scope);
  const { result } = scope.frame;
  if (!result || !yields(body.block)) return statementOf(body.block, scope);
  const sequenceItem = itemTypeOf(result, scope);
  const item = sequenceItem ?? itemTypeOf(result, scope, "Enumerator");
  const inner = scope.inner(result, scope.frame.isTrial).with({ yields: item });
  const sequence = scope.call(lazySequence, `function*()${inner.finish(statementOf(body.block, inner))}`);
  return `return ${sequenceItem ? sequence : `new ${scope.refer(Enumerator)}(${sequence})`};`;
}

/** The scope in which a member's own code is compiled. */
export function scopeOf(member: Member, compiler: Compiler, unit: Unit): Scope {
  const { syntax, names } = member.source!;
  unit.memberName ??= member.name;
  const referenced = new Set<string>();
  contains(syntax, ({ passing, value }) => {
    const name = (passing === "out" || passing === "ref") && (value as { name?: string } | undefined)?.name;
    if (name) referenced.add(name);
    return false;
  });
  return new Scope(compiler, unit, names, newFrame(member.result, !member.isStatic, referenced));
}

/** A method's function. `prologue` gives what must run first. */
export function methodCode(member: Member, scope: Scope, prologue: string): string {
  const { body, chain } = member.source!.syntax as MethodSyntax;
  if (member.modifiers.has("async")) throw unsupported("async");
  if (!body && !member.modifiers.has("partial")) throw missingMember(member.owner, member.name, " (its body)");
  const parameters = member.parameters.map(({ name, type, passing }) =>
    scope.parameter(name, type, passing !== "value"),
  );
  const head = `function ${scope.unit.name}(${[...(member.isStatic ? [] : ["self"]), ...parameters].join()})`;
  if (member.name !== ".ctor") return head + scope.finish(prologue + (body ? bodyOf(body, scope) : ""));

  const fields = chain?.to === "this" ? [] : instanceFields(member.owner).map((field) => initializerOf(field, scope));
  const start = prologue + fields.join("") + chainedCall(member.owner, chain, scope);
  return head + scope.finish(`${start}(()=>{${bodyOf(body!, scope)}})();return self;`);
}

export function instanceFields(type: Type): Member[] {
  return type.isFromSource ? type.allMembers().filter((member) => member.kind === "field" && !member.isStatic) : [];
}

function initializerOf(field: Member, constructor: Scope): string {
  return (field.source!.syntax as FieldSyntax).value
    ? fieldInitializer(field, scopeOf(field, constructor.compiler, constructor.unit))
    : "";
}

export function fieldInitializer(field: Member, scope: Scope): string {
  const { at, value = { kind: "default", at } } = field.source!.syntax as FieldSyntax;
  return scope.recovering(() =>
    located(at, () => {
      const storage = scope.compiler.field(field, field.isStatic ? undefined : scope.self, scope) as Storage;
      return scope.finish(`${store(storage, scope.operand(value), scope).code};`);
    }),
  );
}

function chainedCall(owner: Type, chain: MethodSyntax["chain"], scope: Scope): string {
  const target = chain?.to === "this" ? owner : owner.base;
  if (!target) throw invalid(`${owner.display} cannot have a constructor.`);
  if (target.keyword === "object") return "";
  if (target.kind === "missing") throw missingType(target.name);
  const match = chooseOverload(target, ".ctor", target.members(".ctor"), callArguments(chain?.arguments ?? [], scope));
  const { member } = match;
  const codes = argumentCodes(member, argumentValues(match, scope), scope);
  const called = functionOf(member, scope);
  return `${member.source ? `${called}(${["self", ...codes].join()})` : scope.call(adopt, "self", `${called}(${codes.join()})`)};`;
}
