import { type MemberSyntax, namedType, type ParameterSyntax, type TypeDeclaration } from "../syntax/tree.ts";
import { Names } from "./names.ts";
import type { Registry } from "./registry.ts";
import { genericMember, type Member, type Parameter, type Type, type TypeBody } from "./type.ts";

/** The members that C# gives to a type, in one declaration or in several partial ones. */
export function sourceBody(registry: Registry, declarations: readonly TypeDeclaration[], owner: Type): TypeBody {
  const parts = declarations.map((declaration) => ({ declaration, names: Names.inside(registry, owner, declaration) }));
  const all = parts.flatMap(({ declaration, names }) => declaration.members.map((syntax) => ({ syntax, names })));
  const constructors = all.flatMap(({ syntax }) =>
    syntax.kind === "method" && syntax.name === ".ctor" ? [syntax] : [],
  );
  if (owner.kind === "struct" || (owner.kind === "class" && constructors.length === 0)) {
    all.push({ syntax: defaultConstructor(declarations[0]!), names: parts[0]!.names });
  }
  // A partial method's declaration gives way to its implementation.
  const members = all.filter(
    ({ syntax }) =>
      !(
        isBarePartial(syntax) && all.some((other) => other.syntax.name === syntax.name && !isBarePartial(other.syntax))
      ),
  );
  return {
    supertypes() {
      if (owner.kind === "enum") return [registry.get("System.Enum")];
      const listed = parts.flatMap(({ declaration, names }) =>
        declaration.supertypes.map((type) => names.resolve(type)),
      );
      // An absent interface takes nothing away from a class, as an absent base class does.
      const known = listed.filter((type) => type.kind !== "missing" || !/^I[A-Z]/.test(type.shortName));
      return [...known, registry.get("object")];
    },
    memberNames: () => members.map(({ syntax }) => syntax.name),
    members: (name) =>
      members.filter(({ syntax }) => syntax.name === name).map(({ syntax, names }) => memberOf(syntax, names, owner)),
  };
}

function isBarePartial(syntax: MemberSyntax): boolean {
  return syntax.kind === "method" && syntax.modifiers.has("partial") && !syntax.body;
}

function defaultConstructor({ at }: TypeDeclaration): MemberSyntax {
  const body = { block: { kind: "block" as const, at, statements: [] } };
  return {
    kind: "method",
    at,
    name: ".ctor",
    modifiers: new Set(["public"]),
    type: namedType("void"),
    typeParameters: [],
    parameters: [],
    body,
  };
}

export function memberOf(syntax: MemberSyntax, outer: Names, owner: Type): Member {
  const { typeParameters, parameters } = syntax.kind === "method" ? syntax : { typeParameters: [], parameters: [] };
  const modifiers = new Set(syntax.modifiers);
  if (parameters[0]?.isThis) modifiers.add("extension");
  if (syntax.kind === "method" && syntax.explicitInterface) modifiers.add("explicit");
  return genericMember(typeParameters, (typeArguments) => {
    const names = outer.with(typeParameters, typeArguments);
    return {
      kind: syntax.kind,
      name: syntax.name,
      owner,
      modifiers,
      isStatic: modifiers.has("static") || modifiers.has("const"),
      parameters: parameters.map((parameter) => parameterOf(parameter, names)),
      result: names.resolve(syntax.type),
      source: { syntax, names },
    };
  });
}

function parameterOf(syntax: ParameterSyntax, names: Names): Parameter {
  return { ...syntax, type: names.resolve(syntax.type ?? namedType("var")) };
}
