// What the readers of requests share.
import type { SqlText } from "../../base/index.ts";
import type { Session } from "../../databases/index.ts";
import { decodeName, xsiNamespace, type XmlElement } from "../../xml/index.ts";
import { SendFailure } from "../send-failure.ts";
import type { SqlSendSettings } from "./settings.ts";

export interface Work {
  readonly session: Session;
  readonly settings: SqlSendSettings;
}

/** Writes the reply. A one-way port never calls it. */
export type Reply = () => string;

export function badRequest(message: string, hint: string, { line, column }: Partial<XmlElement> = {}): SendFailure {
  return new SendFailure("sql.bad-request", { message, hint, line, column, blame: "input", permanent: true });
}

export function valueOf(element: XmlElement): SqlText {
  if (element.attribute("InlineValue") !== undefined) {
    const hint = "Send a value, or give the column a default.";
    throw badRequest(`${element.local} has an InlineValue, and a message is never run as SQL.`, hint, element);
  }
  return /^\s*(true|1)\s*$/.test(element.attribute("nil", xsiNamespace) ?? "") ? null : element.text;
}

export type CellList = [name: string, value: SqlText][];

export function cellsOf(row: XmlElement | undefined): CellList {
  return (row?.children ?? []).map((child) => {
    if (child.children.length > 0)
      throw badRequest(`The column ${child.local} holds elements.`, "Write its value as text.", child);
    return [decodeName(child.local), valueOf(child)];
  });
}

/** A row with no values would match every row of the table. */
export function naming(cells: CellList, row: XmlElement): CellList {
  if (cells.length > 0) return cells;
  throw badRequest(
    `${row.local} names no column.`,
    "Write an element for each row, and inside it one for each column to set or to find the row by.",
    row,
  );
}

/** One after another, and all or none. */
export function inTurn<T, R>(session: Session, items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const all = async (): Promise<R[]> => {
    const results: R[] = [];
    for (const item of items) results.push(await work(item));
    return results;
  };
  return items.length > 1 ? session.atomically(all) : all();
}
