import type { Concrete } from "./concrete.ts";
import { expressions, modifiersOf, readMethod, readVariables, typeParametersOf } from "./read-statements.ts";
import { readType } from "./read-types.ts";
import {
  type Expression,
  type FieldSyntax,
  type MemberSyntax,
  type MethodSyntax,
  namedType,
  type NamespaceSyntax,
  type TypeDeclaration,
  typeText,
  type Using,
} from "./tree.ts";

const typeKinds: Readonly<Record<string, TypeDeclaration["kind"]>> = {
  class_declaration: "class",
  struct_declaration: "struct",
  interface_declaration: "interface",
  enum_declaration: "enum",
  delegate_declaration: "delegate",
};

export function readFile(root: Concrete): TypeDeclaration[] {
  return readNamespace(root.named, "", undefined);
}

function readNamespace(
  nodes: readonly Concrete[],
  name: string,
  parent: NamespaceSyntax | undefined,
): TypeDeclaration[] {
  const usings = nodes.filter((node) => node.type === "using_directive").map(readUsing);
  const namespace: NamespaceSyntax = { name, usings, parent };
  const types: TypeDeclaration[] = [];
  for (const [index, node] of nodes.entries()) {
    if (node.type in typeKinds) types.push(readTypeDeclaration(node, namespace));
    if (!node.type.endsWith("namespace_declaration")) continue;
    const inner = (name && `${name}.`) + typeText(readType(node.get("name")));
    const body = node.optional("body");
    types.push(...readNamespace(body?.named ?? nodes.slice(index + 1), inner, namespace));
    if (!body) break;
  }
  return types;
}

function readUsing(node: Concrete): Using {
  const alias = node.child("=") && node.get("name").name;
  return { alias, isStatic: node.child("static") !== undefined, target: readType(node.named.at(-1)!) };
}

function readTypeDeclaration(node: Concrete, namespace: NamespaceSyntax): TypeDeclaration {
  const kind = typeKinds[node.type]!;
  const name = node.get("name").name;
  const body = node.optional("body")?.named ?? [];
  const readMembers = (): MemberSyntax[] => {
    if (kind === "delegate") return [{ ...readMethod(node, "Invoke", node.get("type")), typeParameters: [] }];
    return kind === "enum" ? readEnumMembers(body, name) : body.flatMap(readMember);
  };
  return {
    kind,
    at: node.at,
    name,
    namespace,
    modifiers: modifiersOf(node),
    attributes: node
      .all("attribute_list")
      .flatMap((list) => list.all("attribute").map((each) => each.get("name").text)),
    typeParameters: typeParametersOf(node),
    supertypes: node.child("base_list")?.named.map(readType) ?? [],
    members: readMembers(),
    nested: body.filter((child) => child.type in typeKinds).map((child) => readTypeDeclaration(child, namespace)),
  };
}

function readEnumMembers(nodes: readonly Concrete[], enumName: string): FieldSyntax[] {
  return nodes.map((node, index) => ({
    kind: "field",
    at: node.at,
    name: node.get("name").name,
    modifiers: new Set(["public", "const", "enum"]),
    type: namedType(enumName),
    value: expressions.optional(node.optional("value")),
    follows: nodes[index - 1]?.get("name").name,
  }));
}

function readMember(node: Concrete): MemberSyntax[] {
  switch (node.type) {
    case "field_declaration":
    case "event_field_declaration": {
      const declaration = node.child("variable_declaration")!;
      const shared = { kind: "field" as const, modifiers: modifiersOf(node), type: readType(declaration.get("type")) };
      return readVariables(declaration).map((variable) => ({ ...shared, ...variable }));
    }
    case "method_declaration":
      return [readMethod(node, node.get("name").name, node.get("returns"))];
    case "operator_declaration":
      return [readMethod(node, `op_${node.get("operator").text}`, node.get("type"))];
    case "conversion_operator_declaration":
      return [readMethod(node, node.child("implicit") ? "op_implicit" : "op_explicit", node.get("type"))];
    case "constructor_declaration": {
      const initializer = node.child("constructor_initializer");
      const chain = initializer && {
        to: initializer.child("this") ? ("this" as const) : ("base" as const),
        arguments: expressions.arguments(initializer.child("argument_list")),
      };
      return [{ ...readMethod(node, modifiersOf(node).has("static") ? ".cctor" : ".ctor", undefined), chain }];
    }
    case "property_declaration":
      return readProperty(node, node.get("name").name);
    case "indexer_declaration":
      return readProperty(node, "Item");
    default:
      return [];
  }
}

function readProperty(node: Concrete, name: string): MemberSyntax[] {
  const getter = readMethod(node, `get_${name}`, node.get("type"));
  const { at, type, modifiers } = getter;
  const setter: MethodSyntax = {
    ...getter,
    name: `set_${name}`,
    type: namedType("void"),
    parameters: [...getter.parameters, { name: "value", type, passing: "value" }],
  };
  const arrow = node.child("arrow_expression_clause");
  if (arrow) return [{ ...getter, body: expressions.body(arrow) }];
  const accessors = node
    .get("accessors")
    .all("accessor_declaration")
    .map((accessor) => ({
      ...(accessor.child("get") ? getter : setter),
      body: readMethod(accessor, name, undefined).body,
    }));
  const isAbstract = modifiers.has("abstract") || accessors.some((accessor) => accessor.body);
  if (isAbstract || name === "Item") return accessors;

  // An automatic property. In an interface these bodies are never compiled.
  const field: Expression = { kind: "name", at, name: `<${name}>`, typeArguments: [] };
  const value: Expression = { ...field, name: "value" };
  return [
    { kind: "field", at, name: field.name, modifiers, type, value: expressions.optional(node.optional("value")) },
    { ...getter, body: { value: field } },
    { ...setter, body: { value: { kind: "assign", at, operator: "", target: field, value } } },
  ];
}
