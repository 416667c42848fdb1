import type { Place, WaybillError } from "../../base/index.ts";
import type { Lexer, Token } from "./lexer.ts";
import type { Unsupported } from "./tree.ts";

/** A position in a list of tokens. */
export class Cursor {
  index = 0;
  private readonly lexer: Lexer;
  private readonly tokens: readonly Token[];

  constructor(lexer: Lexer, tokens: readonly Token[] = lexer.tokens()) {
    this.lexer = lexer;
    this.tokens = tokens;
  }

  /** A cursor on other tokens of the same text. */
  over(tokens: readonly Token[]): Cursor {
    return new Cursor(this.lexer, tokens);
  }

  get at(): Place {
    return this.lexer.placeOf(this.peek().start);
  }

  get isAtEnd(): boolean {
    return this.peek().kind === "end";
  }

  /** Just after the token that was taken last. */
  get after(): Place {
    return this.lexer.placeOf(this.tokens[this.index - 1]?.end ?? 0);
  }

  get startsLine(): boolean {
    return this.at.line !== this.after.line;
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]!;
  }

  /** Whether a keyword or symbol is next, or a name that serves as a keyword here. */
  is(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && token.end - token.start === text.length;
  }

  isName(ahead = 0): boolean {
    return this.peek(ahead).kind === "name";
  }

  next(): Token {
    if (this.isAtEnd) throw this.error("more");
    return this.tokens[this.index++]!;
  }

  accept(text: string): boolean {
    const isNext = this.is(text);
    if (isNext) this.index++;
    return isNext;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.error(`"${text}"`);
  }

  expectEnd(): void {
    if (!this.isAtEnd) throw this.error("nothing more");
  }

  name(): string {
    if (!this.isName()) throw this.error("a name");
    return this.next().text;
  }

  /** What `parse` reads, and then a token that must follow it. */
  until<T>(closing: string, parse: () => T): T {
    const result = parse();
    this.expect(closing);
    return result;
  }

  between<T>(opening: string, closing: string, parse: () => T): T {
    this.expect(opening);
    return this.until(closing, parse);
  }

  /** One item or more, with commas between. */
  separated<T>(parse: () => T): T[] {
    const items = [parse()];
    while (this.accept(",")) items.push(parse());
    return items;
  }

  /** Items between brackets. There may be none, or a comma after the last. */
  list<T>(opening: string, closing: string, parse: () => T): T[] {
    const items: T[] = [];
    this.between(opening, closing, () => {
      while (!this.is(closing) && (items.length === 0 || this.accept(",")) && !this.is(closing)) items.push(parse());
    });
    return items;
  }

  /** What `parse` reads, and a way to get its text as it is written. */
  quoted<T>(parse: () => T): [T, text: () => string] {
    const { start } = this.peek();
    const result = parse();
    const { end } = this.tokens[this.index - 1]!;
    const { lexer } = this;
    return [result, () => lexer.excerpt(start, end)];
  }

  /** Tries one reading, and goes back if it gives nothing. */
  attempt<T>(parse: () => T | undefined): T | undefined {
    const { index } = this;
    const result = parse();
    if (result === undefined) this.index = index;
    return result;
  }

  /** How far ahead the token after the next pair of brackets is. */
  get pastBrackets(): number {
    return (this.peek().closer ?? this.index) - this.index + 1;
  }

  skipBrackets(): void {
    if (this.peek().closer === undefined) throw this.error("a pair of brackets");
    this.index += this.pastBrackets;
  }

  /** Skips a pair of brackets whose content we do not compile. */
  skipUnsupported(what: string): Unsupported {
    const { at } = this;
    this.skipBrackets();
    return { kind: "unsupported", at, what };
  }

  error(expected: string): WaybillError {
    return this.lexer.error(this.peek().start, expected);
  }
}
