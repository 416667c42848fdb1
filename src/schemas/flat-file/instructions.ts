import type { FlatField, FlatFile, FlatRecord } from "./layout.ts";

/** What the matcher can do. An instruction that cannot be met sends it back to its latest `Try`. */
export const Op = {
  /** Notes the start and the end of a record. */
  Open: 0,
  Close: 1,
  /** Notes a field that runs up to one of `texts`. */
  DelimitedField: 2,
  /** Notes a field of fixed length, which one of `texts` may cut short. */
  PositionalField: 3,
  /** Notes a field that the file leaves out. */
  EmptyField: 4,
  /** Takes one of `texts`. With a `register` it takes nothing the first time, as an infix delimiter does. */
  Take: 5,
  /** The same, but the last line of a file need not end. */
  TakeLineEnd: 6,
  /** One of `texts` stands `operand` positions ahead. */
  See: 7,
  /** One of `texts`, or the end of the input, comes next; or does not. */
  AtStop: 8,
  NotAtStop: 9,
  /** Nothing but blank lines is left, and those are taken; or something else is. */
  AtEnd: 10,
  NotAtEnd: 11,
  /** A line of nothing but `texts` is blank too. */
  SkipBlankLines: 12,
  /** Skips spaces that run up to one of `texts`. */
  SkipSpaces: 13,
  /** Goes on, and comes back to `target` if that fails. */
  Try: 14,
  Jump: 15,
  /** Jump by comparing `register` with `operand`. */
  JumpIfBelow: 16,
  JumpIfReached: 17,
  /** Puts `operand` in `register`, or adds one to it. */
  Set: 18,
  Count: 19,
  /** Puts the position in `register`, and fails if it has not moved since. */
  MarkPosition: 20,
  Moved: 21,
  /** Puts the number of open tries in `register`, and drops the later ones if one of `texts` comes next. */
  MarkTries: 22,
  Settle: 23,
  Accept: 24,
  /** Takes a cell that runs up to one of `texts`, and holds `heading`. */
  Heading: 25,
} as const;
export type Op = (typeof Op)[keyof typeof Op];

/** A set of texts to look for in UTF-8. */
export class Texts {
  /** 1 for each byte that begins one of them. */
  readonly firstBytes = new Uint8Array(256);
  readonly longest: number;
  readonly #texts: readonly Buffer[];
  /** 1 for each byte that is one of them and begins no longer one, as most delimiters are. */
  readonly #wholeBytes = new Uint8Array(256);

  constructor(texts: readonly string[]) {
    this.#texts = [...new Set(texts)]
      .filter(Boolean)
      .map((text) => Buffer.from(text))
      .sort((a, b) => b.length - a.length);
    this.longest = this.#texts[0]?.length ?? 0;
    for (const text of this.#texts.toReversed()) {
      this.firstBytes[text[0]!] = 1;
      this.#wholeBytes[text[0]!] = Number(text.length === 1);
    }
  }

  /** The length of the longest that stands at `at`, or 0. */
  lengthAt(bytes: Buffer, at: number): number {
    if (at >= bytes.length) return 0;
    const byte = bytes[at]!;
    return this.firstBytes[byte]! && (this.#wholeBytes[byte] || this.#compare(bytes, at));
  }

  #compare(bytes: Buffer, at: number): number {
    const texts = this.#texts;
    for (let index = 0; index < texts.length; index++) {
      const text = texts[index]!;
      if (at + text.length > bytes.length) continue;
      let same = 0;
      while (same < text.length && text[same] === bytes[at + same]) same++;
      if (same === text.length) return same;
    }
    return 0;
  }
}

export const noTexts = new Texts([]);

/** All instructions have one shape, which keeps the matcher's loop fast. */
export class Instruction {
  readonly op: Op;
  /** The record that it is part of, and its field. */
  readonly record: FlatRecord;
  field: FlatField | undefined = undefined;
  texts = noTexts;
  /** Longer delimiters that begin like `texts`, and win over them. */
  unless = noTexts;
  wrap = noTexts;
  escape = noTexts;
  heading = "";
  register = -1;
  operand = 0;
  target = -1;
  /** What an error says was expected. */
  expected = "";

  constructor(op: Op, record: FlatRecord) {
    this.op = op;
    this.record = record;
  }
}

export interface Program {
  readonly file: FlatFile;
  readonly instructions: readonly Instruction[];
  readonly registers: number;
  /** The registers that count, and so tell two visits to one place apart. */
  readonly counters: readonly number[];
  /** The most bytes that an instruction looks at beyond where it stands. */
  readonly reach: number;
}
