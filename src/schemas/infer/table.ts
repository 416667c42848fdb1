import { looksLikeValue } from "./value-type.ts";

/** A line of a sample, or several if a quoted cell holds line breaks. */
export interface Row {
  readonly text: string;
  readonly cells: readonly string[];
  /** The line that it starts on. */
  readonly line: number;
}

/** What a delimited or fixed-width sample holds, from top to bottom. */
export interface Table {
  /** How many lines of titles come first, not counting empty ones. */
  readonly titleLines: number;
  readonly header: Row | undefined;
  /** A line of dashes under the header. */
  readonly ruler?: Row | undefined;
  readonly rows: readonly Row[];
  /** The text that opens a row of totals. */
  readonly totalTag?: string | undefined;
  readonly footers: readonly Row[];
  /** Some rows stop before the last column. */
  readonly ragged: boolean;
  /** A space follows each delimiter. */
  readonly spaced: boolean;
  readonly columns: number;
  readonly layout: { readonly delimiter: string } | { readonly spans: readonly Span[] };
}

export interface Span {
  readonly length: number;
  readonly rightJustified: boolean;
  /** The positions after it that neither it nor the next column can grow into. */
  readonly gap: number;
}

export interface TableOptions {
  readonly delimiter?: string | undefined;
  readonly widths?: readonly number[] | undefined;
  /** Whether the first row names the columns. */
  readonly header?: boolean | undefined;
}

/** Names are text, and do not come again in their own column. Years may head a few columns. */
export function looksLikeHeader({ cells }: Row, below: readonly Row[]): boolean {
  const named = cells.map((cell) => cell.trim()).filter(Boolean);
  const values = named.filter((cell) => looksLikeValue(cell) || /^\d{5}/.test(cell));
  const years = values.every((value) => /^(19|20)\d\d$/.test(value)) && values.length > 1;
  const recurs = cells.filter(
    (cell, column) => cell.trim() !== "" && below.slice(0, 100).some((row) => row.cells[column] === cell),
  );
  return (values.length === 0 || years) && recurs.length === 0;
}
