import { CsvError, parse } from "csv-parse/sync";
import { unlessRefused, WaybillError } from "../../base/index.ts";
import { looksLikeHeader, type Row, type Table, type TableOptions } from "./table.ts";

const candidates = ["\t", ";", "|", ","];
const rowsToJudgeBy = 200;
const mostTitles = 12;
const mostFooters = 5;

/** The delimiter that parts the most lines into the same number of cells, if any parts most of them. */
export function detectDelimiter(text: string): string | undefined {
  const declared = /^"?sep=(.)"?\r?\n/i.exec(text)?.[1];
  if (declared !== undefined) return declared;
  const scores = candidates.map((delimiter) => {
    const rows = unlessRefused(() => rowsOf(text, delimiter, rowsToJudgeBy))?.filter(hasData) ?? [];
    const columns = usualWidth(rows);
    const table = rows.slice(rows.findIndex(({ cells }) => cells.length > 1));
    const share = columns < 2 ? 0 : rows.filter(({ cells }) => cells.length === columns).length / rows.length;
    return {
      delimiter,
      share,
      parted: columns > 1 && table.filter(({ cells }) => cells.length > 1).length > table.length * 0.6,
    };
  });
  return scores.filter(({ parted }) => parted).sort((a, b) => b.share - a.share)[0]?.delimiter;
}

export function delimitedTable(text: string, delimiter: string, options: TableOptions): Table {
  const filled = rowsOf(text, delimiter).filter(hasData);
  const usual = usualWidth(filled);
  // A spreadsheet pads a title to the width of the table, so a title is known by how few cells it fills.
  const fullest = Math.max(...filled.slice(0, rowsToJudgeBy).map(filledCells));
  const isTitle = (row: Row): boolean =>
    row.cells.length < usual || filledCells(row) < Math.min(fullest, Math.max(2, fullest / 2));
  const firstFull = filled.slice(0, mostTitles).findIndex((row) => !isTitle(row));
  const padded = filled[0]!.cells.length >= usual;
  const headed = options.header ?? looksLikeHeader(filled[Math.max(firstFull, 0)]!, filled.slice(firstFull + 1));
  const top = padded && !headed ? 0 : Math.max(firstFull, 0);
  const header = headed ? filled[top] : undefined;

  const body = filled.slice(headed ? top + 1 : top);
  const columns = Math.max(usual, header?.cells.length ?? 0);
  const isShort = ({ cells }: Row): boolean => cells.length < columns;
  const end = body.findLastIndex((row) => !isShort(row)) + 1;
  const hasFooters =
    end > 0 &&
    body.length - end <= mostFooters &&
    body.slice(end).every(({ cells }) => cells.length <= columns / 2 || cells.length === 1);
  const rows = hasFooters ? body.slice(0, end) : body;
  const long = rows.find(({ cells }) => cells.length > columns);
  if (long) {
    throw new WaybillError("infer.uneven-rows", {
      message: `This row has ${long.cells.length} cells, and the table has ${columns} columns.`,
      hint: `Put quotes around any cell that holds ${JSON.stringify(delimiter)}, or name the real delimiter with --delimiter.`,
      line: long.line,
    });
  }
  const total = rows
    .slice(-1)
    .find(({ cells }) => cells.length > 1 && /^(grand )?(total|sum)s?:?$/i.test(cells[0]!.trim()));
  return {
    titleLines: linesIn(filled.slice(0, top)),
    header,
    rows: rows.filter((row) => row !== total),
    totalTag: total?.text.slice(0, total.text.indexOf(delimiter) + delimiter.length),
    spaced: rows.length > 0 && rows.every((row) => row.text.includes(`${delimiter} `)),
    footers: hasFooters ? body.slice(end) : [],
    ragged: rows.some(isShort),
    columns,
    layout: { delimiter },
  };
}

function rowsOf(text: string, delimiter: string, most?: number): Row[] {
  const settings = { delimiter, record_delimiter: ["\r\n", "\n"], raw: true, ltrim: true, to: most };
  try {
    const parsed = parse(text, { ...settings, relax_column_count: true, relax_quotes: true }) as unknown as {
      record: string[];
      raw: string;
    }[];
    let line = 1;
    return parsed.map(({ record, raw }) => {
      const row = { text: raw.replace(/^\n|\r?\n$|\r$/g, ""), cells: record, line };
      line += row.text.split("\n").length;
      return row;
    });
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    const hint = 'Close the quote, and write a quote inside a cell as "".';
    throw new WaybillError("infer.bad-quotes", {
      message: "A quoted cell does not end properly.",
      hint,
      line: Number(cause.lines),
      cause,
    });
  }
}

function linesIn(rows: readonly Row[]): number {
  return rows.flatMap(({ text }) => text.split("\n")).filter((line) => line.trim() !== "").length;
}

function filledCells({ cells }: Row): number {
  return cells.filter((cell) => cell.trim() !== "").length;
}

function hasData(row: Row): boolean {
  return filledCells(row) > 0;
}

/** The number of cells that most rows have. Lines of one cell may be titles, so they count only if all are such. */
function usualWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 1;
}
