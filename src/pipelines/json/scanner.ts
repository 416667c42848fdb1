import { WaybillError, type Limits } from "../../base/index.ts";
import { tooLarge } from "../../messages/index.ts";

export type Container = "object" | "array";
export type ScalarKind = "string" | "number" | "boolean" | "null";

/** During each call, the scanner's `path` is that of the value itself. */
export interface JsonListener {
  open?(kind: Container): void;
  close?(kind: Container): void;
  /** `source` is as it was written, quotes included, so no number loses a digit. */
  scalar?(kind: ScalarKind, source: string): void;
}

/** The text of a scalar. */
export function scalarText(kind: ScalarKind, source: string): string {
  if (kind !== "string") return source;
  return source.includes("\\") ? (JSON.parse(source) as string) : source.slice(1, -1);
}

const expectations = {
  value: "a value",
  firstItem: 'a value or "]"',
  firstKey: 'a name in double quotes or "}"',
  key: "a name in double quotes",
  colon: '":"',
  nextItem: '"," or "]"',
  nextKey: '"," or "}"',
  end: "nothing more",
} as const;

const wordForm = /[\w.+-]*/y;
const numberForm = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const escapeForm = /["\\/bfnrt]|u[\da-fA-F]{4}/y;
const incomplete = -1;

/** Reads JSON that arrives in pieces, checking all of it. */
export class JsonScanner {
  /** The names and indexes that lead to the current value. */
  readonly path: (string | number)[] = [];
  readonly #listener: JsonListener;
  readonly #limits: Limits;
  #expects: keyof typeof expectations = "value";
  #text = "";
  #at = 0;
  /** A token that is cut off is tried again only when its text has doubled, which keeps a long one linear. */
  #retryLength = 0;
  #line = 1;
  #lineStart = 0;
  #kept: string | undefined;
  #keepFrom = 0;

  constructor(listener: JsonListener, limits: Limits) {
    this.#listener = listener;
    this.#limits = limits;
  }

  write(text: string): void {
    this.#text += text;
    if (this.#text.length >= this.#retryLength) this.#scan(false);
    const { treeBytes } = this.#limits;
    if (this.#text.length + (this.#kept?.length ?? 0) > treeBytes) throw tooLarge("treeBytes", treeBytes);
  }

  finish(text = ""): void {
    this.#text += text;
    this.#scan(true);
    if (this.#expects !== "end") throw this.#malformed(`Expected ${expectations[this.#expects]}, but the text ends.`);
  }

  /** From `open`: keeps the source of that value. */
  keep(): void {
    this.#kept = "";
    this.#keepFrom = this.#at;
  }

  /** From the matching `close`: the source of the value. */
  takeKept(): string {
    const source = this.#kept + this.#text.slice(this.#keepFrom, this.#at + 1);
    this.#kept = undefined;
    return source;
  }

  #scan(final: boolean): void {
    const text = this.#text;
    while (this.#at < text.length) {
      const code = text.charCodeAt(this.#at);
      if (code === 0x0a) {
        this.#line++;
        this.#lineStart = this.#at + 1;
      }
      const isSpace = code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;
      const end = isSpace ? this.#at + 1 : this.#token(text[this.#at]!, final);
      if (end === incomplete) break;
      this.#at = end;
    }
    if (this.#kept !== undefined) this.#kept += text.slice(this.#keepFrom, this.#at);
    this.#text = text.slice(this.#at);
    this.#lineStart -= this.#at;
    this.#at = this.#keepFrom = 0;
    this.#retryLength = this.#text.length * 2;
  }

  /** Gives the end of the token. */
  #token(first: string, final: boolean): number {
    const { path } = this;
    const expects = this.#expects;
    if (first === "]" && (expects === "firstItem" || expects === "nextItem")) this.#close("array");
    else if (first === "}" && (expects === "firstKey" || expects === "nextKey")) this.#close("object");
    else if (expects === "value" || expects === "firstItem") return this.#value(first, final);
    else if (first === '"' && (expects === "key" || expects === "firstKey")) return this.#key(final);
    else if (first === ":" && expects === "colon") this.#expects = "value";
    else if (first === "," && expects === "nextKey") this.#expects = "key";
    else if (first === "," && expects === "nextItem") {
      path[path.length - 1] = (path.at(-1) as number) + 1;
      this.#expects = "value";
    } else throw this.#unexpected();
    return this.#at + 1;
  }

  #key(final: boolean): number {
    const end = this.#endOfString(final);
    if (end === incomplete) return end;
    this.path[this.path.length - 1] = scalarText("string", this.#text.slice(this.#at, end));
    this.#expects = "colon";
    return end;
  }

  #value(first: string, final: boolean): number {
    if (first === "{" || first === "[") return this.#open(first === "{" ? "object" : "array");
    const end = first === '"' ? this.#endOfString(final) : this.#endOfWord(final);
    if (end === incomplete) return end;
    const source = this.#text.slice(this.#at, end);
    const kind = first === '"' ? "string" : kindOfWord(source);
    if (!kind) throw this.#unexpected();
    this.#listener.scalar?.(kind, source);
    this.#afterValue();
    return end;
  }

  #open(kind: Container): number {
    if (this.path.length >= this.#limits.xmlDepth) {
      throw new WaybillError("limit.too-deep", {
        message: `Values nest more than ${this.#limits.xmlDepth.toLocaleString("en-US")} deep.`,
        hint: "Send a flatter document, or raise limits.xmlDepth in waybill.yaml.",
        line: this.#line,
      });
    }
    this.#listener.open?.(kind);
    this.path.push(kind === "array" ? 0 : "");
    this.#expects = kind === "array" ? "firstItem" : "firstKey";
    return this.#at + 1;
  }

  #close(kind: Container): void {
    this.path.pop();
    this.#listener.close?.(kind);
    this.#afterValue();
  }

  #afterValue(): void {
    const { path } = this;
    this.#expects = path.length === 0 ? "end" : typeof path[path.length - 1] === "number" ? "nextItem" : "nextKey";
  }

  #endOfWord(final: boolean): number {
    wordForm.lastIndex = this.#at;
    wordForm.test(this.#text);
    return wordForm.lastIndex === this.#text.length && !final ? incomplete : wordForm.lastIndex;
  }

  #endOfString(final: boolean): number {
    const text = this.#text;
    for (let at = this.#at + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 0x22) return at + 1;
      if (code < 0x20)
        throw this.#malformed("A string holds a line break or a control character that is not escaped.", at);
      if (code !== 0x5c) continue;
      escapeForm.lastIndex = ++at;
      if (escapeForm.test(text)) continue;
      if (!final && at + 5 > text.length) return incomplete;
      throw this.#malformed('A string holds a "\\" that begins no escape.', at - 1);
    }
    if (final) throw this.#malformed("A string begins here and never ends.");
    return incomplete;
  }

  #unexpected(): WaybillError {
    return this.#malformed(`Expected ${expectations[this.#expects]}.`);
  }

  #malformed(message: string, at = this.#at): WaybillError {
    const place = { line: this.#line, column: at - this.#lineStart + 1 };
    return new WaybillError("json.malformed", { message, hint: "Correct the JSON at that place.", ...place });
  }
}

function kindOfWord(word: string): ScalarKind | undefined {
  if (word === "true" || word === "false") return "boolean";
  return word === "null" ? "null" : numberForm.test(word) ? "number" : undefined;
}
