import { type Place, WaybillError } from "../../base/index.ts";
import { unclosedBrace } from "./braces.ts";

export interface Token {
  /** A "word" is a keyword, and a "name" an identifier, even one such as `@class` or `var`. */
  readonly kind: "name" | "word" | "symbol" | "number" | "string" | "character" | "interpolated" | "end";
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** Of an interpolated string: its text as written, and between that its holes. */
  readonly parts?: readonly (string | TokenHole)[];
  /** Of an opening bracket: the index of the token that closes it. */
  closer?: number;
}

export interface TokenHole {
  readonly tokens: readonly Token[];
  readonly format: string | undefined;
}

const csharpKeywords: ReadonlySet<string> = new Set(
  `abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else
  enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock long
  namespace new null object operator out override params private protected public readonly ref return sbyte sealed short
  sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using
  virtual void volatile while`.split(/\s+/),
);

const blankPattern = /\s+|\/\/.*|\/\*[^]*?\*\//y;
// `>>` is two tokens, as it can end two lists of type arguments.
const patterns: readonly (readonly [Token["kind"], RegExp])[] = [
  ["name", /@?[\p{L}_][\p{L}\p{N}\p{M}\p{Pc}\p{Cf}]*/uy],
  [
    "number",
    /(?:0x[\da-f][\da-f_]*|0b[01][01_]*)(?:ul?|lu?)?|(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:e[+-]?\d+)?(?:[fdm]|ul?|lu?)?/iy,
  ],
  ["symbol", /\?\?=?|<<=?|=>|\+\+|--|&&|\|\||::|[-+*/%&|^!=<>]=?|[?~.,:;()[\]{}]/y],
  ["string", /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|@(?:"[^"]*")+/y],
  ["character", /'(?:[^'\\\n]|\\[^ux\n]|\\[ux][\da-fA-F]{1,4})'/y],
];
const closers: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

/** A text and its tokens. `origin` is the place where the text starts. */
export class Lexer {
  private readonly text: string;
  private readonly origin: Place;
  private readonly keywords: ReadonlySet<string>;
  private readonly lineStarts: number[];
  private at = 0;
  /** Known once the whole text has been read. */
  private unclosed: Token | undefined;

  constructor(text: string, origin: Place, keywords = csharpKeywords) {
    this.text = text;
    this.origin = origin;
    this.keywords = keywords;
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
  }

  /** Reads to the end of the text, or of a hole in an interpolated string. The last token is of the kind "end". */
  tokens(isHole = false): Token[] {
    const tokens: Token[] = [];
    const open: Token[] = [];
    for (;;) {
      while (this.take(blankPattern) !== undefined);
      const next = this.text[this.at];
      if (next === undefined || (isHole && open.length === 0 && (next === "}" || next === ":"))) {
        if (!isHole && open.length > 0) this.unclosed = unclosedBrace(tokens, this.text);
        return [...tokens, { kind: "end", text: "", start: this.at, end: this.at }];
      }
      const token = this.token();
      // A brace closes its block even if a parenthesis inside was left open, which keeps that fault inside the block.
      if (token.text === "}") while (open.length > 0 && open.at(-1)!.text !== "{") open.pop();
      if (token.kind === "symbol" && token.text in closers) open.push(token);
      else if (token.text === closers[open.at(-1)?.text ?? ""]) open.pop()!.closer = tokens.length;
      tokens.push(token);
    }
  }

  placeOf(offset: number): Place {
    let low = 0;
    for (let high = this.lineStarts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.lineStarts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.origin.file, line: (this.origin.line ?? 1) + low, column: offset - this.lineStarts[low]! + 1 };
  }

  /** A piece of the text, without the indentation of the line that it starts in. */
  excerpt(start: number, end: number): string {
    const piece = this.text.slice(start, end);
    const lineStart = start - this.placeOf(start).column! + 1;
    const [indent] = /^[ \t]*/.exec(this.text.slice(lineStart, start))!;
    return piece.replaceAll(`\n${indent}`, "\n");
  }

  error(offset: number, expected: string): WaybillError {
    const near = this.text.slice(offset, offset + 30).split("\n")[0]!;
    const expectation = `Expected ${expected} ${near ? `at "${near}"` : "before the end"}.`;
    const line = this.unclosed && this.placeOf(this.unclosed.start).line;
    const brace = `A "}" is missing, probably for the "{" in line ${line}.`;
    const message = line === undefined ? expectation : near ? `${expectation} ${brace}` : brace;
    return new WaybillError("csharp.syntax", { ...this.placeOf(offset), message, hint: "Correct the C#." });
  }

  private take(sticky: RegExp): string | undefined {
    const start = (sticky.lastIndex = this.at);
    return sticky.test(this.text) ? this.text.slice(start, (this.at = sticky.lastIndex)) : undefined;
  }

  private token(): Token {
    const start = this.at;
    for (const [kind, pattern] of patterns) {
      const text = this.take(pattern);
      if (text === undefined) continue;
      if (kind !== "name") return { kind, text, start, end: this.at };
      return {
        kind: this.keywords.has(text) ? "word" : "name",
        text: text[0] === "@" ? text.slice(1) : text,
        start,
        end: this.at,
      };
    }
    const opening = this.take(/\$@?"|@\$"/y);
    if (!opening) throw this.error(start, /["']/.test(this.text[start]!) ? "a literal that ends on its line" : "C#");
    const parts = this.interpolatedParts(opening.includes("@"));
    return { kind: "interpolated", text: opening, parts, start, end: this.at };
  }

  private interpolatedParts(isVerbatim: boolean): (string | TokenHole)[] {
    const textPattern = isVerbatim ? /(?:[^"{]|""|\{\{)*/y : /(?:[^"{\\\n]|\\.|\{\{)*/y;
    const parts: (string | TokenHole)[] = [this.take(textPattern)!];
    while (this.take(/\{/y)) {
      parts.push({ tokens: this.tokens(true), format: this.take(/:[^}\n]*/y)?.slice(1) });
      if (!this.take(/\}/y)) throw this.error(this.at, '"}"');
      parts.push(this.take(textPattern)!);
    }
    if (!this.take(/"/y)) throw this.error(this.at, "the end of the string");
    return parts;
  }
}
