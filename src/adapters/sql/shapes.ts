// Rows as WCF-SQL writes them.
import type { SqlColumn, SqlRows, SqlType } from "../../base/index.ts";
import { encodeName, escapeAttribute, escapeText } from "../../xml/index.ts";
import type { Wrapper } from "./settings.ts";

export const sqlNamespace = "http://schemas.microsoft.com/Sql/2008/05/";

const nil = ' xsi:nil="true" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';

const schemaTypes: Partial<Record<SqlType, string>> = {
  text: "string",
  xml: "string",
  guid: "string",
  byte: "unsignedByte",
  binary: "base64Binary",
  dateTimeOffset: "dateTime",
  time: "duration",
};

/** `content` is XML already. */
export function element(name: string, content: string, namespace?: string): string {
  return `<${name}${namespace === undefined ? "" : ` xmlns="${escapeAttribute(namespace)}"`}>${content}</${name}>`;
}

export function cell(name: string, value: string | null, type?: SqlType): string {
  if (value === null) return `<${name}${nil}/>`;
  // WCF-SQL calls a time with no zone UTC, and writes a time of day as a duration.
  const text =
    type === "dateTime" ? `${value}Z` : type === "time" ? value.replace(/(\d+):(\d+):(.+)/, "PT$1H$2M$3S") : value;
  return `<${name}>${escapeText(text)}</${name}>`;
}

function namesOf(columns: readonly SqlColumn[]): string[] {
  return columns.map(({ name }, at) => encodeName(name || `UnNamedColumn${at}`));
}

/** An element of this name for each row. */
export function typedRows(name: string, { columns, rows }: SqlRows, namespace?: string, omitsNulls = false): string {
  const names = namesOf(columns);
  const cellOf = (value: string | null, at: number): string =>
    omitsNulls && value === null ? "" : cell(names[at]!, value, columns[at]!.type);
  return rows.map((row) => element(name, row.map(cellOf).join(""), namespace)).join("");
}

/** For each result an element `<name>0`, `<name>1` and so on, whose rows have the same name. */
export function typedSets(name: string, sets: readonly SqlRows[], rowNamespace?: string): string {
  return sets.map((set, at) => element(name + at, typedRows(name + at, set, rowNamespace))).join("");
}

/** As .NET writes a DataSet: its schema, and then its rows in a diffgram. */
export function dataSet(set: SqlRows): string {
  const declarations = namesOf(set.columns).map((name, at) => {
    const { type } = set.columns[at]!;
    return `<xs:element minOccurs="0" name="${name}" type="xs:${schemaTypes[type] ?? type}"/>`;
  });
  const record = (attributes: string, content: string): string =>
    `<xs:element ${attributes}><xs:complexType><xs:sequence>${content}</xs:sequence></xs:complexType></xs:element>`;
  const table = record('minOccurs="0" maxOccurs="unbounded" name="NewTable"', declarations.join(""));
  const schema =
    '<xs:schema id="NewDataSet" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:msdata="urn:schemas-microsoft-com:xml-msdata">' +
    `${record('msdata:IsDataSet="true" name="NewDataSet"', table)}</xs:schema>`;
  const rows = element("NewDataSet", typedRows("NewTable", set, undefined, true), "");
  const diffgram = `<diffgr:diffgram xmlns:diffgr="urn:schemas-microsoft-com:xml-diffgram-v1">${rows}</diffgr:diffgram>`;
  return element("DataSet", schema + diffgram, "http://schemas.datacontract.org/2004/07/System.Data");
}

/** XML that the database wrote, in a root. Only the older adapter lends the root's namespace to what is inside. */
export function wrappedXml(
  sets: readonly SqlRows[],
  { root = "Root", namespace }: Wrapper,
  lendsNamespace: boolean,
): string {
  const xml = sets.map(({ rows }) => rows.map(([piece]) => piece ?? "").join("")).join("");
  if (lendsNamespace || !namespace) return element(root, xml, namespace);
  return `<ns0:${root} xmlns:ns0="${escapeAttribute(namespace)}">${xml}</ns0:${root}>`;
}
