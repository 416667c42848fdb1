// A CSV file whose rows are rules.
import { posix } from "node:path";
import { CsvError, parse } from "csv-parse/sync";
import { type Finding, hasCode, type Place } from "../../base/index.ts";
import { decodeText, type TextEncoding } from "../../xml/index.ts";
import { isNumeric } from "../compile/values.ts";
import { attempt, refusal } from "../faults.ts";
import { type Action, type Comparison, type Expression, type Field, joined, type Rule } from "../model.ts";
import { CellReader, comparisonOf, looksLikeList, markIn, operatorForm } from "./cells.ts";
import { type DeclaredFact, fieldOf } from "./expression-parser.ts";

export interface TableFile {
  readonly file: string;
  readonly bytes: Buffer;
}

export interface TableOptions {
  readonly priority: number;
  /** Every row that matches fires, and not only the first. */
  readonly firesAll: boolean;
  readonly decimalMark: string | undefined;
  readonly encoding: TextEncoding | undefined;
}

interface Row {
  readonly cells: readonly string[];
  readonly line: number;
}

type Column =
  | { readonly role: "when" | "then"; readonly field: Field; readonly operator: Comparison | undefined }
  | { readonly role: "rule" | "note" | "none" };

const headingForm = new RegExp(String.raw`^(when|then)\s+(\S+?)\.(.+?)\s*(${operatorForm})?$`, "is");
const isHeader = ({ cells }: Row): boolean => cells.some((cell) => /^then\s+[^\s.,;]+\.[^,;\t|]+$/i.test(cell));
const isBlank = (cell: string): boolean => cell === "" || cell === "-" || cell === "*";

export function readTable(
  { file, bytes }: TableFile,
  facts: ReadonlyMap<string, DeclaredFact>,
  options: TableOptions,
  findings: Finding[],
): Rule[] {
  const { delimiter, header, rows } = split(textOf({ file, bytes }, options), file);
  const columns = header.cells.map((cell) => columnOf(cell, facts, { file, line: header.line }));
  const reader = new CellReader(options.decimalMark ?? decimalMarkOf(rows, columns, delimiter));
  const table = posix.parse(file).name;
  return rows.flatMap(({ cells, line }, index): Rule | [] => {
    const at = { file, line };
    const name = cells[columns.findIndex(({ role }) => role === "rule")] || `${table} ${index + 1}`;
    const conditions: Expression[] = [];
    const actions: Action[] = [];
    const read = (cell: string, column: Column = { role: "none" }): void => {
      if (column.role === "when") conditions.push(reader.condition(column.field, cell, column.operator));
      if (column.role === "then")
        actions.push({ kind: "set", field: column.field, value: reader.value(column.field, cell) });
      if (column.role === "none")
        throw refusal("bad-cell", `"${cell}" has no heading. Give its column one, or quote the cell before it.`);
    };
    for (const [place, cell] of cells.entries()) {
      const title = `Rule "${name}", column ${header.cells[place] ? `"${header.cells[place]}"` : place + 1}`;
      const column = columns[place];
      if (!isBlank(cell)) attempt(findings, { title, at }, () => read(cell, column));
      if (column?.role === "when" && looksLikeList(column.field, cell)) {
        const message = `${title}: "${cell}" is read as one text. Write | between choices, or quotes around one text.`;
        findings.push(...refusal("one-text", message, { ...at, kind: "warning" }).findings);
      }
    }
    const fault = faultOfRow(cells, columns, index === rows.length - 1, options);
    if (fault) findings.push(...refusal("bad-row", `Rule "${name}" ${fault}`, at).findings);
    const group = options.firesAll ? undefined : table;
    return {
      name,
      priority: options.priority,
      isActive: true,
      group,
      condition: joined("and", conditions),
      actions,
      at,
    };
  });
}

function textOf({ file, bytes }: TableFile, { encoding }: TableOptions): string {
  const at = { file, line: 1 };
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(file))
    throw refusal("bad-table", 'This is a workbook. Save its sheet as "CSV UTF-8".', at);
  try {
    return decodeText(bytes, encoding);
  } catch (error) {
    if (!hasCode(error, "encoding.bad-bytes")) throw error;
    const remedy = `Save it as "CSV UTF-8", or name its encoding after the table's name in the policy: encoding "windows-1252".`;
    throw refusal("bad-table", `The table is not in ${encoding?.name ?? "UTF-8"}. ${remedy}`, at);
  }
}

/** Footnotes, units and totals must not pass for rules. */
function faultOfRow(
  cells: readonly string[],
  columns: readonly Column[],
  isLast: boolean,
  { firesAll }: TableOptions,
): string | undefined {
  const under = (wanted: Column["role"]): string[] => cells.filter((_, place) => columns[place]?.role === wanted);
  if (!under("then").some(Boolean))
    return "sets nothing. Fill in a then column, put - in one if that is meant, or remove the row.";
  if (isLast && /^(grand )?(totals?|sum):?$/i.test(cells.find(Boolean)!))
    return "looks like a row of totals. Remove it, or rename it.";
  if (!isLast && !firesAll && under("when").every(isBlank))
    return "fits everything, so no row below it could fire. Move it to the end, or remove it.";
  return undefined;
}

/** The delimiter is the one that gives a header. Titles above that, empty rows and repeats of it are passed over. */
function split(text: string, file: string): { delimiter: string; header: Row; rows: Row[] } {
  const headerLine = text.split(/\r\n?|\n/).find((line) => /(^|[,;\t|])\s*"?\s*then\s+\S+\./i.test(line)) ?? "";
  const delimiter = ["\t", ";", ",", "|"].find((one) => headerLine.includes(one)) ?? ",";
  const all = rowsOf(text, delimiter, file).filter(({ cells }) => cells.some(Boolean));
  const header = all.find(isHeader);
  if (!header)
    throw refusal(
      "no-header",
      'The table has no header. It needs a row with headings such as "when order.Region" and "then order.Discount".',
      { file, line: 1 },
    );
  const rows = all.slice(all.indexOf(header) + 1).filter(({ cells }) => String(cells) !== String(header.cells));
  return { delimiter, header, rows };
}

function rowsOf(text: string, delimiter: string, file: string): Row[] {
  const rows: Row[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      trim: true,
      on_record: (cells: string[], { lines }) =>
        void rows.push({ cells: cells.map((cell) => cell.trim()), line: lines }),
    });
    return rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw refusal("bad-table", `${error.message}. Save it as CSV again.`, { file, line: Number(error["lines"]) });
  }
}

function columnOf(heading: string, facts: ReadonlyMap<string, DeclaredFact>, at: Place): Column {
  if (heading === "") return { role: "none" };
  if (/^(rule|name)$/i.test(heading)) return { role: "rule" };
  if (/^(#|(notes?|comments?|remarks?|description)$)/i.test(heading)) return { role: "note" };
  const [, role, factName, fieldName, operator] = headingForm.exec(heading) ?? [];
  const inAnyCase = (wanted: string | undefined, names: Iterable<string>): string | undefined =>
    [...names]
      .filter((name) => name.toLowerCase() === wanted?.toLowerCase())
      .sort((name) => (name === wanted ? -1 : 0))[0];
  const fact = facts.get(inAnyCase(factName, facts.keys()) ?? "");
  if (!fact) {
    const why = role
      ? `names the fact ${factName}, which the policy does not declare`
      : 'is not "when fact.Field", "then fact.Field", "rule" or "note"';
    throw refusal("bad-heading", `The heading "${heading}" ${why}.`, { ...at, symbol: factName });
  }
  const field = fieldOf(fact, inAnyCase(fieldName, fact.fields.keys()) ?? fieldName!, at);
  return {
    role: role!.toLowerCase() as "when" | "then",
    field,
    operator: operator === undefined ? undefined : comparisonOf(operator),
  };
}

/** A table has one. Where no number shows it, a table with commas between its cells has points. */
function decimalMarkOf(rows: readonly Row[], columns: readonly Column[], delimiter: string): string | undefined {
  for (const { cells } of rows) {
    for (const [place, column] of columns.entries()) {
      const mark = "field" in column && isNumeric(column.field.type) && markIn(cells[place] ?? "");
      if (mark) return mark;
    }
  }
  return delimiter === "," ? "." : undefined;
}
