import RandExp from "randexp";
import { WaybillError } from "../../base/index.ts";
import { strictPatterns } from "../patterns.ts";
import type { Random } from "./random.ts";

const printable = Array.from({ length: 0x7f - 0x20 }, (_, index) => String.fromCharCode(0x20 + index));
const characterSet = /\[(?:\\[^]|[^\\[\]])*(?:\[(?:\\[^]|[^\\\]])*\])?\]|\\[pP]\{[^}]*\}|\\[^]|[.$]/g;
const hugeCount = /\{\d{7}/;
const longestPattern = 5_000;
const longestRepeat = 1_000;
const asciiOfEscape: Readonly<Record<string, string>> = {
  i: "A-Za-z_",
  c: "\\w.\\-",
  w: "A-Za-z0-9",
  W: " ,\\-./",
  I: "0-9",
  C: " /",
};

/** An XSD pattern, narrowed to characters that are easy to read, to make and test sample values. */
export class SamplePattern {
  readonly #tests: readonly RegExp[];
  readonly #generator: RandExp;

  /** Undefined for a pattern that has no equivalent, is pages long, or asks for millions of characters. */
  static of(pattern: string, random: Random): SamplePattern | undefined {
    if (pattern.length > longestPattern || hugeCount.test(pattern)) return undefined;
    try {
      return new SamplePattern(
        strictPatterns(pattern).map((strict) => strict.replace(characterSet, spellOut)),
        random,
      );
    } catch (error) {
      if (error instanceof WaybillError || error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  private constructor(sources: readonly string[], random: Random) {
    this.#tests = sources.map((source) => new RegExp(`^(?:${source})$`));
    this.#generator = new RandExp(sources[0]!);
    this.#generator.randInt = (least, most) => random.between(least, Math.min(most, least + longestRepeat));
    this.#generator.defaultRange.add(0, 0xffff);
  }

  matches(value: string): boolean {
    return this.#tests.every((test) => test.test(value));
  }

  /** An open repetition goes at most `repeats` past its least. */
  generate(repeats: number): string {
    this.#generator.max = repeats;
    return this.#generator.gen();
  }
}

/** One character set of XSD as a plain class of its printable ASCII members, or as it is if it has none. */
function spellOut(set: string): string {
  const [, kept = set, subtracted] = /^(\[.*)-(\[.*\])\]$/s.exec(set) ?? [];
  const [wanted, unwanted] = [subtracted ? `${kept}]` : set, subtracted ?? "[]"].map(toRegExp);
  const members = printable.filter((character) => wanted!.test(character) && !unwanted!.test(character));
  return members.length === 0 ? set : `[${members.join("").replace(/[\\\]^-]/g, "\\$&")}]`;
}

function toRegExp(set: string): RegExp {
  if (set === ".") return /[A-Za-z0-9.@:-]/;
  const inClass = set.startsWith("[") ? set : `[${set}]`;
  const named = inClass.replace(/\\p\{IsBasicLatin\}|\\p\{Is[^}]*\}|\\([^])/g, (whole, letter?: string) =>
    letter === undefined ? (whole.includes("BasicLatin") ? " -~" : "") : (asciiOfEscape[letter] ?? whole),
  );
  return new RegExp(named, "u");
}
