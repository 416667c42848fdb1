import type { Implementation, TypeDefinition } from "./definition.ts";
import type { Registry } from "./registry.ts";
import { parseSignature, type Signature, splitGeneric } from "./signatures.ts";
import { bind, genericMember, type Member, type Type, type TypeBody } from "./type.ts";

export type Entry = readonly [Signature, NonNullable<TypeDefinition["members"]>[string]];

/** The members that a `TypeDefinition` gives to a type. */
export function definedBody(registry: Registry, definition: TypeDefinition, owner: Type): TypeBody {
  const bindings = bind(new Map(), splitGeneric(definition.name).typeArguments, owner.typeArguments);
  const entries = (): readonly Entry[] => registry.entriesOf(definition);

  const memberOf = ([signature, implementation]: Entry): Member =>
    genericMember(signature.typeParameters, (typeArguments) => {
      const own = bind(bindings, signature.typeParameters, typeArguments);
      const result = registry.parse(signature.result, own);
      let native: Implementation | undefined;
      const resolve = (): Implementation =>
        typeof implementation === "function"
          ? implementation
          : implementation.bind({ ...registry.host, registry, typeArguments: [...own.values()], result });
      return {
        kind: "method",
        name: signature.name,
        owner,
        modifiers: signature.modifiers,
        isStatic: signature.modifiers.has("static"),
        parameters: signature.parameters.map((parameter) => ({
          ...parameter,
          type: registry.parse(parameter.type, own),
        })),
        result,
        native: () => (native ??= resolve()),
      };
    });

  return {
    supertypes: () => [
      ...(definition.supertypes ?? []).map((text) => registry.parse(text, bindings)),
      registry.get(definition.values ? "System.Enum" : "object"),
    ],
    memberNames: () => entries().map(([signature]) => signature.name),
    members: (name) =>
      entries()
        .filter(([signature]) => signature.name === name)
        .map(memberOf),
  };
}

export function entriesOf({ name, members = {}, values = {} }: TypeDefinition): Entry[] {
  const constants = Object.entries(values).map(([key, value]) => [`const ${name} ${key}`, () => value] as const);
  return [...Object.entries(members), ...constants].map(([text, member]) => [parseSignature(text, name), member]);
}
