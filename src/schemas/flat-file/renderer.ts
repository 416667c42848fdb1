import { isUtf8 } from "node:buffer";
import { Stamp, WaybillError } from "../../base/index.ts";
import { escapeAttribute, escapeText } from "../../xml/index.ts";
import { inField, readValue } from "./field-value.ts";
import type { Input } from "./input.ts";
import { Op, Texts, type Instruction, type Program } from "./instructions.ts";
import { membersOf, type FlatField, type FlatRecord } from "./layout.ts";
import { Output } from "./output.ts";

/** The XML around what one instruction notes. */
interface Markup {
  readonly step: Instruction;
  readonly before: Stamp;
  readonly after: Stamp;
  readonly pad: Texts;
  /** 1 for each byte that cannot simply be copied. */
  readonly special: Uint8Array;
  /** What stands for those of them that need only be escaped, or that a wrapped field doubles. */
  readonly substitutes: readonly (Stamp | undefined)[];
  readonly wrapByte: number | undefined;
  /** The record has an attribute that comes after an element in the file, so its start tag stays open to change. */
  readonly lateAttributes: boolean;
}

const greaterThan = 0x3e;
const markups = new WeakMap<Program, readonly Markup[]>();

/** Turns a matcher's notes into UTF-8 XML. */
export class Renderer {
  /** The first value that XML could not take. The rest of the document is passed over. */
  error: WaybillError | undefined;
  readonly #program: Program;
  readonly #markup: readonly Markup[];
  readonly #input: Input;
  readonly #output = new Output();
  /** For each open record, where its start tag ends, as a lasting position. */
  readonly #tagEnds: number[] = [];
  #lateAttributes = 0;
  /** Nothing before this lasting position will change. */
  #settled = 0;

  constructor(program: Program, input: Input) {
    this.#program = program;
    this.#input = input;
    this.#markup = markups.get(program) ?? markupOf(program);
    markups.set(program, this.#markup);
  }

  /** How many bytes of XML are waiting to be taken. */
  get size(): number {
    return this.#output.end - this.#output.start;
  }

  render(notes: Int32Array, length: number): void {
    for (let note = 0; note < length && this.error === undefined; note += 3) {
      const instruction = notes[note]!;
      const markup = this.#markup[instruction < 0 ? ~instruction : instruction]!;
      const { op } = markup.step;
      if (op === Op.Open) this.#open(markup);
      else if (op === Op.Close) this.#close(markup);
      else this.#field(markup, notes[note + 1]!, notes[note + 2]!, instruction < 0);
    }
  }

  take(): Buffer {
    const output = this.#output;
    return output.take(Math.max(output.start, this.#settled - output.offset));
  }

  /** Forgets an unfinished document. */
  reset(): void {
    this.#output.start = this.#output.end;
    this.#tagEnds.length = this.#lateAttributes = 0;
    this.error = undefined;
  }

  #open({ before, lateAttributes }: Markup): void {
    const output = this.#output;
    output.reserve(before.length);
    output.put(before);
    this.#tagEnds.push(output.offset + output.end - 1);
    if (lateAttributes) this.#lateAttributes++;
  }

  #close({ before, after, lateAttributes }: Markup): void {
    const output = this.#output;
    const tagEnd = this.#tagEnds.pop()! - output.offset;
    if (lateAttributes) this.#lateAttributes--;
    const suppresses = this.#program.file.suppressesEmptyNodes && this.#tagEnds.length > 0;
    if (
      suppresses &&
      tagEnd === output.end - 1 &&
      before.bytes.equals(output.bytes.subarray(output.end - before.length, output.end))
    ) {
      output.end -= before.length;
      return;
    }
    output.reserve(after.length);
    output.put(after);
    if (this.#lateAttributes === 0) this.#settled = output.offset + output.end;
  }

  #field(markup: Markup, start: number, end: number, wrapped: boolean): void {
    const { step, before, after, pad } = markup;
    const field = step.field!;
    const { file } = this.#program;
    const { bytes } = this.#input;
    if (start === end && step.op === Op.PositionalField && !file.generatesEmptyNodes) return;

    const kept = field.numeric && field.pad === "0" ? 1 : 0;
    const padLength = pad.longest;
    if (field.rightJustified) {
      while (start < end - kept && pad.lengthAt(bytes, start) > 0) start += padLength;
    } else {
      while (end - padLength >= start + kept && pad.lengthAt(bytes, end - padLength) > 0) end -= padLength;
    }
    if (start === end && file.suppressesEmptyNodes) return;

    const output = this.#output;
    output.reserve(before.length + end - start + after.length + 1);
    const from = output.offset + output.end;
    output.put(before);
    const valueStart = output.offset + output.end;
    if (!this.#copy(markup, start, end, wrapped)) {
      output.end = valueStart - output.offset;
      this.#convert(markup, start, end, wrapped);
    }
    output.put(after);
    if (field.attribute) this.#intoStartTag(from - output.offset);
    else if (this.#lateAttributes === 0) this.#settled = output.offset + output.end;
  }

  /** Copies a value without making a string of it, as can be done for most. */
  #copy(markup: Markup, start: number, end: number, wrapped: boolean): boolean {
    const { bytes } = this.#input;
    const output = this.#output;
    for (let at = this.#copyPlain(markup, start, end); at < end; at = this.#copyPlain(markup, at + 1, end)) {
      const byte = bytes[at]!;
      const substitute = markup.substitutes[byte];
      if (!substitute) return false;
      if (wrapped && byte === markup.wrapByte && bytes[at + 1] === byte) at++;
      output.reserve(substitute.length + end - at + markup.after.length + 1);
      output.put(substitute);
    }
    return true;
  }

  /** Gives the position of the first byte that is not XML text as it stands. */
  #copyPlain({ special }: Markup, start: number, end: number): number {
    const { bytes, wellFormed } = this.#input;
    const output = this.#output;
    const target = output.bytes;
    let written = output.end;
    let at = start;
    for (; at < end; at++) {
      const byte = bytes[at]!;
      if (special[byte] === 1 || (byte >= 0x80 && !wellFormed)) break;
      target[written++] = byte;
    }
    output.end = written;
    return at;
  }

  #convert({ step, after }: Markup, start: number, end: number, wrapped: boolean): void {
    const { record, field } = step;
    const { bytes, wellFormed } = this.#input;
    try {
      if (!wellFormed && !isUtf8(bytes.subarray(start, end))) throw notUtf8();
      const value = readValue(bytes.toString("utf8", start, end), field!, record.escape, wrapped, this.#program.file);
      this.#output.putText(field!.attribute ? escapeAttribute(value) : escapeText(value), after.length);
    } catch (error) {
      this.error = inField(error, field!, record).at(this.#input.placeAt(start));
    }
  }

  #intoStartTag(from: number): void {
    const output = this.#output;
    const last = this.#tagEnds.length - 1;
    const tagEnd = this.#tagEnds[last]! - output.offset;
    this.#tagEnds[last]! += output.end - from;
    if (tagEnd < from - 1) return output.moveBack(from, tagEnd);
    output.bytes.copyWithin(tagEnd, from, output.end);
    output.bytes[output.end - 1] = greaterThan;
  }
}

export function notUtf8(): WaybillError {
  return new WaybillError("encoding.bad-bytes", {
    message: "The text holds bytes that are not valid utf-8.",
    hint: "Save the file as utf-8, or give the schema the codepage that the file has, such as 1252.",
  });
}

function markupOf({ instructions, file }: Program): Markup[] {
  // As BizTalk writes it: each element declares the default namespace if its parent's is another.
  const open: FlatRecord[] = [];
  const startTag = ({ name, namespace }: FlatField | FlatRecord, parent: FlatRecord | undefined): string =>
    namespace === (parent?.namespace ?? "") ? `<${name}>` : `<${name} xmlns="${escapeAttribute(namespace)}">`;
  const markup: Markup[] = [];
  for (const [index, step] of instructions.entries()) {
    const { op, record, field } = step;
    if (op !== Op.Open && op !== Op.Close && field === undefined) continue;
    if (op === Op.Close) open.pop();
    let [before, after] = [startTag(field ?? record, open.at(-1)), `</${(field ?? record).name}>`];
    if (op === Op.Open) open.push(record);
    if (field?.attribute) {
      const prefix = field.namespace && ` xmlns:a${index}="${escapeAttribute(field.namespace)}" a${index}:`;
      [before, after] = [`${prefix || " "}${field.name}="`, '"'];
    }
    const always = field?.dates !== undefined || file.restricted !== undefined;
    markup[index] = {
      step,
      before: new Stamp(before),
      after: new Stamp(after),
      pad: new Texts([field?.pad ?? ""]),
      special: always ? new Uint8Array(256).fill(1) : specialBytes(step),
      substitutes: always ? [] : substitutesOf(step),
      wrapByte: field?.wrap.codePointAt(0),
      lateAttributes: field === undefined && hasLateAttributes(record),
    };
  }
  return markup;
}

function specialBytes({ field, record }: Instruction): Uint8Array {
  // The last begins with the same byte as U+FFFE and U+FFFF, which XML forbids.
  const characters = ["&", "<", ">", field?.attribute ? '"' : "", field?.wrap ?? "", record.escape, "\ufffd"];
  return new Texts(characters).firstBytes.fill(1, 0, 0x20);
}

function substitutesOf({ field, record }: Instruction): (Stamp | undefined)[] {
  const escape = field?.attribute ? escapeAttribute : escapeText;
  const substitutes: (Stamp | undefined)[] = [];
  const wrap = field?.wrap ?? "";
  if (!/^[ -~]?$/.test(wrap)) return substitutes;
  for (const character of `&<>"${wrap}`)
    if (character === wrap || !record.escape.startsWith(character))
      substitutes[character.charCodeAt(0)] = new Stamp(escape(character));
  return substitutes;
}

function hasLateAttributes(record: FlatRecord): boolean {
  const attributes = membersOf(record).map((member) => member.kind === "field" && member.attribute);
  return attributes.includes(false) && attributes.includes(true, attributes.indexOf(false));
}
