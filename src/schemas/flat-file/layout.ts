import type { TextEncoding } from "../../xml/index.ts";
import type { Occurs, QName } from "../model.ts";
import type { DateFormat } from "./date-format.ts";

export interface FlatField extends QName, Occurs {
  readonly kind: "field";
  readonly attribute: boolean;
  /** "" for none, as with every character and delimiter here. */
  readonly pad: string;
  readonly wrap: string;
  readonly rightJustified: boolean;
  /** A number keeps its last digit when zeros pad it. */
  readonly numeric: boolean;
  /** In a positional record, the positions to skip and then to take. */
  readonly offset: number;
  readonly length: number;
  /** In a delimited record, the length to pad to. */
  readonly minLength: number;
  readonly dates: DateFormat | undefined;
  /** The default or fixed value. */
  readonly fallback: string;
}

export interface FlatRecord extends QName, Occurs {
  readonly kind: "record";
  readonly positional: boolean;
  readonly tag: string;
  readonly tagOffset: number;
  /** The cells of the tag, if it is a row of headings. */
  readonly headings: readonly string[];
  readonly delimiter: string;
  readonly order: "prefix" | "infix" | "postfix";
  readonly repeatingDelimiter: string;
  readonly escape: string;
  readonly preservesEmpty: boolean;
  readonly suppressesTrailing: boolean;
  /** Elements and attributes, in the order of the file. */
  readonly children: readonly FlatNode[];
}

export interface FlatGroup extends Occurs {
  readonly kind: "sequence" | "choice";
  readonly children: readonly FlatNode[];
}

export type FlatNode = FlatField | FlatRecord | FlatGroup;

/** The layout of one root of a flat-file schema. */
export interface FlatFile {
  readonly root: FlatRecord;
  /** The schema's code page. */
  readonly encoding: TextEncoding | undefined;
  readonly countsBytes: boolean;
  readonly greedy: boolean;
  readonly suppressesEmptyNodes: boolean;
  readonly generatesEmptyNodes: boolean;
  readonly endsEarly: boolean;
  readonly omitsOptionalFields: boolean;
  readonly breaksUpInfixRoot: boolean;
  /** A line of nothing but spaces and delimiters is never data. */
  readonly skipsEmptyRows: boolean;
  readonly letterCase: "upper" | "lower" | undefined;
  readonly restricted: RegExp | undefined;
  /** CRLF and LF stand for each other, as they do unless the schema gives each a meaning. */
  readonly anyLineEnd: boolean;
}

/** The fields and records directly under a node, however groups nest. */
export function membersOf(node: FlatRecord | FlatGroup): (FlatField | FlatRecord)[] {
  return node.children.flatMap((child) =>
    child.kind === "field" || child.kind === "record" ? child : membersOf(child),
  );
}

/** The delimiters of a record and of all those inside it. */
export function delimitersWithin(record: FlatRecord): string[] {
  const inner = membersOf(record).flatMap((member) => (member.kind === "record" ? delimitersWithin(member) : []));
  return [record.delimiter, record.repeatingDelimiter, ...inner].filter((delimiter) => delimiter !== "");
}

export function isLineEnd(delimiter: string): boolean {
  return delimiter === "\r\n" || delimiter === "\n" || delimiter === "\r";
}

/** The ways in which a file may spell a delimiter, longest first. */
export function spellingsOf(delimiter: string, file: FlatFile): string[] {
  if (!file.anyLineEnd) return [delimiter];
  return [...new Set([delimiter.replace(/\r?\n/g, "\r\n"), delimiter, delimiter.replaceAll("\r\n", "\n")])];
}

/** Of the delimiters around a positional field, those that end it. Any other is data there. */
export function positionalStops(around: readonly string[], file: FlatFile): readonly string[] {
  return file.endsEarly ? around : around.filter((delimiter) => delimiter.endsWith("\n") || isLineEnd(delimiter));
}

/** The record whose tag opens every instance of `record`, if there is one. */
export function openingRecord(record: FlatRecord): FlatRecord | undefined {
  if (record.tag !== "") return record;
  const [first] = record.children;
  const opens = first?.kind === "record" && first.minOccurs > 0 && (record.order !== "prefix" || !record.delimiter);
  return opens ? openingRecord(first) : undefined;
}

/** How many positions a character takes. */
export function widthIn(encoding: TextEncoding, file: FlatFile): ((codePoint: number) => number) | undefined {
  if (!file.countsBytes) return undefined;
  const widths = new Map<number, number>();
  return (codePoint) => {
    const width = widths.get(codePoint) ?? encoding.encode(String.fromCodePoint(codePoint), () => "?").length;
    widths.set(codePoint, width);
    return width;
  };
}

export function describeDelimiter(delimiter: string): string {
  if (isLineEnd(delimiter)) return "the end of the line";
  return delimiter === "\t" ? "a tab" : JSON.stringify(delimiter);
}

/** Whether a record is known only by its place in a line, so that its delimiter stays when it is absent. */
export function holdsPlace(record: FlatRecord, parent: FlatRecord): boolean {
  return record.tag === "" && record.maxOccurs === 1 && parent.delimiter !== "" && !isLineEnd(parent.delimiter);
}
