import type { TextEncoding } from "../../xml/index.ts";
import type { Row, Table } from "./table.ts";
import { columnTypeOf } from "./value-type.ts";
import { annotated, nameFrom, XsdWriter, type Attributes } from "./xsd-writer.ts";

export interface Naming {
  readonly root: string;
  readonly namespace: string;
  readonly split: boolean;
}

const optional = { minOccurs: "0" };
const any = { minOccurs: "0", maxOccurs: "unbounded" };

export interface Saving {
  readonly encoding: TextEncoding;
  readonly lineEnd: string;
}

/**
 * The headings are a tag, so a file with other columns is refused and not misread. With `split`, the root holds one
 * row, and what stands above and below the rows has roots of its own. `notes` gets what was left open.
 */
export function flatSchemaOf(table: Table, naming: Naming, saving: Saving, notes: string[]): string {
  const xsd = new XsdWriter();
  const lines = new LineWriter(xsd, table, notes);
  const root = (name: string | undefined, content: () => void): void => {
    if (name) lines.record({ name }, { ...delimitedBy(saving.lineEnd), child_order: "postfix" }, content);
  };
  return xsd.schema(naming.namespace, annotated, () => {
    xsd.annotate("schemaInfo", {
      standard: "Flat File",
      root_reference: naming.split ? undefined : naming.root,
      codepage: `${saving.encoding.codePage || saving.encoding.name}`,
      allow_early_termination: table.ragged && "spans" in table.layout ? "true" : undefined,
      skip_empty_rows: "true",
    });
    if (!naming.split) return root(naming.root, () => lines.all());
    const { document, header, trailer } = splitRootsOf(table, naming.root);
    root(document, () => lines.row());
    root(header, () => lines.above());
    root(trailer, () => lines.below());
  });
}

/** The names of the roots of a schema that splits, by the disassembler's setting that takes each. */
export function splitRootsOf({ titleLines, header, totalTag, footers }: Table, root: string): Record<string, string> {
  return {
    document: root,
    ...((header || titleLines > 0) && { header: `${root}Header` }),
    ...((totalTag || footers.length > 0) && { trailer: `${root}Trailer` }),
  };
}

/** Declares the kinds of line that a table has. */
class LineWriter {
  readonly #xsd: XsdWriter;
  readonly #table: Table;
  readonly #notes: string[];

  constructor(xsd: XsdWriter, table: Table, notes: string[]) {
    this.#xsd = xsd;
    this.#table = table;
    this.#notes = notes;
  }

  all(): void {
    const { totalTag } = this.#table;
    this.above();
    if (totalTag === undefined) this.row(any);
    else {
      this.#xsd.node("choice", any, () => {
        this.#tagged("Total", totalTag);
        this.row();
      });
    }
    this.#footers(true);
  }

  above(): void {
    const { titleLines, header, ruler, layout } = this.#table;
    if (titleLines > 0) this.#text("Title", { minOccurs: header ? "0" : `${titleLines}`, maxOccurs: `${titleLines}` });
    if (header && "delimiter" in layout) {
      const info = { ...delimitedBy(layout.delimiter), tag_name: header.text, tag_is_headings: "true" };
      this.record({ name: "Header" }, { ...info, child_order: "infix" });
    } else if (header) this.#tagged("Header", header.text);
    if (ruler) this.#tagged("Ruler", ruler.text);
  }

  /** A trailer is not published, so it takes exactly its own lines and has no room for a bad row. */
  below(): void {
    if (this.#table.totalTag) this.#tagged("Total", this.#table.totalTag);
    this.#footers(false);
  }

  row(occurs: Attributes = {}): void {
    const { layout, ragged } = this.#table;
    const info =
      "spans" in layout
        ? { structure: "positional" }
        : {
            ...delimitedBy(layout.delimiter),
            child_order: "infix",
            suppress_trailing_delimiters: ragged ? "true" : undefined,
          };
    this.record({ name: "Row", ...occurs }, info, () => {
      for (const [index, name] of columnNames(this.#table).entries()) this.#column(name, index);
    });
  }

  record(attributes: Attributes, info: Attributes, children?: () => void): void {
    const xsd = this.#xsd;
    xsd.node("element", attributes, () => {
      xsd.annotate("recordInfo", info);
      xsd.node("complexType", {}, children && (() => xsd.node("sequence", {}, children)));
    });
  }

  #column(name: string, index: number): void {
    const { rows, layout, spaced } = this.#table;
    const type = columnTypeOf(rows.map(({ cells }) => cells[index] ?? ""));
    if (type.doubt) this.#notes.push(`${name} stays text, as ${type.doubt}.`);
    const span = "spans" in layout ? layout.spans[index]! : undefined;
    const info = span
      ? { pos_length: `${span.length}`, justification: span.rightJustified ? "right" : "left" }
      : { wrap_char_type: "char", wrap_char: '"', justification: spaced ? "right" : undefined };
    this.#field({ name, type: this.#xsd.typeName(type) }, { ...info, datetime_format: type.format });
    // A field, where an offset would drop whatever strays into the gap.
    if (span?.gap)
      this.#field({ name: `GapAfter${name}`, type: "xs:string", ...optional }, { pos_length: `${span.gap}` });
  }

  #footers(mayLack: boolean): void {
    const { footers } = this.#table;
    if (footers.length === 0) return;
    const tag = commonOpening(footers);
    const occurs = { minOccurs: mayLack ? "0" : `${footers.length}`, maxOccurs: `${footers.length}` };
    if (tag === "") this.#text("Footer", occurs);
    else this.#tagged("Footer", tag, occurs);
  }

  #field(attributes: Attributes, info: Attributes): void {
    this.#xsd.node("element", attributes, () => this.#xsd.annotate("fieldInfo", info));
  }

  #tagged(name: string, tag: string, occurs: Attributes = {}): void {
    this.record({ name, ...occurs }, { structure: "delimited", tag_name: tag }, () => this.#text("Rest"));
  }

  #text(name: string, occurs: Attributes = {}): void {
    this.#xsd.node("element", { name, type: "xs:string", ...occurs });
  }
}

function columnNames({ header, columns }: Table): string[] {
  const taken = new Set<string>();
  return Array.from({ length: columns }, (_, index) => {
    const stem = nameFrom(header?.cells[index] ?? "", `Column${index + 1}`);
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}${number}`;
    taken.add(name);
    return name;
  });
}

function delimitedBy(text: string): Attributes {
  const structure = "delimited";
  if (/^[!-~]+$/.test(text)) return { structure, child_delimiter_type: "char", child_delimiter: text };
  const codes = text.split("").map((character) => `0x${character.charCodeAt(0).toString(16).toUpperCase()}`);
  return { structure, child_delimiter_type: "hex", child_delimiter: codes.join(" ") };
}

/** The first word, if all the lines have it. */
function commonOpening(rows: readonly Row[]): string {
  const words = new Set(rows.map(({ text }) => /^\s*[^\s\d,;|]*/.exec(text)![0]));
  return words.size === 1 ? [...words][0]! : "";
}
