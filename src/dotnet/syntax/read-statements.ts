import type { Concrete } from "./concrete.ts";
import { ExpressionReader } from "./read-expressions.ts";
import { readDeclaredType, readType } from "./read-types.ts";
import {
  type CatchClause,
  type MethodSyntax,
  namedType,
  type Statement,
  type SwitchSection,
  type Variable,
} from "./tree.ts";

export const expressions = new ExpressionReader(readStatement);

function readStatement(node: Concrete): Statement {
  const { at } = node;
  const { read } = expressions;
  const body = (): Statement => readStatement(node.named.at(-1)!);
  switch (node.type) {
    case "block":
    case "empty_statement":
      return { kind: "block", at, statements: readStatements(node.named) };
    case "checked_statement":
      return { kind: "block", at, statements: [body()], isChecked: node.text.startsWith("checked") };
    // Compiled code has one thread, so a lock is always free.
    case "lock_statement":
      return body();
    case "expression_statement":
      return { kind: "expression", at, value: read(node.operands[0]!) };
    case "local_declaration_statement":
      return readLocals(node.child("variable_declaration")!, modifiersOf(node).has("const"));
    case "local_function_statement":
      return { kind: "function", at, method: readMethod(node, node.get("name").name, node.get("type")) };
    case "if_statement": {
      const alternative = node.optional("alternative");
      const whenTrue = readStatement(node.get("consequence"));
      return {
        kind: "if",
        at,
        condition: read(node.get("condition")),
        whenTrue,
        whenFalse: alternative && readStatement(alternative),
      };
    }
    case "while_statement":
    case "for_statement": {
      const parts = (field: string): Concrete[] => node.operands.filter((child) => child.field === field);
      const start = parts("initializer").map((part): Statement =>
        part.type === "variable_declaration" ? readLocals(part, false) : { kind: "expression", at, value: read(part) },
      );
      return {
        kind: "for",
        at,
        start,
        condition: expressions.optional(node.optional("condition")),
        steps: parts("update").map(read),
        body: body(),
      };
    }
    case "do_statement":
      return { kind: "do", at, body: readStatement(node.get("body")), condition: read(node.get("condition")) };
    case "foreach_statement":
      if (!node.optional("type") || node.get("left").type !== "identifier") return node.unsupported("deconstruction");
      return {
        kind: "foreach",
        at,
        type: readDeclaredType(node.get("type")),
        name: node.get("left").name,
        source: read(node.get("right")),
        body: body(),
      };
    case "switch_statement":
      return { kind: "switch", at, value: read(node.get("value")), sections: node.get("body").named.map(readSection) };
    case "try_statement": {
      const last = node.child("finally_clause")?.named[0];
      return {
        kind: "try",
        at,
        body: readStatement(node.get("body")),
        catches: node.all("catch_clause").map(readCatch),
        finally: last && readStatement(last),
      };
    }
    case "using_statement": {
      const resource = node.operands[0]!;
      if (resource.type === "variable_declaration") return readUsing(resource, body());
      return { kind: "using", at, value: read(resource), body: body() };
    }
    case "return_statement":
      return { kind: "return", at, value: expressions.optional(node.operands[0]) };
    case "yield_statement":
      return { kind: "yield", at, value: expressions.optional(node.operands[0]) };
    case "throw_statement": {
      const value = expressions.optional(node.operands[0]);
      return value ? { kind: "expression", at, value: { kind: "throw", at, value } } : { kind: "rethrow", at };
    }
    case "break_statement":
      return { kind: "break", at };
    case "continue_statement":
      return { kind: "continue", at };
    case "goto_statement":
      if (!node.child("case") && !node.child("default")) return node.unsupported("goto with a label");
      return { kind: "gotoCase", at, value: expressions.optional(node.operands[0]) };
    default:
      return node.unsupported();
  }
}

function readStatements(nodes: readonly Concrete[]): Statement[] {
  const index = nodes.findIndex((node) => node.type === "local_declaration_statement" && node.child("using"));
  if (index < 0) return nodes.map(readStatement);
  const rest: Statement = { kind: "block", at: nodes[index]!.at, statements: readStatements(nodes.slice(index + 1)) };
  return [...nodes.slice(0, index).map(readStatement), readUsing(nodes[index]!.child("variable_declaration")!, rest)];
}

function readUsing(declaration: Concrete, body: Statement): Statement {
  const type = readDeclaredType(declaration.get("type"));
  return readVariables(declaration).reduceRight<Statement>(
    (inner, { at, name, value }) =>
      value ? { kind: "using", at, type, name, value, body: inner } : declaration.unsupported("using without a value"),
    body,
  );
}

function readLocals(declaration: Concrete, isConstant: boolean): Statement {
  if (declaration.all("variable_declarator").some((node) => !node.optional("name")))
    return declaration.unsupported("deconstruction");
  const type = readDeclaredType(declaration.get("type"));
  return { kind: "locals", at: declaration.at, type, isConstant, variables: readVariables(declaration) };
}

export function readVariables(declaration: Concrete): Variable[] {
  return declaration.all("variable_declarator").map((node) => ({
    at: node.at,
    name: node.named[0]!.name,
    value: expressions.optional(node.after("=")),
  }));
}

// The grammar gives each label a section of its own, so `case 1: case 2:` starts with an empty one, which falls through.
function readSection(node: Concrete): SwitchSection {
  const colon = node.children.findLastIndex((child) => child.type === ":");
  const pattern = node.after("case");
  const when = expressions.optional(node.child("when_clause")?.operands[0]);
  return {
    labels: [{ pattern: pattern && expressions.pattern(pattern), when }],
    statements: readStatements(node.children.slice(colon + 1)),
  };
}

function readCatch(node: Concrete): CatchClause {
  const declaration = node.child("catch_declaration");
  return {
    type: declaration && readType(declaration.get("type")),
    name: declaration?.optional("name")?.name,
    when: expressions.optional(node.child("catch_filter_clause")?.operands[0]),
    body: readStatement(node.get("body")),
  };
}

export function modifiersOf(node: Concrete): Set<string> {
  return new Set(node.all("modifier").map((modifier) => modifier.text));
}

export function typeParametersOf(node: Concrete): string[] {
  return node.child("type_parameter_list")?.named.map((parameter) => parameter.get("name").name) ?? [];
}

export function readMethod(node: Concrete, name: string, result: Concrete | undefined): MethodSyntax {
  const body = node.optional("body");
  const parameters = node.optional("parameters");
  const explicitInterface = node.child("explicit_interface_specifier")?.named[0];
  return {
    kind: "method",
    at: node.at,
    name,
    modifiers: modifiersOf(node),
    type: result ? readType(result) : namedType("void"),
    typeParameters: typeParametersOf(node),
    parameters: parameters ? expressions.parameters(parameters) : [],
    body: body && body.type !== ";" ? expressions.body(body) : undefined,
    explicitInterface: explicitInterface && readType(explicitInterface),
  };
}
