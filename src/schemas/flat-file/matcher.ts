import { KiB } from "../../base/index.ts";
import { FieldScanner, mismatch } from "./field-scanner.ts";
import { lineFeed, starved, type Input } from "./input.ts";
import { Op, type Instruction, type Program } from "./instructions.ts";

/** When it has "paused" the caller may take what is settled. When it has "starved" it also needs more input. */
export type Outcome = "matched" | "failed" | "paused" | "starved";

/** A choice is final once the matcher is this far past it. That bounds both memory and time. */
const lookaheadBytes = 256 * KiB;
/** Going back this often without getting further means that the same ground is being covered again. */
const retriesBeforeRemembering = 64;
const mostRetries = 50_000;
const notesBetweenPauses = 30_000;

/** A note is three numbers: an instruction (inverted if the value was wrapped), then where its value starts and ends. */
export const noteSize = 3;
/** So is an entry of the trail: a try's target, position and notes, or an inverted register and its earlier value. */
const entrySize = 3;

/** Runs a program over input that comes in pieces, and notes where the records and fields are. */
export class Matcher {
  readonly program: Program;
  readonly notes: number[] = [];
  noteCount = 0;
  at = 0;
  /** The furthest place at which the input did not fit, and the instructions that it did not fit. */
  furthest = 0;
  readonly misfits: Instruction[] = [];
  readonly #input: Input;
  readonly #fields: FieldScanner;
  readonly #registers: number[];
  readonly #trail: number[] = [];
  #trailLength = 0;
  /** How much has been dropped from the bottom of the trail. */
  #trailOffset = 0;
  #next = 0;
  #retries = 0;
  readonly #tried = new Set<string>();

  constructor(program: Program, input: Input, widthOf: ((codePoint: number) => number) | undefined) {
    this.program = program;
    this.#input = input;
    this.#fields = new FieldScanner(input, widthOf);
    this.#registers = Array.from({ length: program.registers }, () => 0);
  }

  start(at: number): void {
    this.at = at;
    this.#next = this.noteCount = this.#trailLength = 0;
    this.#reach(at);
  }

  run(): Outcome {
    const input = this.#input;
    const { bytes, final } = input;
    const { instructions, reach, file } = this.program;
    const fields = this.#fields;
    const registers = this.#registers;
    const limit = (fields.limit = final ? bytes.length : bytes.length - reach);
    const pauseAt = this.noteCount + notesBetweenPauses * noteSize;
    let { at } = this;
    let next = this.#next;

    for (;;) {
      if (at >= limit && !final) return this.#stop("starved", next, at);
      const step = instructions[next++]!;
      /** Where the step leaves the matcher, or `starved` or `mismatch`. */
      let to = at;
      let misfitAt = at;
      switch (step.op) {
        case Op.Open:
        case Op.Close:
        case Op.EmptyField:
          this.#note(next - 1, at, at);
          continue;
        case Op.DelimitedField:
        case Op.PositionalField:
          to = step.op === Op.DelimitedField ? fields.delimited(step, at) : fields.positional(step, at, file.endsEarly);
          misfitAt = fields.valueEnd;
          if (to >= 0) this.#note(fields.wrapped ? -next : next - 1, fields.valueStart, fields.valueEnd);
          break;
        case Op.Take:
        case Op.TakeLineEnd:
          to = this.#take(step, at);
          break;
        case Op.See:
          to = fields.skip(at, step.operand);
          if (to >= 0) to = step.texts.lengthAt(bytes, to) > 0 ? at : mismatch;
          break;
        case Op.AtStop:
        case Op.NotAtStop:
        case Op.AtEnd:
        case Op.NotAtEnd: {
          const stopped = step.texts.lengthAt(bytes, at) > 0 || input.endsAt(at);
          if (stopped === undefined) to = starved;
          else if (stopped !== (step.op === Op.AtStop || step.op === Op.AtEnd)) to = mismatch;
          else if (step.op === Op.AtEnd) to = bytes.length;
          if (to === mismatch && step.op === Op.AtEnd) misfitAt = input.afterBlankLines(at);
          break;
        }
        case Op.SkipBlankLines:
          to = input.afterBlankLines(at);
          break;
        case Op.SkipSpaces:
          to = input.afterSpaces(at);
          if (to >= limit && !final) to = starved;
          else if (step.texts.longest === 0 || (to < limit && step.texts.lengthAt(bytes, to) === 0)) to = at;
          break;
        case Op.Try:
          if (this.noteCount > pauseAt) return this.#stop("paused", next - 1, at);
          this.#push(step.target, at, this.noteCount);
          continue;
        case Op.Jump:
          next = step.target;
          continue;
        case Op.JumpIfBelow:
        case Op.JumpIfReached:
          if (registers[step.register]! < step.operand === (step.op === Op.JumpIfBelow)) next = step.target;
          continue;
        case Op.Set:
          this.#assign(step.register, step.operand);
          continue;
        case Op.Count:
          this.#assign(step.register, registers[step.register]! + 1);
          continue;
        case Op.MarkPosition:
          this.#assign(step.register, input.offset + at);
          continue;
        case Op.Moved:
          if (registers[step.register] === input.offset + at) to = mismatch;
          break;
        case Op.MarkTries:
          this.#assign(step.register, this.#trailOffset + this.#trailLength + entrySize);
          continue;
        case Op.Settle:
          if (at === bytes.length || step.texts.lengthAt(bytes, at) > 0) {
            this.#trailLength = Math.max(0, registers[step.register]! - this.#trailOffset);
          }
          continue;
        case Op.Accept:
          this.#trailLength = 0;
          return this.#stop("matched", next, at);
      }

      if (to >= 0) at = to;
      else if (to === starved) return this.#stop("starved", next - 1, at);
      else if (!this.#goBack(step, misfitAt)) return this.#stop("failed", next, at);
      else {
        next = this.#next;
        at = this.at;
      }
    }
  }

  /** Hands the notes that can no longer change to `take`, and forgets them. */
  drain(take: (notes: readonly number[], count: number) => void): void {
    const trail = this.#trail;
    const horizon = Math.max(this.at, this.furthest) - lookaheadBytes;
    let oldest = 0;
    while (oldest < this.#trailLength && (trail[oldest]! < 0 || trail[oldest + 1]! < horizon)) oldest += entrySize;
    const settled = oldest < this.#trailLength ? trail[oldest + 2]! : this.noteCount;
    take(this.notes, settled);
    dropFirst(this.notes, settled, this.noteCount);
    this.noteCount -= settled;
    dropFirst(trail, oldest, this.#trailLength);
    this.#trailLength -= oldest;
    this.#trailOffset += oldest;
    for (let entry = 0; entry < this.#trailLength; entry += entrySize) trail[entry + 2]! -= settled;
  }

  get matched(): boolean {
    return this.program.instructions[this.#next - 1]?.op === Op.Accept;
  }

  /** After `drain`, the first position that is still needed. */
  get needed(): number {
    return this.#trailLength > 0 ? this.#trail[1]! : this.at;
  }

  /** Follows the input when it drops its first bytes. */
  shift(dropped: number): void {
    const { notes } = this;
    const trail = this.#trail;
    this.at -= dropped;
    this.furthest -= dropped;
    for (let note = 0; note < this.noteCount; note += noteSize) {
      notes[note + 1]! -= dropped;
      notes[note + 2]! -= dropped;
    }
    for (let entry = 0; entry < this.#trailLength; entry += entrySize)
      if (trail[entry]! >= 0) trail[entry + 1]! -= dropped;
  }

  #take({ op, register, texts, unless }: Instruction, at: number): number {
    const { bytes } = this.#input;
    if (register >= 0 && this.#registers[register] === 0) {
      this.#assign(register, 1);
      return at;
    }
    const length = texts.lengthAt(bytes, at);
    if (length > 0) return unless.longest > 0 && unless.lengthAt(bytes, at) > 0 ? mismatch : at + length;
    if (op === Op.Take || at + this.#input.offset === 0 || bytes[at - 1] === lineFeed) return mismatch;
    const ends = this.#input.endsAt(at);
    return ends === undefined ? starved : ends ? at : mismatch;
  }

  /** Goes back to the latest try that is still open and has not been followed before. */
  #goBack(misfit: Instruction, misfitAt: number): boolean {
    if (misfitAt > this.furthest) this.#reach(misfitAt);
    if (misfitAt === this.furthest && !this.misfits.includes(misfit)) this.misfits.push(misfit);
    const trail = this.#trail;
    while (this.#trailLength > 0) {
      const entry = (this.#trailLength -= entrySize);
      const target = trail[entry]!;
      if (target < 0) {
        this.#registers[~target] = trail[entry + 1]!;
        continue;
      }
      const at = trail[entry + 1]!;
      if (at < this.furthest - lookaheadBytes || ++this.#retries > mostRetries) return false;
      if (this.#retries > retriesBeforeRemembering && this.#wasTried(target, at)) continue;
      this.#next = target;
      this.at = at;
      this.noteCount = trail[entry + 2]!;
      return true;
    }
    return false;
  }

  #wasTried(target: number, at: number): boolean {
    const { size } = this.#tried;
    const counters = this.program.counters.map((register) => this.#registers[register]);
    return this.#tried.add(`${target} ${at + this.#input.offset} ${counters.join()}`).size === size;
  }

  #reach(at: number): void {
    if (this.#retries > retriesBeforeRemembering) this.#tried.clear();
    while (this.misfits.length > 0) this.misfits.pop();
    this.furthest = at;
    this.#retries = 0;
  }

  #stop(outcome: Outcome, next: number, at: number): Outcome {
    this.#next = next;
    this.at = at;
    return outcome;
  }

  #assign(register: number, value: number): void {
    this.#push(~register, this.#registers[register]!, 0);
    this.#registers[register] = value;
  }

  #push(first: number, second: number, third: number): void {
    const trail = this.#trail;
    const length = this.#trailLength;
    trail[length] = first;
    trail[length + 1] = second;
    trail[length + 2] = third;
    this.#trailLength = length + entrySize;
  }

  #note(instruction: number, start: number, end: number): void {
    const { notes, noteCount } = this;
    notes[noteCount] = instruction;
    notes[noteCount + 1] = start;
    notes[noteCount + 2] = end;
    this.noteCount = noteCount + noteSize;
  }
}

function dropFirst(numbers: number[], dropped: number, length: number): void {
  if (dropped > 0) for (let index = dropped; index < length; index++) numbers[index - dropped] = numbers[index]!;
}
