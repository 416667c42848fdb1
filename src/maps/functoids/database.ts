import { describeError, WaybillError } from "../../base/index.ts";
import type { Database, Lookup, MapRun, Row } from "../map.ts";
import type { ExtensionFunction, ExtensionRun } from "../xslt/index.ts";

/** The lookups of one run. A lookup's value in the stylesheet is a handle, by which its row or its error is read. */
class Lookups {
  readonly #database: Database | undefined;
  readonly #handles = new Map<string, string>();
  readonly #results: { row?: Row; error?: string }[] = [];

  constructor(database: Database | undefined) {
    this.#database = database;
  }

  find(lookup: Lookup): string {
    if (this.#database === undefined) {
      throw new WaybillError("map.no-database", {
        message: `The Database Lookup in the table "${lookup.table}" has no database connection.`,
        hint: 'Supply the lookup in TypeScript, under "standIns" in waybill.yaml with the key 524.',
        symbol: lookup.table,
      });
    }
    const key = JSON.stringify(lookup);
    const known = this.#handles.get(key);
    if (known !== undefined) return known;
    try {
      this.#results.push({ row: this.#database.firstRow(lookup) });
    } catch (error) {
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
}

/** `standIn` answers in place of the run's own database. */
export function databaseFunctions(standIn: Database | undefined): Record<string, ExtensionFunction> {
  const state = (run: ExtensionRun): Lookups => new Lookups(standIn ?? (run.options.host as MapRun).database);
  return {
    DatabaseLookup: {
      parameters: ["string", "string", "string", "string"],
      result: "string",
      state,
      call: (lookups: Lookups, value: string, connection: string, table: string, column: string) =>
        lookups.find({ connection, table, column, value }),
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
  };
}
