import type { Concrete } from "./concrete.ts";
import { readLiteral, unescape, unquoteVerbatim } from "./read-literals.ts";
import { readQuery } from "./read-queries.ts";
import { readDeclaredType, readSimpleName, readType, splitArrayType } from "./read-types.ts";
import type { Argument, Body, Expression, Hole, ParameterSyntax, Passing, Pattern, Statement } from "./tree.ts";

/** Reads expressions. Lambdas hold statements, so it is told how to read those. */
export class ExpressionReader {
  private readonly readStatement: (node: Concrete) => Statement;

  constructor(readStatement: (node: Concrete) => Statement) {
    this.readStatement = readStatement;
  }

  readonly read = (node: Concrete): Expression => {
    const { at } = node;
    const field = (name: string): Expression => this.read(node.get(name));
    const operand = (): Expression => this.read(node.operands[0]!);
    switch (node.type) {
      case "identifier":
      case "generic_name":
        return { kind: "name", at, ...readSimpleName(node) };
      case "predefined_type":
      case "alias_qualified_name":
      case "qualified_name":
        return { kind: "type", at, type: readType(node) };
      case "this":
      case "base":
        return { kind: node.type, at };
      case "parenthesized_expression":
        // The wrapper ends a chain of `?.`, as parentheses do.
        return node.operands[0]!.text.includes("?")
          ? { kind: "unary", at, operator: "()", operand: operand() }
          : operand();
      case "member_access_expression":
        return extend(field("expression"), (target) => memberOf(target, node.get("name")));
      case "invocation_expression":
        return extend(field("function"), (target) => ({
          kind: "call",
          at,
          target,
          arguments: this.arguments(node.get("arguments")),
        }));
      case "element_access_expression":
        return extend(field("expression"), (target) => ({
          kind: "index",
          at,
          target,
          arguments: this.arguments(node.get("subscript")),
        }));
      case "conditional_access_expression":
        return extend(field("condition"), (target) => ({
          kind: "ifNotNull",
          at,
          target,
          rest: this.read(node.named.at(-1)!),
        }));
      case "member_binding_expression":
        return memberOf({ kind: "receiver", at }, node.get("name"));
      case "element_binding_expression":
        return { kind: "index", at, target: { kind: "receiver", at }, arguments: this.arguments(node) };
      case "prefix_unary_expression":
      case "postfix_unary_expression":
        return this.unary(node);
      case "binary_expression":
        return { kind: "binary", at, operator: node.get("operator").text, left: field("left"), right: field("right") };
      case "assignment_expression":
        return {
          kind: "assign",
          at,
          operator: node.get("operator").text.slice(0, -1),
          target: field("left"),
          value: field("right"),
        };
      case "conditional_expression":
        return {
          kind: "conditional",
          at,
          condition: field("condition"),
          whenTrue: field("consequence"),
          whenFalse: field("alternative"),
        };
      case "cast_expression":
        return { kind: "cast", at, type: readType(node.get("type")), operand: field("value") };
      case "as_expression":
        return { kind: "as", at, type: readType(node.get("right")), operand: field("left") };
      case "is_expression":
        return {
          kind: "is",
          at,
          operand: field("left"),
          pattern: { kind: "type", at, type: readType(node.get("right")) },
        };
      case "is_pattern_expression":
        return { kind: "is", at, operand: field("expression"), pattern: this.pattern(node.get("pattern")) };
      case "object_creation_expression":
        return {
          kind: "new",
          at,
          type: readType(node.get("type")),
          arguments: this.arguments(node.optional("arguments")),
          initializer: this.items(node),
        };
      case "array_creation_expression": {
        const sizes = splitArrayType(node.get("type")).ranks[0]!.operands.map(this.read);
        return { kind: "newArray", at, type: readType(node.get("type")), sizes, items: this.items(node) };
      }
      case "implicit_array_creation_expression":
        return { kind: "newArray", at, sizes: [], items: this.items(node) };
      case "initializer_expression":
        return { kind: "initializer", at, items: node.operands.map(this.read) };
      case "anonymous_object_creation_expression":
        return this.anonymous(node);
      case "lambda_expression":
      case "anonymous_method_expression": {
        if (node.all("modifier").some((modifier) => modifier.text === "async")) return node.unsupported("async");
        const parameters = node.optional("parameters");
        return {
          kind: "lambda",
          at,
          parameters: parameters && this.parameters(parameters),
          body: this.body(node.operands.at(-1)!),
        };
      }
      case "typeof_expression":
        return { kind: "typeof", at, type: readType(node.get("type")) };
      case "default_expression":
        return { kind: "default", at, type: node.optional("type") && readType(node.get("type")) };
      case "checked_expression":
        return { kind: "checked", at, isChecked: node.text.startsWith("checked"), operand: operand() };
      case "throw_expression":
        return { kind: "throw", at, value: operand() };
      case "declaration_expression":
        return { kind: "declare", at, type: readDeclaredType(node.get("type")), name: node.get("name").name };
      case "interpolated_string_expression":
        return this.interpolated(node);
      case "query_expression":
        return readQuery(node, this.read);
      default:
        return readLiteral(node) ?? node.unsupported();
    }
  };

  optional(node: Concrete | undefined): Expression | undefined {
    return node && this.read(node);
  }

  body(node: Concrete): Body {
    if (node.type === "block") return { block: this.readStatement(node) };
    return { value: this.read(node.type === "arrow_expression_clause" ? node.operands[0]! : node) };
  }

  arguments(list: Concrete | undefined): Argument[] {
    return (list?.all("argument") ?? []).map((node) => ({
      name: node.optional("name")?.name,
      passing: passingOf(node.children),
      value: this.read(node.operands.at(-1)!),
    }));
  }

  parameters(list: Concrete): ParameterSyntax[] {
    if (list.type === "implicit_parameter") return [{ name: list.name, passing: "value" }];
    const parameters = list.all("parameter").map((node): ParameterSyntax => ({
      name: node.get("name").name,
      type: node.optional("type") && readType(node.get("type")),
      passing: passingOf(node.all("modifier")),
      isThis: node.all("modifier").some((modifier) => modifier.text === "this"),
      default: this.optional(node.after("=")),
    }));
    // The grammar puts the parts of a `params` parameter straight into the list.
    const type = list.optional("type");
    if (type) parameters.push({ name: list.get("name").name, type: readType(type), passing: "value", isParams: true });
    return parameters;
  }

  pattern(node: Concrete): Pattern {
    const { at } = node;
    switch (node.type) {
      case "constant_pattern":
        return { kind: "constant", at, value: this.read(node.operands[0]!) };
      case "type_pattern":
      case "declaration_pattern":
        return { kind: "type", at, type: readDeclaredType(node.get("type")), name: node.optional("name")?.name };
      case "negated_pattern":
        return { kind: "not", at, pattern: this.pattern(node.named[0]!) };
      case "parenthesized_pattern":
        return this.pattern(node.named[0]!);
      default:
        return node.type.endsWith("_pattern") ? node.unsupported() : { kind: "constant", at, value: this.read(node) };
    }
  }

  private items(creation: Concrete): Expression[] | undefined {
    return creation.child("initializer_expression")?.operands.map(this.read);
  }

  private unary(node: Concrete): Expression {
    const { at } = node;
    const isPostfix = node.type === "postfix_unary_expression";
    const operator = node.children.at(isPostfix ? -1 : 0)!.text;
    const operand = this.read(node.operands[0]!);
    if (operator === "++" || operator === "--")
      return { kind: "step", at, operator: operator === "++" ? "+" : "-", operand, isPostfix };
    if (isPostfix) return operand;
    return "+-!~".includes(operator) ? { kind: "unary", at, operator, operand } : node.unsupported(`unary ${operator}`);
  }

  private anonymous(node: Concrete): Expression {
    const members = node.children.flatMap((child, index) => {
      if (!child.isNamed || node.children[index + 1]?.type === "=") return [];
      const label =
        node.children[index - 1]?.type === "=" ? node.children[index - 2]! : (child.optional("name") ?? child);
      return [{ name: label.name, value: this.read(child) }];
    });
    return { kind: "anonymous", at: node.at, members };
  }

  private interpolated(node: Concrete): Expression {
    const opening = /^[$@]+"/.exec(node.text)![0];
    const decode = opening.includes("@") ? unquoteVerbatim : unescape;
    const parts: (string | Hole)[] = [];
    let offset = node.start + opening.length;
    const addTextUpTo = (end: number): number =>
      parts.push(decode(node.source.text.slice(offset, end).replace(/([{}])\1/g, "$1")));
    for (const hole of node.all("interpolation")) {
      // In `{{{x}` the grammar gives the hole all three braces.
      const value = hole.operands.find((child) => child.type !== "interpolation_brace")!;
      addTextUpTo(node.source.text.lastIndexOf("{", value.start - 1));
      const format = hole.child("interpolation_format_clause");
      parts.push({
        value: this.read(value),
        alignment: this.optional(hole.child("interpolation_alignment_clause")?.operands[0]),
        format: format && decode(format.text.slice(1)),
      });
      offset = hole.end;
    }
    addTextUpTo(node.end - 1);
    return { kind: "interpolated", at: node.at, parts };
  }
}

function memberOf(target: Expression, name: Concrete): Expression {
  return { kind: "member", at: name.at, target, ...readSimpleName(name) };
}

/** Adds a step to a chain. After `?.` it joins the part that is skipped for null. */
function extend(target: Expression, step: (target: Expression) => Expression): Expression {
  return target.kind === "ifNotNull" ? { ...target, rest: extend(target.rest, step) } : step(target);
}

function passingOf(tokens: readonly Concrete[]): Passing {
  return tokens.map((token) => token.text).find((text) => text === "ref" || text === "out") ?? "value";
}
