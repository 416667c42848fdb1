import type { TextEncoding } from "../../xml/index.ts";
import type { Row, Table } from "./table.ts";
import { columnTypeOf } from "./value-type.ts";
import { annotated, nameFrom, XsdWriter, type Attributes } from "./xsd-writer.ts";

export interface Naming {
  readonly root: string;
  readonly namespace: string;
}

const optional = { minOccurs: "0" };
const any = { minOccurs: "0", maxOccurs: "unbounded" };
const delimited = { structure: "delimited" };

/** The header is a tag, so a file with other columns is refused and not misread. `notes` gets what was left open. */
export function flatSchemaOf(
  table: Table,
  naming: Naming,
  file: { encoding: TextEncoding; lineEnd: string },
  notes: string[],
): string {
  const { header, ruler, layout, asides } = table;
  const xsd = new XsdWriter();
  const record = (attributes: Attributes, info: Attributes, children?: () => void): void =>
    xsd.node("element", attributes, () => {
      xsd.annotate("recordInfo", info);
      xsd.node("complexType", {}, children && (() => xsd.node("sequence", {}, children)));
    });
  const line = (name: string, tag: string, whole: boolean, occurs: Attributes = {}): void =>
    record({ name, ...occurs }, { ...delimited, tag_name: tag }, whole ? undefined : () => textField("Rest"));
  const textField = (name: string, occurs: Attributes = {}): void =>
    xsd.node("element", { name, type: "xs:string", ...occurs });

  const columns = (): void => {
    for (const [index, name] of columnNames(table).entries()) {
      const type = columnTypeOf(table.rows.map(({ cells }) => cells[index] ?? ""));
      if (type.doubt) notes.push(`${name} stays text, as ${type.doubt}.`);
      const span = "spans" in layout ? layout.spans[index]! : undefined;
      const info = span
        ? { pos_length: `${span.length}`, justification: span.rightJustified ? "right" : "left" }
        : { wrap_char_type: "char", wrap_char: '"', justification: table.spaced ? "right" : undefined };
      xsd.node("element", { name, type: xsd.typeName(type) }, () =>
        xsd.annotate("fieldInfo", { ...info, datetime_format: type.format }),
      );
    }
  };
  const rowInfo =
    "spans" in layout
      ? { structure: "positional" }
      : {
          ...delimited,
          ...delimiterOf(layout.delimiter),
          child_order: "infix",
          suppress_trailing_delimiters: table.ragged ? "true" : undefined,
        };

  const lines = (): void => {
    if (table.titleLines > 0)
      textField("Title", { minOccurs: header ? "0" : `${table.titleLines}`, maxOccurs: `${table.titleLines}` });
    if (header) line("Header", header.text, "delimiter" in layout);
    if (ruler) line("Ruler", ruler.text, false);
    if (asides.length === 0) record({ name: "Row", ...any }, rowInfo, columns);
    else {
      xsd.node("choice", any, () => {
        for (const { name, tag, whole } of asides) line(name, tag, whole);
        record({ name: "Row" }, rowInfo, columns);
      });
    }
    if (table.footers.length === 0) return;
    const tag = commonOpening(table.footers);
    const occurs = { ...optional, maxOccurs: `${table.footers.length}` };
    if (tag === "") textField("Footer", occurs);
    else line("Footer", tag, false, occurs);
  };

  return xsd.schema(naming.namespace, annotated, () => {
    xsd.annotate("schemaInfo", {
      standard: "Flat File",
      root_reference: naming.root,
      codepage: `${file.encoding.codePage || file.encoding.name}`,
      allow_early_termination: table.ragged && "spans" in layout ? "true" : undefined,
    });
    record({ name: naming.root }, { ...delimited, ...delimiterOf(file.lineEnd), child_order: "postfix" }, lines);
  });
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

function delimiterOf(text: string): Attributes {
  if (/^[!-~]+$/.test(text)) return { child_delimiter_type: "char", child_delimiter: text };
  const codes = text.split("").map((character) => `0x${character.charCodeAt(0).toString(16).toUpperCase()}`);
  return { child_delimiter_type: "hex", child_delimiter: codes.join(" ") };
}

/** The first word, if all the lines have it. */
function commonOpening(rows: readonly Row[]): string {
  const words = new Set(rows.map(({ text }) => /^\s*[^\s\d,;|]*/.exec(text)![0]));
  return words.size === 1 ? [...words][0]! : "";
}
