import type { Place } from "../../base/index.ts";
import { type Refusal, refusal } from "../faults.ts";

interface Token {
  readonly kind: "word" | "number" | "string" | "symbol" | "end";
  readonly text: string;
  readonly line: number;
  readonly column: number;
}

/** The words that cannot name a fact or a vocabulary. */
export const keywords: ReadonlySet<string> = new Set(
  `policy vocabulary description loop retriever use namespace fact define rule table when then and or not in between to
  matches exists as new true false null cached assert update retract all halt clear priority group inactive`.split(
    /\s+/,
  ),
);

export const wordForm = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const kinds = [undefined, "word", "number", "string", "symbol"] as const;
/** A group for each kind. What matches in none is space or a comment. */
const tokenForm = /(?:\s|#[^\r\n]*)+|([\p{L}_][\p{L}\p{N}_]*)|(\d+(?:\.\d+)?)|("(?:[^"\\\r\n]|\\.)*")|([=!<>]=|[^"])/uy;

/** What other languages have, and what to write here instead. */
const habits: ReadonlyMap<string, string> = new Map([
  ["&", "Write and."],
  ["|", "Write or."],
  ["!", "Write not."],
  ["'", "A text stands in double quotes."],
  ["“", "A text stands in straight double quotes."],
  [";", "Nothing ends an action."],
  ["end", "Nothing ends a rule."],
  ["if", "Write when."],
  ["else", "Write a second rule, or put both in a group."],
]);

/** A cursor over the tokens of a `.rules` file. */
export class Tokens {
  readonly #file: string;
  readonly #tokens: Token[] = [];
  #index = 0;

  constructor(source: string, file: string) {
    this.#file = file;
    let [line, lineStart] = [1, 0];
    for (let start = 0; start < source.length; start = tokenForm.lastIndex) {
      tokenForm.lastIndex = start;
      const found = tokenForm.exec(source);
      const column = start - lineStart + 1;
      if (!found) throw refusal("syntax", "This text has no closing quote on its line.", { file, line, column });
      const [text] = found;
      const kind = kinds[found.lastIndexOf(text)];
      if (kind) this.#tokens.push({ kind, text, line, column });
      else if (text !== " ")
        for (const { 0: end, index } of text.matchAll(/\r\n?|\n/g))
          [line, lineStart] = [line + 1, start + index + end.length];
    }
    this.#tokens.push({ kind: "end", text: "", line, column: source.length - lineStart + 1 });
  }

  get next(): Token {
    return this.#tokens[this.#index]!;
  }

  get place(): Place {
    return { file: this.#file, line: this.next.line, column: this.next.column };
  }

  /** What to write in the place of the next token, if that comes from another language. */
  get habit(): string | undefined {
    if (this.is("/") && this.is("/", 1)) return "A comment starts with #.";
    if (/^[-+*/]$/.test(this.next.text) && this.is("=", 1)) return `Write it in full: x = x ${this.next.text} 1.`;
    return habits.get(this.next.text);
  }

  get isAtLineStart(): boolean {
    return this.next.kind === "end" || this.#tokens[this.#index - 1]?.line !== this.next.line;
  }

  is(text: string, ahead = 0): boolean {
    return this.#tokens[this.#index + ahead]?.text === text;
  }

  kindAhead(count: number): Token["kind"] | undefined {
    return this.#tokens[this.#index + count]?.kind;
  }

  take(): string {
    const { kind, text } = this.next;
    if (kind !== "end") this.#index++;
    return text;
  }

  /** Takes the next token if it is one of these. */
  accept<Text extends string>(...texts: readonly Text[]): Text | undefined {
    return texts.includes(this.next.text as Text) ? (this.take() as Text) : undefined;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.expected(`"${text}"`);
  }

  word(what: string): string {
    if (this.next.kind !== "word") throw this.expected(what);
    return this.take();
  }

  string(what: string): string {
    if (this.next.kind !== "string") throw this.expected(`${what} in double quotes`);
    const { place } = this;
    try {
      return JSON.parse(this.take().replaceAll("\t", "\\t")) as string;
    } catch {
      throw refusal("syntax", "A backslash in a text is written twice: \\\\.", place);
    }
  }

  /** Words with dots between them, or any text in quotes. */
  name(what: string): string {
    if (this.next.kind === "string") return this.string(what);
    let name = this.word(what);
    while (this.accept(".")) name += `.${this.word(what)}`;
    return name;
  }

  wholeNumber(what: string): number {
    const sign = this.accept("-") ? -1 : 1;
    if (!/^\d+$/.test(this.next.text)) throw this.expected(what);
    return sign * Number(this.take()) + 0;
  }

  expected(what: string): Refusal {
    const found = this.next.kind === "end" ? "the file ends" : `there is ${this.next.text}`;
    return refusal("syntax", `Expected ${what}, but ${found}. ${this.habit ?? ""}`.trim(), this.place);
  }
}
