import { WaybillError, type SqlParameter, type SqlText, type SqlType } from "../base/index.ts";
import { columnOf, named, type Table } from "./catalogue.ts";
import type { Driver } from "./driver.ts";
import { tokensOf, unquoted } from "./sql-text.ts";

/** The values of a statement that is being written. */
export class Values {
  readonly all: SqlParameter[] = [];

  /** Gives what stands for the value in the statement. */
  add(value: SqlText, type?: SqlType): string {
    const name = `p${this.all.length}`;
    this.all.push({ name, value, type });
    return `@${name}`;
  }
}

const words = new Set("where and or not in like between is null true false order by asc desc".split(" "));
const signs = new Set("= <> != < > <= >= ( ) , - + ||".split(" "));

/**
 * Rewrites a clause that may have come from a message. Only the table's columns, comparisons and ordering are written,
 * and texts become parameters, so it can read no other table, call no function and start no statement.
 */
export function safeClause(clause: string, table: Table, values: Values, { concatenation }: Driver): string {
  const tokens = tokensOf(clause.trim().replace(/;$/, "")).filter(({ kind }) => kind !== "space");
  const isText = (at: number): boolean =>
    tokens[at] !== undefined &&
    (tokens[at].kind === "text" || named(table.columns, unquoted(tokens[at]))?.type === "text");
  const written = tokens.map((token, at) => {
    const { kind, written: text } = token;
    if (kind === "number" || (kind === "word" && words.has(text.toLowerCase()))) return text;
    if (kind === "text" && /^N?'/i.test(text)) return values.add(unquoted(token));
    if (text === "||" || (text === "+" && (isText(at - 1) || isText(at + 1)))) return concatenation;
    if (kind === "sign" && signs.has(text)) return text;
    if ((kind === "word" || kind === "name") && tokens[at + 1]?.written !== "(")
      return columnOf(table, unquoted(token)).sql;
    throw new WaybillError("database.unsafe-clause", {
      message: `A condition on the table ${table.name} holds ${JSON.stringify(text.slice(0, 40))}, and may hold only columns, values, comparisons and ORDER BY.`,
      hint: "Put anything more in a view or a procedure.",
    });
  });
  return written.join(" ");
}
