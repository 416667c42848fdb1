import { badPattern, type Translated, translatePattern } from "./regex-pattern.ts";
import { byCodeUnits } from "./regex-units.ts";

export class Group {
  readonly name: string;
  readonly text: string | undefined;
  private readonly locate: () => number;

  constructor(name: string, text: string | undefined, locate: () => number = () => 0) {
    this.name = name;
    this.text = text;
    this.locate = locate;
  }

  get index(): number {
    return this.locate();
  }

  toString(): string {
    return this.text ?? "";
  }
}

export class Match extends Group {
  readonly regex: Regex;
  readonly found: RegExpExecArray | null;
  private readonly native: RegExp;

  constructor(regex: Regex, native: RegExp, found: RegExpExecArray | null) {
    super("0", found?.[0], () => found?.index ?? 0);
    this.regex = regex;
    this.native = native;
    this.found = found;
  }

  /** By name, or by .NET's number. Undefined if the pattern has no such group. */
  group(key: string | number): Group | undefined {
    const { groups } = this.regex.translated;
    const name = groups.has(String(key)) ? String(key) : [...groups.keys()][Number(key)];
    if (name === undefined) return undefined;
    const { found } = this;
    const index = groups.get(name)!.findLast((each) => found?.[each] !== undefined);
    return index === undefined ? new Group(name, undefined) : new Group(name, found![index], () => this.startOf(index));
  }

  next(): Match {
    const { found } = this;
    return found ? this.regex.match(found.input, found.index + (found[0].length || 1), this.native) : this;
  }

  /** Asking for the positions of groups slows every match, so it is done only on demand. */
  private startOf(group: number): number {
    const regex = new RegExp(this.native, `d${this.native.flags}`);
    regex.lastIndex = this.index;
    return regex.exec(this.found!.input)!.indices![group]![0];
  }

  /** Fills in `$1`, `${name}` and the like. */
  expand(replacement: string): string {
    const { input, index, 0: text } = this.found!;
    return replacement.replace(
      /\$(?:(\d+)|\{(\w+)\}|([$&`'+_]))/g,
      (whole, number?: string, name?: string, symbol?: string) => {
        if (!symbol) return this.group(number ?? name!)?.toString() ?? whole;
        if (symbol === "+") return this.group(this.regex.translated.groups.size - 1)!.toString();
        return (
          { $: "$", "&": text, "`": input.slice(0, index), "'": input.slice(index + text.length) }[symbol] ?? input
        );
      },
    );
  }
}

export class Regex {
  readonly pattern: string;
  readonly options: number;
  readonly translated: Translated;
  private readonly native: RegExp;
  private forSurrogates: RegExp | undefined;

  constructor(pattern: string, options: number) {
    this.pattern = pattern;
    this.options = options;
    this.translated = translatePattern(pattern, options);
    try {
      this.native = new RegExp(this.translated.source, `g${this.translated.flags}`);
      // V8 finds that a pattern is too large only when it first runs.
      this.native.test("");
    } catch (error) {
      throw badPattern(pattern, `${(error as Error).message.split(": ").at(-1)}.`);
    }
  }

  match(input: string, start = 0, native = this.nativeFor(input)): Match {
    native.lastIndex = start;
    return new Match(this, native, native.exec(input));
  }

  matches(input: string, start = 0, limit = -1): Match[] {
    const all = [];
    for (let match = this.match(input, start); match.found && all.length !== limit; match = match.next())
      all.push(match);
    return all;
  }

  replace(input: string, replacement: string | ((match: Match) => string | null), limit = -1, start = 0): string {
    const isText = typeof replacement === "string";
    if (isText && limit < 0 && start === 0 && !replacement.includes("$"))
      return input.replace(this.nativeFor(input), replacement);
    return this.pieces(input, this.matches(input, start, limit), (match) => [
      isText ? match.expand(replacement) : (replacement(match) ?? ""),
    ]).join("");
  }

  split(input: string, limit = 0): string[] {
    const captured = (match: Match): string[] =>
      [...this.translated.groups.keys()].slice(1).flatMap((name) => match.group(name)!.text ?? []);
    return this.pieces(input, this.matches(input, 0, limit - 1), captured);
  }

  toString(): string {
    return this.pattern;
  }

  private nativeFor(input: string): RegExp {
    if (!/[\ud800-\udfff]/.test(input)) return this.native;
    const { source, flags } = this.translated;
    return (this.forSurrogates ??= new RegExp(byCodeUnits(source, flags), `g${flags.replace("v", "")}`));
  }

  /** The text between the matches, with what stands for each match. */
  private pieces(input: string, matches: readonly Match[], inPlaceOf: (match: Match) => string[]): string[] {
    const pieces: string[] = [];
    let end = 0;
    for (const match of matches) {
      pieces.push(input.slice(end, match.index), ...inPlaceOf(match));
      end = match.index + match.text!.length;
    }
    return [...pieces, input.slice(end)];
  }
}
