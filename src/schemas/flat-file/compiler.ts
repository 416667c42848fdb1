import { blankLinesMeanNothing, canStartBlank, fillersWithin, type Lineage } from "./blank-lines.ts";
import { plainHeading } from "./headings.ts";
import { Instruction, Op, Texts, type Program } from "./instructions.ts";
import {
  delimitersWithin,
  describeDelimiter,
  holdsPlace,
  isLineEnd,
  positionalStops,
  spellingsOf,
  type FlatField,
  type FlatFile,
  type FlatGroup,
  type FlatNode,
  type FlatRecord,
} from "./layout.ts";

/** What may come after the root. */
export interface Ending {
  /** Otherwise the file ends with it. */
  readonly more: boolean;
  /** An infix root's delimiter may part it from what follows. */
  readonly breaksUp: boolean;
  /** If there are any, what follows opens with the tag of one of them. */
  readonly followers: readonly FlatRecord[];
}

/** A record whose children are being compiled. */
interface Parent extends Lineage {
  /** The delimiters of the records around it. */
  readonly around: readonly string[];
  /** Holds whether an infix record has had a child yet. */
  readonly register: number;
}

type Settings = Partial<Omit<Instruction, "op" | "record">>;

const mostBytesInCharacter = 4;

export function compile(file: FlatFile, ending: Ending): Program {
  return new Compiler(file).program(ending);
}

class Compiler {
  readonly #file: FlatFile;
  readonly #code: Instruction[] = [];
  #registers = 0;
  #record: FlatRecord;

  constructor(file: FlatFile) {
    this.#file = file;
    this.#record = file.root;
  }

  program({ more, breaksUp, followers }: Ending): Program {
    const { root } = this.#file;
    const parted = root.order === "infix" && root.delimiter !== "";
    const skipsBlankLines = this.#file.skipsEmptyRows || !canStartBlank(root);
    if (skipsBlankLines) this.#skipBlankLines(root);
    this.#recordBody(root, undefined, []);

    const atEnd = (): void => {
      this.#skipBlankLines(root);
      this.#emit(Op.AtEnd, { expected: "the end of the file" });
    };
    const beforeMore = (): void => {
      if (parted && breaksUp) this.#either(() => this.#emit(Op.Take, this.#expecting(root.delimiter)), nothing);
      else if (parted) this.#emit(Op.NotAtStop, { texts: this.#texts([root.delimiter]) });
      if (skipsBlankLines) this.#skipBlankLines(root);
      this.#either(...followers.map((record) => () => this.#emit(Op.See, expectingTag(record))));
    };
    this.#either(atEnd, ...(more ? [beforeMore] : []));
    this.#emit(Op.Accept);

    const reaches = this.#code.map(({ op, operand, texts, unless }) => {
      return Math.max(texts.longest, unless.longest) + (op === Op.See ? operand * mostBytesInCharacter : 0);
    });
    const reach = reaches.reduce((a, b) => Math.max(a, b)) + 2 * mostBytesInCharacter;
    const counting = this.#code.filter(({ op, register }) => op === Op.Count || (op === Op.Take && register >= 0));
    const counters = [...new Set(counting.map(({ register }) => register))];
    return { file: this.#file, instructions: this.#code, registers: this.#registers, counters, reach };
  }

  #recordBody(record: FlatRecord, parent: Parent | undefined, around: readonly string[]): void {
    const outer = this.#record;
    this.#record = record;
    const { positional, tag, delimiter, order, children } = record;
    const stops = this.#texts(positional ? positionalStops(around, this.#file) : around);
    const outermostPositional = positional && !parent?.record.positional;
    // Once a record has run up to its parent's delimiter, no other reading of it can change what follows.
    const settles =
      parent?.record.delimiter && hasChoices(record) && !delimitersWithin(record).some((own) => around.includes(own));
    const tries = settles ? this.#emit(Op.MarkTries, { register: this.#registers++ }) : undefined;

    if (record.headings.length > 0) this.#headings(record, around);
    else if (tag !== "") this.#emit(positional && children.length > 0 ? Op.See : Op.Take, expectingTag(record));
    else if (outermostPositional && children.length > 0)
      this.#emit(Op.NotAtStop, { texts: stops, expected: "a record" });
    this.#emit(Op.Open);
    const register = order === "infix" && delimiter !== "" ? this.#set(0) : -1;
    this.#sequence(children, { record, parent, around, register });
    if (outermostPositional) this.#emit(Op.SkipSpaces, { texts: stops });
    this.#emit(Op.Close);

    if (tries) this.#emit(Op.Settle, { register: tries.register, texts: this.#texts(around) });
    this.#record = outer;
  }

  #headings({ headings, delimiter }: FlatRecord, around: readonly string[]): void {
    const cell = { texts: this.#texts([...around, delimiter]), wrap: new Texts(['"']) };
    for (const [index, heading] of headings.entries()) {
      const expected = `the heading ${JSON.stringify(heading)}`;
      if (index > 0) this.#emit(Op.Take, { ...this.#expecting(delimiter), expected });
      this.#emit(Op.Heading, { ...cell, heading: plainHeading(heading), expected });
    }
  }

  #sequence(nodes: readonly FlatNode[], parent: Parent): void {
    // Any text fits a field, so when one of a run of optional fields is absent, the rest of the run is too.
    let skips: Instruction[] = [];
    for (const [index, node] of nodes.entries()) {
      if (node.kind === "field" && node.minOccurs === 0 && node.maxOccurs === 1 && !parent.record.positional) {
        skips.push(this.#emit(Op.Try));
        this.#slot(node, parent, () => this.#member(node, parent, true));
        continue;
      }
      this.#land(skips);
      skips = [];
      const before = nodes[index - 1];
      this.#node(node, parent, before?.kind === "field" && before.minOccurs === 0);
    }
    this.#land(skips);
  }

  #node(node: FlatNode, parent: Parent, afterOptionalField = false): void {
    if (node.kind === "field" || node.kind === "record") {
      const present = (): void => this.#occurrences(node, parent);
      const absent = (): void => {
        this.#emit(Op.AtStop, { texts: this.#texts(parent.around) });
        if (node.kind === "field" && this.#file.generatesEmptyNodes) this.#emit(Op.EmptyField, { field: node });
      };
      const leftOut = mayBeLeftOut(node, parent.record, afterOptionalField && this.#file.greedy);
      return this.#either(present, ...(leftOut ? [absent] : []));
    }
    this.#repeat(node.minOccurs, node.maxOccurs, true, () => {
      if (node.kind === "sequence") this.#sequence(node.children, parent);
      else this.#either(...node.children.map((child) => () => this.#node(child, parent)));
    });
  }

  #occurrences(node: FlatField | FlatRecord, parent: Parent): void {
    const { delimiter, repeatingDelimiter, positional } = parent.record;
    const { maxOccurs } = node;
    // A positional field has its place whether it is optional or not.
    const placed = positional && node.kind === "field" && maxOccurs === 1 && !this.#file.omitsOptionalFields;
    const minOccurs = placed ? 1 : node.minOccurs;
    const member = (): void => this.#member(node, parent, minOccurs !== maxOccurs);
    if (repeatingDelimiter === "" || maxOccurs === 1) {
      return this.#repeat(minOccurs, maxOccurs, delimiter === "", () => this.#slot(node, parent, member));
    }
    this.#repeat(Math.min(minOccurs, 1), 1, false, () => {
      this.#slot(node, parent, () => {
        const register = this.#set(0);
        this.#repeat(Math.max(minOccurs, 1), maxOccurs, false, () => {
          this.#emit(Op.Take, { ...this.#expecting(repeatingDelimiter), register });
          member();
        });
      });
    });
  }

  /** One child with its delimiter. */
  #slot(node: FlatField | FlatRecord, { record, around, register }: Parent, content: () => void): void {
    const { delimiter, order } = record;
    if (delimiter === "") return content();
    const settings = this.#expecting(delimiter);
    if (order === "postfix") {
      content();
      this.#emit(isLineEnd(delimiter) ? Op.TakeLineEnd : Op.Take, settings);
    } else {
      const unless = this.#texts(around.filter((other) => other !== delimiter && other.startsWith(delimiter)));
      this.#emit(Op.Take, { ...settings, unless, register, expected: `${settings.expected} and then ${node.name}` });
      content();
    }
  }

  #member(node: FlatField | FlatRecord, parent: Parent, optional: boolean): void {
    const { delimiter, repeatingDelimiter, positional, escape } = parent.record;
    const own = [delimiter, node.maxOccurs > 1 ? repeatingDelimiter : ""].filter(Boolean);
    const around = [...parent.around, ...own];
    const texts = this.#texts(positional ? positionalStops(around, this.#file) : around);
    const skipsEmptyRows = this.#file.skipsEmptyRows && isLineEnd(delimiter);
    if (skipsEmptyRows) this.#skipBlankLines(parent.record);
    if (optional && positional) this.#emit(Op.NotAtStop, { texts });
    else if (optional && (delimiter === "" || isLineEnd(delimiter))) this.#emit(Op.NotAtEnd);

    if (node.kind === "field") {
      const special = { wrap: new Texts([node.wrap]), escape: new Texts([escape]) };
      const expected = positional
        ? `${node.length} positions for ${node.name}`
        : `the closing ${node.wrap} of ${node.name}`;
      this.#emit(positional ? Op.PositionalField : Op.DelimitedField, { field: node, texts, expected, ...special });
      return;
    }
    if (!skipsEmptyRows && blankLinesMeanNothing(node, parent)) this.#skipBlankLines(parent.record);
    const body = (): void => this.#recordBody(node, parent, around);
    if (holdsPlace(node, parent.record) && node.minOccurs === 0)
      this.#either(() => this.#emit(Op.AtStop, { texts }), body);
    else body();
  }

  /** Greedily. With `mustMove`, a further round that takes no input ends the repetition. */
  #repeat(min: number, max: number, mustMove: boolean, body: () => void): void {
    const counter = min > 1 || (max > 1 && max < Infinity) ? this.#set(0) : -1;
    const position = mustMove && max > 1 ? this.#set(-1) : -1;
    const exits = min === 0 ? [this.#emit(Op.Try)] : [];
    const target = this.#code.length;
    body();
    if (position >= 0) this.#emit(Op.Moved, { register: position });
    if (counter >= 0) {
      this.#emit(Op.Count, { register: counter });
      this.#emit(Op.JumpIfBelow, { register: counter, operand: min, target });
      exits.push(this.#emit(Op.JumpIfReached, { register: counter, operand: max }));
    }
    if (max > 1) {
      exits.push(this.#emit(Op.Try));
      if (position >= 0) this.#emit(Op.MarkPosition, { register: position });
      this.#emit(Op.Jump, { target });
    }
    this.#land(exits);
  }

  /** The first alternative that leads to a match. */
  #either(...alternatives: readonly (() => unknown)[]): void {
    const exits = alternatives.slice(0, -1).map((alternative) => {
      const attempt = this.#emit(Op.Try);
      alternative();
      const exit = this.#emit(Op.Jump);
      this.#land([attempt]);
      return exit;
    });
    alternatives.at(-1)?.();
    this.#land(exits);
  }

  #skipBlankLines(within: FlatRecord): void {
    this.#emit(Op.SkipBlankLines, { texts: new Texts(fillersWithin(within, this.#file)) });
  }

  #land(jumps: readonly Instruction[]): void {
    for (const jump of jumps) jump.target = this.#code.length;
  }

  /** A new register. */
  #set(operand: number): number {
    return this.#emit(Op.Set, { register: this.#registers++, operand }).register;
  }

  #emit(op: Op, settings?: Settings): Instruction {
    const instruction = Object.assign(new Instruction(op, this.#record), settings);
    this.#code.push(instruction);
    return instruction;
  }

  #expecting(delimiter: string): Settings {
    return { texts: this.#texts([delimiter]), expected: describeDelimiter(delimiter) };
  }

  #texts(delimiters: readonly string[]): Texts {
    return new Texts(delimiters.flatMap((delimiter) => spellingsOf(delimiter, this.#file)));
  }
}

function nothing(): void {}

function expectingTag({ tag, tagOffset }: FlatRecord): Settings {
  return { texts: new Texts([tag]), operand: tagOffset, expected: `the tag ${JSON.stringify(tag)}` };
}

function hasChoices(node: FlatRecord | FlatGroup): boolean {
  if (node.kind === "choice" || (node.kind === "record" && node.suppressesTrailing)) return true;
  return node.children.some(
    (child) => child.minOccurs !== child.maxOccurs || (child.kind !== "field" && hasChoices(child)),
  );
}

/** Whether a required child may be missing where its record ends. */
function mayBeLeftOut(node: FlatField | FlatRecord, record: FlatRecord, crowdedOut: boolean): boolean {
  if (node.minOccurs === 0 || record.delimiter === "" || isLineEnd(record.delimiter)) return false;
  if (node.kind === "record" && node.tag !== "") return false;
  return record.suppressesTrailing || (node.kind === "record" && crowdedOut);
}
