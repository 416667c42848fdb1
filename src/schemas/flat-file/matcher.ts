import { KiB } from "../../base/index.ts";
import { FieldScanner, mismatch } from "./field-scanner.ts";
import { lineFeed, starved, type Input } from "./input.ts";
import { Op, type Instruction, type Program } from "./instructions.ts";
import { Triples } from "./triples.ts";

/** When it has "paused" the caller may take what is settled. When it has "starved" it also needs more input. */
export type Outcome = "matched" | "failed" | "paused" | "starved";

/** A choice is final once the matcher is this far past it. That bounds both memory and time. */
const lookaheadBytes = 256 * KiB;
/** Going back this often without getting further means that the same ground is being covered again. */
const retriesBeforeRemembering = 64;
const mostRetries = 50_000;
const notesBetweenPauses = 30_000;

/** Runs a program over input that comes in pieces, and notes where the records and fields are. */
export class Matcher {
  readonly program: Program;
  at = 0;
  /** The furthest place at which the input did not fit, and the instructions that it did not fit. */
  furthest = 0;
  readonly misfits: Instruction[] = [];
  readonly #input: Input;
  readonly #fields: FieldScanner;
  /** They hold 32 bits, like the trail. Positions in them may wrap around, and still compare rightly. */
  readonly #registers: number[];
  /** An instruction (inverted if the value was wrapped), then where its value starts and ends. */
  readonly #notes = new Triples();
  /** The way back: a try's target, position and length of notes, or an inverted register and its earlier value. */
  readonly #trail = new Triples();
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
    this.#next = this.#notes.length = this.#trail.length = 0;
    this.#reach(at);
  }

  run(): Outcome {
    const input = this.#input;
    const { bytes, final } = input;
    const { instructions, reach, file } = this.program;
    const fields = this.#fields;
    const registers = this.#registers;
    const notes = this.#notes;
    const limit = (fields.limit = final ? bytes.length : bytes.length - reach);
    const pauseAt = this.#notes.length + notesBetweenPauses * 3;
    let { at } = this;
    let next = this.#next;

    for (;;) {
      if (at >= limit && !final) return this.#stop("starved", next, at);
      const step = instructions[next++]!;
      /** Where the step leaves the matcher, or `starved` or `mismatch`. */
      let to = at;
      let misfitAt = at;
      switch (step.op) {
        case Op.DelimitedField:
          to = fields.delimited(step, at);
          misfitAt = fields.valueEnd;
          if (to >= 0) notes.push(fields.wrapped ? -next : next - 1, fields.valueStart, misfitAt);
          break;
        case Op.Take:
        case Op.TakeLineEnd:
          to = this.#take(step, at);
          break;
        case Op.PositionalField:
          to = fields.positional(step, at, file.endsEarly);
          misfitAt = fields.valueEnd;
          if (to >= 0) notes.push(next - 1, fields.valueStart, misfitAt);
          break;
        case Op.Open:
        case Op.Close:
        case Op.EmptyField:
          notes.push(next - 1, at, at);
          continue;
        case Op.Try:
          if (this.#notes.length > pauseAt) return this.#stop("paused", next - 1, at);
          this.#trail.push(step.target, at, this.#notes.length);
          continue;
        case Op.Jump:
          next = step.target;
          continue;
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
          break;
        }
        case Op.SkipBlankLines:
          to = input.afterBlankLines(at, step.texts);
          break;
        case Op.SkipSpaces:
          to = input.afterSpaces(at);
          if (to >= limit && !final) to = starved;
          else if (step.texts.longest === 0 || (to < limit && step.texts.lengthAt(bytes, to) === 0)) to = at;
          break;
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
          this.#assign(step.register, (input.offset + at) | 0);
          continue;
        case Op.Moved:
          if (registers[step.register] === ((input.offset + at) | 0)) to = mismatch;
          break;
        case Op.MarkTries:
          this.#assign(step.register, (this.#trailOffset + this.#trail.length + 3) | 0);
          continue;
        case Op.Settle:
          if (at === bytes.length || step.texts.lengthAt(bytes, at) > 0) {
            this.#trail.length = Math.max(0, (registers[step.register]! - this.#trailOffset) | 0);
          }
          continue;
        case Op.Heading:
          to = fields.heading(step, at);
          break;
        case Op.Accept:
          this.#trail.length = 0;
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

  get matched(): boolean {
    return this.program.instructions[this.#next - 1]?.op === Op.Accept;
  }

  /** Hands the notes that can no longer change to `reader`, and forgets them. */
  drain(reader: { render(notes: Int32Array, length: number): void }): void {
    const { numbers: trail, length } = this.#trail;
    const horizon = Math.max(this.at, this.furthest) - lookaheadBytes;
    let oldest = 0;
    while (oldest < length && (trail[oldest]! < 0 || trail[oldest + 1]! < horizon)) oldest += 3;
    const settled = oldest < length ? trail[oldest + 2]! : this.#notes.length;
    reader.render(this.#notes.numbers, settled);
    this.#notes.dropBefore(settled);
    for (let entry = oldest; entry < length; entry += 3) trail[entry + 2]! -= settled;
    this.#trail.dropBefore(oldest);
    this.#trailOffset = (this.#trailOffset + oldest) | 0;
  }

  /** After `drain`, the first position that is still needed. */
  get needed(): number {
    return this.#trail.length > 0 ? this.#trail.numbers[1]! : this.at;
  }

  /** Follows the input when it drops its first bytes. */
  shift(dropped: number): void {
    const { numbers: notes, length } = this.#notes;
    const trail = this.#trail.numbers;
    this.at -= dropped;
    this.furthest -= dropped;
    for (let note = 0; note < length; note += 3) {
      notes[note + 1]! -= dropped;
      notes[note + 2]! -= dropped;
    }
    for (let entry = 0; entry < this.#trail.length; entry += 3) if (trail[entry]! >= 0) trail[entry + 1]! -= dropped;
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
    const trail = this.#trail.numbers;
    while (this.#trail.length > 0) {
      const entry = (this.#trail.length -= 3);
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
      this.#notes.length = trail[entry + 2]!;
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
    this.#trail.push(~register, this.#registers[register]!, 0);
    this.#registers[register] = value;
  }
}
