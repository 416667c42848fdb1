import { addToGroup } from "../../base/index.ts";
import { badArgument } from "./exceptions.ts";

export const regexOptions = {
  None: 0,
  IgnoreCase: 1,
  Multiline: 2,
  ExplicitCapture: 4,
  Compiled: 8,
  Singleline: 16,
  IgnorePatternWhitespace: 32,
  ECMAScript: 256,
  CultureInvariant: 512,
} as const;

export interface Translated {
  readonly source: string;
  readonly flags: string;
  /** In .NET's order, which has the unnamed groups first. One name can stand for several of JavaScript's groups. */
  readonly groups: ReadonlyMap<string, readonly number[]>;
}

const word = String.raw`\p{L}\p{Mn}\p{Nd}\p{Pc}`;
const classEscapes: Readonly<Record<string, string>> = {
  d: String.raw`\p{Nd}`,
  D: String.raw`\P{Nd}`,
  w: `[${word}]`,
  W: `[^${word}]`,
  s: String.raw`\p{White_Space}`,
  S: String.raw`\P{White_Space}`,
};
const anchors: Readonly<Record<string, string>> = {
  A: "^",
  z: "$",
  Z: String.raw`(?=\n?$)`,
  b: `(?:(?<=[${word}])(?![${word}])|(?<![${word}])(?=[${word}]))`,
  B: `(?:(?<=[${word}])(?=[${word}])|(?<![${word}])(?![${word}]))`,
};
const controls: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
  e: "\x1b",
};
const blocks: Readonly<Record<string, string>> = {
  BasicLatin: "0-7f",
  "Latin-1Supplement": "80-ff",
  "LatinExtended-A": "100-17f",
  "LatinExtended-B": "180-24f",
  CombiningDiacriticalMarks: "300-36f",
  Greek: "370-3ff",
  Cyrillic: "400-4ff",
  Hebrew: "590-5ff",
  Arabic: "600-6ff",
  Hiragana: "3040-309f",
  Katakana: "30a0-30ff",
  CJKUnifiedIdeographs: "4e00-9fff",
};
const optionLetters: Readonly<Record<string, number>> = { i: 1, m: 2, n: 4, s: 16, x: 32 };
const escapePattern =
  /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[A-Za-z]|0[0-7]{0,2}|[pP]\{[^}]*\}|k[<'][^>']*[>']|[1-9]\d*|[^])/uy;

export function badPattern(pattern: string, reason: string): Error {
  return badArgument(`parsing "${pattern}" - ${reason}`);
}

/** The first thing in a pattern that .NET has and JavaScript has no match for. */
export function unsupportedInPattern(pattern: string): string | undefined {
  const parts = pattern.matchAll(/(\\G|\(\?\(|\(\?[<']\w*-)|\\[pP]\{Is(.*?)\}|\\[^]|\[(?:\\[^]|[^\]\\])+\]/g);
  const found = [...parts].find(([, construct, block]) => construct ?? (block && !(block in blocks)));
  return found && `${found[0]} in a regular expression`;
}

/** The character that an escape such as `\t`, `\x41` or `\.` stands for. */
export function escapedCharacter(escape: string): string {
  const [letter, rest] = [escape[1]!, escape.slice(2)];
  if ((letter === "x" || letter === "u") && rest) return String.fromCharCode(parseInt(rest, 16));
  if (letter === "c" && rest) return String.fromCharCode(rest.charCodeAt(0) % 32);
  return /\d/.test(letter) ? String.fromCharCode(parseInt(escape.slice(1), 8)) : (controls[letter] ?? escape.slice(1));
}

const quoted = (character: string): string =>
  /\w/.test(character) ? character : `\\u{${character.codePointAt(0)!.toString(16)}}`;

/** Rewrites a .NET pattern for JavaScript's `v` flag. */
export function translatePattern(pattern: string, options: number): Translated {
  const lacking = unsupportedInPattern(pattern);
  if (lacking) throw badPattern(pattern, `Waybill does not support ${lacking}.`);
  return new Translator(pattern, options).translate();
}

class Translator {
  private readonly pattern: string;
  private options: number;
  private at = 0;
  private groupCount = 0;
  private readonly unnamed: number[] = [];
  private readonly named = new Map<string, number[]>();
  /** JavaScript can ignore case only in a whole pattern, so where that changes, letters are written in both cases. */
  private readonly foldsByHand: boolean;

  constructor(pattern: string, options: number) {
    this.pattern = pattern;
    this.options = options;
    this.foldsByHand = /\(\?[mnsx-]*i[mnsx-]*[:)]/.test(pattern);
  }

  translate(): Translated {
    const flags = this.options & regexOptions.IgnoreCase && !this.foldsByHand ? "iv" : "v";
    const body = this.sequence();
    if (this.at < this.pattern.length) throw badPattern(this.pattern, "Too many )'s.");
    const groups = new Map<string, number[]>([0, ...this.unnamed].map((index, number) => [String(number), [index]]));
    for (const [name, indexes] of this.named) groups.set(name, [...(groups.get(name) ?? []), ...indexes]);
    // A reference is held between NULs until every group has its number.
    const source = body.replace(/\0([^\0]*)\0/g, (_, name: string) => {
      const indexes = groups.get(name) ?? [...groups.values()][Number(name)];
      if (!indexes) throw badPattern(this.pattern, `Reference to undefined group ${name}.`);
      return `(?:\\${indexes.at(-1)})`;
    });
    return { source, flags, groups };
  }

  private take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.pattern);
    this.at += match?.[0].length ?? 0;
    return match;
  }

  private has(option: number): boolean {
    return (this.options & option) !== 0;
  }

  private sequence(): string {
    const outer = this.options;
    let text = "";
    while (this.at < this.pattern.length && this.pattern[this.at] !== ")") text += this.item();
    this.options = outer;
    return text;
  }

  private item(): string {
    if (this.take(/\(\?#[^)]*\)/y) || (this.has(regexOptions.IgnorePatternWhitespace) && this.take(/\s|#.*/y)))
      return "";
    const operator = this.take(/[*+?|]|\{\d+(?:,\d*)?\}/y);
    if (operator) return operator[0];
    const escape = this.take(escapePattern)?.[0];
    if (escape) {
      const reference = /^\\(?:k.(.*).|([1-9]\d*))$/.exec(escape);
      if (reference) return `\0${reference[1] ?? reference[2]}\0`;
      return anchors[escape.slice(1)] ?? this.setOf(escape) ?? this.literal(this.characterOf(escape));
    }
    const character = this.take(/[^]/uy)![0];
    const isMultiline = this.has(regexOptions.Multiline);
    switch (character) {
      case "(":
        return this.group();
      case "[":
        return this.characterClass();
      case ".":
        return this.has(regexOptions.Singleline) ? String.raw`[\s\S]` : String.raw`[^\n]`;
      case "^":
        return isMultiline ? String.raw`(?:(?<![^\n]))` : "(?:^)";
      case "$":
        return isMultiline ? String.raw`(?:(?![^\n]))` : String.raw`(?:(?=\n?$))`;
      case "\\":
        throw badPattern(this.pattern, "Illegal \\ at end of pattern.");
      default:
        return this.literal(character);
    }
  }

  private literal(character: string): string {
    return this.foldsByHand ? `[${this.range(character, character)}]` : quoted(character);
  }

  private range(first: string, last: string): string {
    const folds = this.foldsByHand && this.has(regexOptions.IgnoreCase);
    const forms = folds
      ? [
          [first, last],
          [first.toLowerCase(), last.toLowerCase()],
          [first.toUpperCase(), last.toUpperCase()],
        ]
      : [[first, last]];
    const usable = forms.filter(
      ([from, to], index) => index === 0 || (from!.length === 1 && to!.length === 1 && from! <= to!),
    );
    return usable.map(([from, to]) => (from === to ? quoted(from!) : `${quoted(from!)}-${quoted(to!)}`)).join("");
  }

  private characterOf(escape: string): string {
    if (/^\\[A-Za-z_]$/.test(escape) && !(escape[1]! in controls))
      throw badPattern(this.pattern, `Unrecognized escape sequence ${escape}.`);
    return escapedCharacter(escape);
  }

  private setOf(escape: string): string | undefined {
    if (escape.length === 2)
      return this.has(regexOptions.ECMAScript) && escape[1]! in classEscapes ? escape : classEscapes[escape[1]!];
    if (escape[1] !== "p" && escape[1] !== "P") return undefined;
    const block = blocks[escape.slice(5, -1)];
    return block ? `[${escape[1] === "P" ? "^" : ""}${block.replace(/\w+/g, "\\u{$&}")}]` : escape;
  }

  private group(): string {
    const outer = this.options;
    const settings = this.take(/\?([imnsx]*)(?:-([imnsx]*))?([:)])/y);
    if (settings) {
      const bits = (letters = ""): number =>
        Array.from(letters).reduce((all, letter) => all | optionLetters[letter]!, 0);
      this.options = (this.options | bits(settings[1])) & ~bits(settings[2]);
      if (settings[3] === ")") return "";
    }
    const [open, close] = settings ? ["(?:", ")"] : this.brackets();
    const body = this.sequence();
    if (!this.take(/\)/y)) throw badPattern(this.pattern, "Not enough )'s.");
    this.options = outer;
    return open + body + close;
  }

  private brackets(): [open: string, close: string] {
    const assertion = this.take(/\?<?[=!]/y);
    if (assertion) return [`(?:(${assertion[0]}`, "))"];
    // An atomic group is a lookahead, which never backtracks, and then the text that it matched.
    if (this.take(/\?>/y)) return ["(?:(?=(", `))\\${++this.groupCount})`];
    const name = this.take(/\?[<']([\p{L}\w]+)[>']/uy)?.[1];
    if (name) addToGroup(this.named, name, ++this.groupCount);
    else if (this.pattern[this.at] === "?") throw badPattern(this.pattern, "Unrecognized grouping construct.");
    else if (this.has(regexOptions.ExplicitCapture)) return ["(?:", ")"];
    else this.unnamed.push(++this.groupCount);
    return ["(", ")"];
  }

  private characterClass(): string {
    const opening = this.take(/\^/y) ? "[^" : "[";
    let items = "";
    const next = (): { set?: string; character: string } => {
      const escape = this.take(escapePattern)?.[0];
      const character = escape ?? this.take(/[^]/uy)?.[0];
      if (character === undefined) throw badPattern(this.pattern, "Unterminated [] set.");
      const set = escape && this.setOf(escape);
      return { set, character: escape && !set ? this.characterOf(escape) : character };
    };
    while (items === "" || !this.take(/\]/y)) {
      if (items !== "" && this.take(/-\[/y)) {
        const subtracted = this.characterClass();
        this.take(/\]/y);
        return `[${opening}${items}]--${subtracted}]`;
      }
      const { set, character } = next();
      items += set ?? this.range(character, this.take(/-(?![\][])/y) ? next().character : character);
    }
    return `${opening}${items}]`;
  }
}
