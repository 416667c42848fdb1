import { WaybillError } from "../../base/index.ts";
import { fieldWriter, inField, measure, type WriteSettings } from "./field-value.ts";
import { holdsPlace, type FlatField, type FlatNode, type FlatRecord } from "./layout.ts";

/** A child of a record, ready to be written. */
interface Position {
  readonly index: number;
  /** Its place stays empty when the XML lacks it, as it does not in a choice or a repetition. */
  readonly kept: boolean;
  /** The first slot of the repeating group that it is in, which may be gone back to. */
  readonly loop: number | undefined;
}

export interface FieldSlot extends Position {
  readonly node: FlatField;
  readonly format: (value: string) => string;
  readonly plan: undefined;
}

interface RecordSlot extends Position {
  readonly node: FlatRecord;
  readonly plan: Plan;
}

type Slot = FieldSlot | RecordSlot;

export interface Plan {
  readonly record: FlatRecord;
  readonly slots: readonly Slot[];
  readonly settings: WriteSettings;
}

export function planOf(record: FlatRecord, around: readonly string[], settings: WriteSettings): Plan {
  const slots: Slot[] = [];
  const add = (node: FlatNode, kept: boolean, loop: number | undefined): void => {
    if (node.kind !== "field" && node.kind !== "record") {
      const start = loop ?? (node.maxOccurs > 1 ? slots.length : undefined);
      for (const child of node.children) add(child, kept && node.kind === "sequence" && node.minOccurs > 0, start);
      return;
    }
    const repeating = node.maxOccurs > 1 ? record.repeatingDelimiter : "";
    const inside = [...around, record.delimiter, repeating].filter(Boolean);
    const common = {
      index: slots.length,
      kept: kept && (node.maxOccurs === 1 || node.minOccurs > 0 || repeating !== ""),
      loop,
    };
    if (node.kind === "field")
      slots.push({ ...common, node, plan: undefined, format: fieldWriter(node, record, inside, settings) });
    else slots.push({ ...common, node, plan: planOf(node, inside, settings) });
  };
  for (const child of record.children) add(child, true, undefined);
  return { record, slots, settings };
}

export interface Sink {
  text: string;
}

/** Writes one record as its children arrive. Nothing is written for it until it is known not to be empty. */
export class RecordWriter {
  readonly plan: Plan;
  readonly #parent: RecordWriter | undefined;
  readonly #outerSink: Sink;
  /** A tagged positional record is put together by itself, as its tag lies over its fields. */
  readonly #sink: Sink;
  readonly #attributes: ReadonlyMap<string, string> | undefined;
  #last = -1;
  #started = false;
  #written = 0;
  /** Empty children whose delimiters are not written yet, as they may turn out to be trailing. */
  #empties = 0;
  /** The next child is a repeat that has had its repeating delimiter. */
  #continuing = false;

  constructor(plan: Plan, parent: RecordWriter | Sink, attributes: ReadonlyMap<string, string> | undefined) {
    const { tag, positional } = plan.record;
    this.plan = plan;
    this.#parent = parent instanceof RecordWriter ? parent : undefined;
    this.#outerSink = parent instanceof RecordWriter ? parent.#sink : parent;
    this.#sink = positional && tag !== "" ? { text: "" } : this.#outerSink;
    this.#attributes = attributes;
    if (tag !== "") this.#start();
    if (!positional) this.#sink.text += tag;
  }

  /** Moves on to the child element of this name, filling the places of those that the XML lacks. */
  enter(name: string): Slot {
    const { slots, record } = this.plan;
    const last = slots[this.#last];
    if (last?.node.name === name && last.node.maxOccurs > 1) return this.#repeat(last);
    let next = this.#find(name, this.#last + 1);
    const again =
      last?.loop === undefined || (next && next.loop === last.loop) ? undefined : this.#find(name, last.loop);
    if (again && again.loop === last?.loop) {
      this.#fillUpTo(slots.findLastIndex(({ loop }) => loop === again.loop) + 1);
      this.#last = again.loop! - 1;
      next = again;
    }
    if (next === undefined) {
      const known = this.#find(name, 0) !== undefined;
      throw new WaybillError("flat-file.unexpected-element", {
        message: known
          ? `${name} cannot come after ${last?.node.name} in record ${record.name}.`
          : `Record ${record.name} has no place for ${name}.`,
        hint: known
          ? "Put the elements in the order of the schema, each as often as it allows."
          : "Remove it, or add it to the schema.",
      });
    }
    this.#fillUpTo(next.index);
    this.#last = next.index;
    return next;
  }

  field(slot: FieldSlot, value: string): void {
    let text: string;
    try {
      text = slot.format(value || slot.node.fallback);
    } catch (error) {
      throw inField(error, slot.node, this.plan.record);
    }
    if (text === "") return this.#emptyChild();
    this.#beginChild();
    this.#sink.text += text;
  }

  close(): void {
    const { slots, record } = this.plan;
    const bareTag = record.tag !== "" && !record.positional && this.#last < 0 && !this.#attributes;
    if (!bareTag) this.#fillUpTo(slots.length);
    if (!record.suppressesTrailing) for (; this.#empties > 0; this.#empties--) this.#separate();
    if (record.order === "postfix" && this.#written > 0) this.#write(record.delimiter);
    if (this.#sink !== this.#outerSink) this.#outerSink.text += this.#withTag(this.#sink.text);
    if (!this.#started && this.#parent) this.#parent.#emptyChild();
  }

  #find(name: string, from: number): Slot | undefined {
    const { slots } = this.plan;
    for (let index = from; index < slots.length; index++) {
      const { node } = slots[index]!;
      if (node.name === name && !(node.kind === "field" && node.attribute)) return slots[index];
    }
    return undefined;
  }

  #repeat(slot: Slot): Slot {
    const { repeatingDelimiter } = this.plan.record;
    if (repeatingDelimiter === "") return slot;
    if (this.#empties > 0) {
      this.#empties--;
      this.#beginChild();
    }
    this.#write(repeatingDelimiter);
    this.#continuing = true;
    return slot;
  }

  #fillUpTo(end: number): void {
    const { slots, record } = this.plan;
    for (let index = this.#last + 1; index < end; index++) {
      const slot = slots[index]!;
      if (!slot.kept) continue;
      if (slot.plan === undefined) {
        const value = slot.node.attribute ? this.#attributes?.get(slot.node.name) : undefined;
        const yieldsToRecord = !record.positional && slot.node.minOccurs === 0 && index === end - 1 && slots[end]?.plan;
        if (value !== undefined || slot.node.fallback !== "" || !yieldsToRecord) this.field(slot, value ?? "");
      } else if (slot.node.minOccurs > 0 && (record.positional || holdsPlace(slot.node, record))) {
        new RecordWriter(slot.plan, this, undefined).close();
      } else if (holdsPlace(slot.node, record)) this.#emptyChild();
    }
  }

  #emptyChild(): void {
    if (!this.#continuing) this.#empties++;
    this.#continuing = false;
  }

  #beginChild(): void {
    if (this.#continuing) {
      this.#continuing = false;
      return;
    }
    this.#start();
    if (!this.plan.record.preservesEmpty) this.#empties = 0;
    for (; this.#empties > 0; this.#empties--) this.#separate();
    this.#separate();
  }

  #separate(): void {
    const { order, delimiter } = this.plan.record;
    if (this.#written++ > 0 || order === "prefix") this.#write(delimiter);
  }

  #write(text: string): void {
    if (text === "") return;
    this.#start();
    this.#sink.text += text;
  }

  #start(): void {
    if (this.#started) return;
    this.#started = true;
    if (this.#parent) this.#parent.#beginChild();
  }

  #withTag(text: string): string {
    const { record, settings } = this.plan;
    const { tag, tagOffset, name } = record;
    const padded = text.padEnd(tagOffset + tag.length);
    let start = 0;
    for (let width = 0; width < tagOffset;) {
      const character = String.fromCodePoint(padded.codePointAt(start)!);
      width += measure(character, settings);
      start += character.length;
    }
    const covered = padded.slice(start, start + tag.length);
    if (covered.split("").every((character, index) => character === " " || character === tag[index])) {
      return padded.slice(0, start) + tag + padded.slice(start + tag.length);
    }
    throw new WaybillError("flat-file.covers-tag", {
      message: `A field of record ${name} lies over its tag "${tag}", and holds something else.`,
      hint: "Put the tag in that field, or leave it empty.",
    });
  }
}
