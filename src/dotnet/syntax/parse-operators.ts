import type { Cursor } from "./cursor.ts";
import type { Token } from "./lexer.ts";
import { parseType, tryType, typeKeywords, unlessVar } from "./parse-types.ts";
import type { Expression, Pattern, TypeSyntax } from "./tree.ts";

const levels = ["??", "||", "&&", "|", "^", "&", "== !=", "< > <= >= is as", "<< >>", "+ -", "* / %"];
const precedences = new Map(
  levels.flatMap((level, index) => level.split(" ").map((operator) => [operator, index] as const)),
);
const assignmentPattern = /^(?:[-+*/%&|^]|<<|>>|\?\?)?=$/;

function startsOperand({ kind, text }: Token): boolean {
  if (kind === "symbol") return text === "(" || text === "!" || text === "~";
  return kind !== "end" && !(kind === "word" && (text === "is" || text === "as" || text === "in" || text === "switch"));
}

/** The operators of an expression, by their precedence. A subclass reads what they join. */
export abstract class OperatorParser {
  protected readonly cursor: Cursor;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }

  protected abstract operand(): Expression;

  readonly expression = (): Expression => {
    const { cursor } = this;
    const left = this.binary(0);
    const { at } = left;
    if (cursor.accept("?"))
      return {
        kind: "conditional",
        at,
        condition: left,
        whenTrue: cursor.until(":", this.expression),
        whenFalse: this.expression(),
      };
    const [operator, length] = this.operator();
    if (!assignmentPattern.test(operator)) return left;
    cursor.index += length;
    return { kind: "assign", at, operator: operator.slice(0, -1), target: left, value: this.assigned() };
  };

  /** What follows `=`, which may be a list in braces. */
  readonly assigned = (): Expression => {
    const { at } = this.cursor;
    return this.cursor.is("{") ? { kind: "initializer", at, items: this.items() } : this.expression();
  };

  protected items(): Expression[] {
    return this.cursor.list("{", "}", this.assigned);
  }

  pattern(): Pattern {
    const { cursor } = this;
    const { at } = cursor;
    if (cursor.is("not") && startsOperand(cursor.peek(1)) && cursor.accept("not"))
      return { kind: "not", at, pattern: this.pattern() };
    // A bare name could be a type or a constant. It is read as an expression, and the compiler tells which.
    const typed = cursor.attempt((): Pattern | undefined => {
      const type = this.testedType();
      if (!type || cursor.is("(") || cursor.is(".")) return undefined;
      if (cursor.isName() && !/^(when|select|where|group|orderby|let|from|join)$/.test(cursor.peek().text))
        return { kind: "type", at, type: unlessVar(type), name: cursor.name() };
      return isPlainName(type) ? undefined : { kind: "type", at, type };
    });
    return typed ?? { kind: "constant", at, value: this.binary(precedences.get("<<")!) };
  }

  private testedType(): TypeSyntax | undefined {
    const { cursor } = this;
    return tryType(cursor, () => !startsOperand(cursor.peek(1)) && !cursor.is("-", 1) && !cursor.is("+", 1));
  }

  /** The next operator, and the number of tokens that it takes. */
  private operator(): [text: string, length: number] {
    const [first, second] = [this.cursor.peek(), this.cursor.peek(1)];
    if (first.text === ">" && second.kind === "symbol" && second.text[0] === ">" && second.start === first.end)
      return [`>${second.text}`, 2];
    return [first.kind === "symbol" || first.kind === "word" ? first.text : "", 1];
  }

  private binary(leastPrecedence: number): Expression {
    const { cursor } = this;
    let left = this.unary();
    if (cursor.is("switch") && cursor.is("{", 1) && cursor.accept("switch"))
      left = cursor.skipUnsupported("a switch expression");
    for (;;) {
      const [operator, length] = this.operator();
      const precedence = precedences.get(operator) ?? -1;
      if (precedence < leastPrecedence) return left;
      const { at } = cursor;
      cursor.index += length;
      if (operator === "is") left = { kind: "is", at, operand: left, pattern: this.pattern() };
      else if (operator === "as")
        left = { kind: "as", at, operand: left, type: this.testedType() ?? parseType(cursor) };
      else
        left = {
          kind: "binary",
          at,
          operator,
          left,
          right: this.binary(operator === "??" ? precedence : precedence + 1),
        };
    }
  }

  private unary(): Expression {
    const { cursor } = this;
    const { kind, text } = cursor.peek();
    const { at } = cursor;
    if (
      cursor.is("await") &&
      (cursor.isName(1) || cursor.is("this", 1) || cursor.is("new", 1)) &&
      cursor.accept("await")
    )
      return { kind: "unsupported", at: this.unary().at, what: "await" };
    if (kind !== "symbol") return this.operand();
    if (cursor.accept("++") || cursor.accept("--"))
      return { kind: "step", at, operator: text === "++" ? "+" : "-", operand: this.unary(), isPostfix: false };
    if (/^[-+!~]$/.test(text)) return { kind: "unary", at, operator: cursor.next().text, operand: this.unary() };
    const type = this.castType();
    return type ? { kind: "cast", at, type, operand: this.unary() } : this.operand();
  }

  /** `(a) - 1` subtracts but `(int) - 1` casts: a name in parentheses is a type only if an operand follows. */
  private castType(): TypeSyntax | undefined {
    const { cursor } = this;
    return cursor.attempt(() => {
      const type = cursor.accept("(") && !cursor.is("(") ? tryType(cursor) : undefined;
      if (!type || !cursor.accept(")")) return undefined;
      const isClause =
        cursor.isName() &&
        /^(select|where|group|by|orderby|into|on|equals|ascending|descending)$/.test(cursor.peek().text) &&
        !cursor.is(".", 1);
      return !isPlainName(type) || (startsOperand(cursor.peek()) && !isClause) ? type : undefined;
    });
  }
}

/** Whether a type could as well be an expression. */
function isPlainName(type: TypeSyntax): boolean {
  return type.kind === "named" && type.typeArguments.length === 0 && !typeKeywords.has(type.name);
}
