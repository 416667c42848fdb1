import type { Place } from "../../base/index.ts";
import { Cursor } from "../syntax/cursor.ts";
import { Lexer } from "../syntax/lexer.ts";
import { ExpressionParser } from "../syntax/parse-expressions.ts";
import { parseType, typeKeywords } from "../syntax/parse-types.ts";
import type { Argument, Expression, TypeSyntax } from "../syntax/tree.ts";

const keywords = new Set(["new", "null", "true", "false", "typeof", "checked", "unchecked", "exists", ...typeKeywords]);

/**
 * C#'s expressions as XLANG/s has them. Few words are reserved, a brace ends an expression, `(*)` is one argument
 * with the name "*", and `a exists` and `a exists b` are operators.
 */
export class EmbeddedParser extends ExpressionParser {
  declare readonly cursor: Cursor;

  /** Throws a `csharp.syntax` error, as its methods do. */
  constructor(text: string, origin: Place) {
    super(new Cursor(new Lexer(text, origin, keywords)), (cursor) => {
      throw cursor.error("an expression");
    });
  }

  type(): TypeSyntax {
    return parseType(this.cursor);
  }

  override arguments(opening = "(", closing = ")"): Argument[] {
    const { cursor } = this;
    if (!cursor.is("*", 1) || !cursor.is(")", 2)) return super.arguments(opening, closing);
    const { at } = cursor;
    cursor.index += 3;
    return [{ passing: "value", value: { kind: "name", at, name: "*", typeArguments: [] } }];
  }

  /** A line that starts with `[Name(…)]` is the attribute of the next statement, even if a ";" before it is missing. */
  protected override startsIndex(): boolean {
    const { cursor } = this;
    if (!super.startsIndex()) return false;
    const past = cursor.pastBrackets;
    const isBeforeStatement = cursor.isName(past) || ["[", "{", "}"].some((next) => cursor.is(next, past));
    return !(isBeforeStatement && cursor.is(")", past - 2) && cursor.startsLine);
  }

  protected override items(): Expression[] {
    return [];
  }

  protected override operand(): Expression {
    const left = super.operand();
    const { at } = left;
    if (!this.cursor.accept("exists")) return left;
    return this.cursor.isName()
      ? { kind: "binary", at, operator: "exists", left, right: super.operand() }
      : { kind: "unary", at, operator: "exists", operand: left };
  }
}
