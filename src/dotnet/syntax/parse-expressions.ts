import type { Cursor } from "./cursor.ts";
import type { Token } from "./lexer.ts";
import { decodeString, literalOf } from "./literals.ts";
import { OperatorParser } from "./parse-operators.ts";
import { QueryParser, startsQuery } from "./parse-queries.ts";
import { parseType, tryType, tryTypeArguments, typeKeywords, unlessVar, withRanks } from "./parse-types.ts";
import {
  type Argument,
  type Body,
  type Expression,
  type Hole,
  namedType,
  type ParameterSyntax,
  type Passing,
  type Statement,
  type TypeSyntax,
} from "./tree.ts";

// What can follow `name<…>` if those are type arguments, and not two comparisons.
const afterTypeArguments = new Set([
  "(",
  ")",
  "]",
  "}",
  ":",
  ";",
  ",",
  ".",
  "?",
  "==",
  "!=",
  "|",
  "^",
  "&&",
  "||",
  "&",
  "[",
  "",
]);

/** C#'s expressions. A lambda can hold statements, so it is told how to read a block. */
export class ExpressionParser extends OperatorParser {
  private readonly parseBlock: (cursor: Cursor) => Statement;

  constructor(cursor: Cursor, parseBlock: (cursor: Cursor) => Statement) {
    super(cursor);
    this.parseBlock = parseBlock;
  }

  arguments(opening = "(", closing = ")"): Argument[] {
    const { cursor } = this;
    return cursor.list(opening, closing, () => {
      const name = cursor.isName() && cursor.is(":", 1) ? cursor.until(":", () => cursor.name()) : undefined;
      const passing = this.passing();
      const { at } = cursor;
      const declared = cursor.attempt((): Expression | undefined => {
        const type = passing === "out" ? tryType(cursor) : undefined;
        return type && cursor.isName()
          ? { kind: "declare", at, type: unlessVar(type), name: cursor.name() }
          : undefined;
      });
      return { name, passing, value: declared ?? this.expression() };
    });
  }

  parameters(opening = "(", closing = ")"): ParameterSyntax[] {
    const { cursor } = this;
    return cursor.list(opening, closing, () => {
      while (cursor.is("[")) cursor.skipBrackets();
      const [isThis, isParams, passing] = [cursor.accept("this"), cursor.accept("params"), this.passing()];
      const type = cursor.is(",", 1) || cursor.is(closing, 1) ? undefined : parseType(cursor);
      return {
        isThis,
        isParams,
        passing,
        type,
        name: cursor.name(),
        default: cursor.accept("=") ? this.expression() : undefined,
      };
    });
  }

  private passing(): Passing {
    const { cursor } = this;
    // An `in` parameter cannot be changed, so passing its value is the same.
    cursor.accept("in");
    return cursor.accept("ref") ? "ref" : cursor.accept("out") ? "out" : "value";
  }

  protected operand(): Expression {
    const { cursor } = this;
    const { at } = cursor;
    if (cursor.is("async") && (cursor.is("=>", 2) || cursor.is("(", 1)) && cursor.accept("async"))
      return { kind: "unsupported", at: this.operand().at, what: "async" };
    if (cursor.isName() && cursor.is("=>", 1))
      return { kind: "lambda", at, parameters: [{ name: cursor.name(), passing: "value" }], body: this.lambdaBody() };
    if (cursor.is("(") && cursor.is("=>", cursor.pastBrackets))
      return { kind: "lambda", at, parameters: this.parameters(), body: this.lambdaBody() };
    if (cursor.accept("throw")) return { kind: "throw", at, value: this.expression() };
    return startsQuery(cursor) ? new QueryParser(cursor, this.expression).parse() : this.postfix(this.primary());
  }

  private lambdaBody(): Body {
    this.cursor.expect("=>");
    return this.cursor.is("{") ? { block: this.parseBlock(this.cursor) } : { value: this.expression() };
  }

  protected startsIndex(): boolean {
    return this.cursor.is("[");
  }

  private postfix(start: Expression): Expression {
    const { cursor } = this;
    for (let target = start; ;) {
      const { at } = target;
      if (cursor.accept("."))
        target = { kind: "member", at: cursor.at, target, name: cursor.name(), typeArguments: this.typeArguments() };
      else if (cursor.is("(")) target = { kind: "call", at, target, arguments: this.arguments() };
      else if (this.startsIndex()) target = { kind: "index", at, target, arguments: this.arguments("[", "]") };
      else if (cursor.is("++") || cursor.is("--"))
        target = {
          kind: "step",
          at,
          operator: cursor.next().text === "++" ? "+" : "-",
          operand: target,
          isPostfix: true,
        };
      else if (cursor.is("?") && (cursor.is(".", 1) || cursor.is("[", 1)) && cursor.accept("?"))
        return { kind: "ifNotNull", at, target, rest: this.postfix({ kind: "receiver", at }) };
      else return target;
    }
  }

  private typeArguments(): TypeSyntax[] {
    const { cursor } = this;
    const types = cursor.attempt(() => {
      const found = tryTypeArguments(cursor);
      return afterTypeArguments.has(cursor.peek().text) ? found : undefined;
    });
    return types ?? [];
  }

  protected primary(): Expression {
    const { cursor } = this;
    const { at } = cursor;
    if (cursor.isName() && cursor.is("::", 1)) {
      const qualifier = namedType(
        cursor.until("::", () => cursor.name()),
        at,
      );
      return {
        kind: "type",
        at,
        type: { kind: "named", at, qualifier, name: cursor.name(), typeArguments: this.typeArguments() },
      };
    }
    if (cursor.isName()) return { kind: "name", at, name: cursor.name(), typeArguments: this.typeArguments() };
    // The start of `[key] = value` in an initializer.
    if (cursor.is("[") && cursor.is("=", cursor.pastBrackets)) return { kind: "receiver", at };
    if (cursor.is("(")) {
      const [first, second] = cursor.between("(", ")", () => cursor.separated(this.expression));
      return second ? { kind: "unsupported", at, what: "a tuple" } : first!;
    }
    if (cursor.isAtEnd) throw cursor.error("an expression");
    const token = cursor.next();
    if (token.kind === "interpolated") return { kind: "interpolated", at, parts: this.interpolatedParts(token) };
    const expression = literalOf(token, at) ?? (token.kind === "word" ? this.afterKeyword(token.text, at) : undefined);
    if (expression) return expression;
    cursor.index--;
    throw cursor.error("an expression");
  }

  private afterKeyword(keyword: string, at: Expression["at"]): Expression | undefined {
    const { cursor } = this;
    const type = (): TypeSyntax => cursor.between("(", ")", () => parseType(cursor));
    switch (keyword) {
      case "this":
      case "base":
        return { kind: keyword, at };
      case "new":
        return this.creation(at);
      case "typeof":
        return /^[<,]$/.test(cursor.peek(cursor.pastBrackets - 3).text) && cursor.is(">", cursor.pastBrackets - 2)
          ? cursor.skipUnsupported("an open generic type")
          : { kind: "typeof", at, type: type() };
      case "default":
        return { kind: "default", at, type: cursor.is("(") ? type() : undefined };
      case "checked":
      case "unchecked":
        return {
          kind: "checked",
          at,
          isChecked: keyword === "checked",
          operand: cursor.between("(", ")", this.expression),
        };
      case "delegate":
        return {
          kind: "lambda",
          at,
          parameters: cursor.is("(") ? this.parameters() : undefined,
          body: { block: this.parseBlock(cursor) },
        };
      case "sizeof":
        return cursor.skipUnsupported("sizeof");
      default:
        return typeKeywords.has(keyword) ? { kind: "type", at, type: namedType(keyword, at) } : undefined;
    }
  }

  private creation(at: Expression["at"]): Expression {
    const { cursor } = this;
    const items = (): Expression[] | undefined => (cursor.is("{") ? this.items() : undefined);
    if (cursor.is("{"))
      return { kind: "anonymous", at, members: cursor.list("{", "}", () => memberOfAnonymous(this.expression())) };
    if (cursor.is("(")) return cursor.skipUnsupported("new without a type");
    if (cursor.accept("[")) {
      cursor.expect("]");
      return { kind: "newArray", at, sizes: [], items: this.items() };
    }
    const type = parseType(cursor);
    if (type.kind === "array") return { kind: "newArray", at, type, sizes: [], items: this.items() };
    if (!cursor.is("["))
      return { kind: "new", at, type, arguments: cursor.is("{") ? [] : this.arguments(), initializer: items() };
    const sizes = cursor.list("[", "]", this.expression);
    return {
      kind: "newArray",
      at,
      type: { kind: "array", at, rank: sizes.length, element: withRanks(type, cursor) },
      sizes,
      items: items(),
    };
  }

  private interpolatedParts({ text, parts = [] }: Token): (string | Hole)[] {
    const decode = (written: string): string => decodeString(written, text.includes("@"));
    return parts.map((part) => {
      if (typeof part === "string") return decode(part.replace(/([{}])\1/g, "$1"));
      const cursor = this.cursor.over(part.tokens);
      const [value, alignment] = cursor.separated(new ExpressionParser(cursor, this.parseBlock).expression);
      cursor.expectEnd();
      return { value: value!, alignment, format: part.format && decode(part.format) };
    });
  }
}

/** `Name = value`, or a value whose own last name is the member's. */
function memberOfAnonymous(item: Expression): { name: string; value: Expression } {
  const nameOf = (source: Expression): string =>
    source.kind === "ifNotNull" ? nameOf(source.rest) : "name" in source ? source.name : "";
  return item.kind === "assign"
    ? { name: nameOf(item.target), value: item.value }
    : { name: nameOf(item), value: item };
}
