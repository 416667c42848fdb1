import { codeOf, describeError, type Services } from "../../base/index.ts";
import { lookUpRow } from "../../databases/index.ts";
import { extensionOf, type ExtensionFunction, type ExtensionObject } from "../xslt/index.ts";

/** Values by column name. */
type Row = Readonly<Record<string, unknown>>;

/** Gives the first row of `table` whose `column` holds `value`. It blocks, because a compiled map never waits. */
export type FindRow = (value: string, connection: string, table: string, column: string) => Row | undefined;

export function findRowThrough(services: Services): FindRow {
  return (value, database, table, column) => {
    const { columns, rows } = services.call(lookUpRow, { database, table, column, value });
    return rows[0] && Object.fromEntries(rows[0].map((cell, at) => [columns[at]!.name, cell]));
  };
}

/** The lookups of one run. A lookup's value in the stylesheet is a handle, by which its row or its error is read. */
class Lookups {
  readonly #findRow: FindRow;
  readonly #readsErrors: boolean;
  readonly #handles = new Map<string, string>();
  readonly #results: { row?: Row; error?: string }[] = [];

  constructor(findRow: FindRow, readsErrors: boolean) {
    this.#findRow = findRow;
    this.#readsErrors = readsErrors;
  }

  find(inputs: Parameters<FindRow>): string {
    const key = JSON.stringify(inputs);
    const known = this.#handles.get(key);
    if (known !== undefined) return known;
    try {
      this.#results.push({ row: this.#findRow(...inputs) });
    } catch (error) {
      if (this.#failsMap(codeOf(error))) throw error;
      this.#results.push({ error: describeError(error) });
    }
    const handle = String(this.#results.length - 1);
    this.#handles.set(key, handle);
    return handle;
  }

  value(handle: string, column: string): string {
    const cells = Object.entries(this.#results[Number.parseInt(handle)]?.row ?? {});
    const cell = cells.find(([name]) => name.toLowerCase() === column.toLowerCase())?.[1] ?? "";
    return cell instanceof Date ? cell.toISOString() : String(cell as string | number | boolean);
  }

  error(handle: string): string {
    return this.#results[Number.parseInt(handle)]?.error ?? "";
  }

  /** With no Error Return, an outage would pass for a missing row. A value that its column cannot hold is one. */
  #failsMap(code: string): boolean {
    if (code === "database.unknown" || code === "service.unavailable") return true;
    return !this.#readsErrors && code !== "database.bad-value";
  }
}

/** For one stylesheet: the database functoids beside `others`. */
export function withDatabaseFunctions(others: Record<string, ExtensionFunction>, findRow: FindRow): ExtensionObject {
  let readsErrors = false;
  const state = (): Lookups => new Lookups(findRow, readsErrors);
  const functions = extensionOf({
    ...others,
    DatabaseLookup: {
      parameters: ["string", "string", "string", "string"],
      result: "string",
      state,
      call: (lookups: Lookups, ...inputs: Parameters<FindRow>) => lookups.find(inputs),
    },
    DatabaseValue: {
      parameters: ["string", "string"],
      result: "string",
      state,
      call: (lookups: Lookups, handle: string, column: string) => lookups.value(handle, column),
    },
    DatabaseError: {
      parameters: ["string"],
      result: "string",
      state,
      call: (lookups: Lookups, handle: string) => lookups.error(handle),
    },
  });
  return {
    has: (name) => functions.has(name),
    compile(name, count) {
      readsErrors ||= name === "DatabaseError";
      return functions.compile(name, count);
    },
  };
}
