import { WaybillError } from "../../base/index.ts";
import type { Database, SqlValue } from "../../messagebox/index.ts";
import { byName, type Activity, type View } from "../model.ts";
import { linkTypes } from "../recording/changes.ts";
import { dialects, literal, storedKey, type Dialect } from "./dialects.ts";
import { Fields } from "./fields.ts";

/** A view as one caller may read it. */
export interface Sight {
  readonly activity: Activity;
  readonly view: View;
  /** Only the instances that have named this party and no other, and that began since another last had its name. */
  readonly party?: { readonly name: string; readonly since: number } | undefined;
}

export interface Selection {
  readonly where?: string | undefined;
  readonly status?: "active" | "completed" | undefined;
  /** Only those that began at or after this time. */
  readonly since?: number | undefined;
  /** The id, or the value of a key. */
  readonly key?: string | undefined;
  readonly now: number;
}

export type Value = string | number | null;

export interface Instance {
  readonly id: string;
  readonly begunAt: number;
  readonly modifiedAt: number;
  readonly completedAt: number | null;
  /** By column. A milestone is ISO 8601 text. */
  readonly values: Record<string, Value>;
}

export interface Link {
  readonly type: string;
  readonly name: string;
  readonly data: string;
  readonly longData: string | null;
  readonly at: number;
}

/** A place in the list of instances, which runs from the newest back. */
export type Position = readonly [begunAt: number, id: string];

/** Rows that have begun, and are not tokens. */
export const isVisibleSql = "parent IS NULL AND begun_at IS NOT NULL";

// On SQLite a query holds up commits, so none reads more rows than this.
const rowsPerSlice = 5_000;
const mostLinks = 1_000;

/** Reads the instances of one activity through one view. */
export class Instances {
  readonly fields: Fields;
  readonly #database: Database;
  readonly #dialect: Dialect;
  readonly #sight: Sight;
  /** With the activity as a literal, which is what lets a database use that activity's own indexes. */
  readonly #rowsSql: string;

  constructor(database: Database, sight: Sight) {
    this.#database = database;
    this.#dialect = dialects[database.dialect];
    this.#sight = sight;
    this.#rowsSql = `FROM bam_instances WHERE activity = ${literal(sight.activity.name)} AND ${isVisibleSql}`;
    this.fields = new Fields(sight.view, this.#dialect);
  }

  /** Newest first, from after a position. */
  async list(selection: Selection, limit: number, after?: Position): Promise<Instance[]> {
    const found: Instance[] = [];
    const newestFirst = (rowsSql: string): string =>
      `SELECT ${this.#columnsSql()} ${rowsSql} ORDER BY begun_at DESC, id DESC LIMIT ${limit - found.length}`;
    for await (const rows of this.scan<Record<string, Value>>(selection, newestFirst, after)) {
      found.push(...rows.map((row) => this.#instanceOf(row)));
      if (found.length >= limit) break;
    }
    return found;
  }

  /** Runs a query over the selected rows a slice at a time, from the newest back. `query` gets the FROM and WHERE. */
  async *scan<Row>(selection: Selection, query: (rowsSql: string) => string, after?: Position): AsyncIterable<Row[]> {
    const { key, since } = selection;
    const recent = since === undefined ? "" : ` AND begun_at >= ${Math.floor(since)}`;
    const keyed = key === undefined ? undefined : await this.#idsWithKey(key);
    for (let upper = after; ;) {
      const lower = keyed ? undefined : await this.#endOfSlice(upper, recent);
      const parameters: SqlValue[] = [];
      const tests = [
        this.#selectionSql(selection, parameters),
        ...(keyed ? [this.#database.isAmongSql("id", `$${parameters.push(JSON.stringify(keyed))}`)] : []),
        ...(key !== undefined && !keyed ? [this.#hasValueSql(key, parameters)] : []),
        ...(upper ? [positionSql("<", upper, parameters)] : []),
        ...(lower ? [positionSql(">=", lower, parameters)] : []),
      ];
      // Without this, SQLite would rather walk the whole index of beginnings than look up a few ids and sort them.
      const rowsSql = keyed ? this.#rowsSql.replace("parent IS NULL", "coalesce(parent, '') = ''") : this.#rowsSql;
      yield await this.#database.query<Row>(
        query(`${rowsSql}${lower ? "" : recent} AND ${tests.join(" AND ")}`),
        parameters,
      );
      if (!lower) return;
      upper = lower;
    }
  }

  /** Those that are open, and those that completed at or after `since`. */
  async changed(selection: Selection, since: number, limit: number): Promise<Instance[]> {
    const found: Instance[] = [];
    for (const test of [`completed_at >= ${Math.floor(since)}`, "completed_at IS NULL"]) {
      const parameters: SqlValue[] = [];
      const rows = await this.#database.query<Record<string, Value>>(
        `SELECT ${this.#columnsSql()} FROM bam_instances WHERE activity = ${literal(this.#sight.activity.name)} AND ${test}
           AND coalesce(parent, '') = '' AND begun_at + 0 >= ${Math.floor(selection.since ?? 0)}
           AND ${this.#selectionSql(selection, parameters)} ORDER BY modified_at DESC LIMIT ${limit - found.length}`,
        parameters,
      );
      found.push(...rows.map((row) => this.#instanceOf(row)));
    }
    return found;
  }

  async get(id: string): Promise<Instance & { messages: string[] }> {
    const parameters: SqlValue[] = [id];
    const [row] = await this.#database.query<Record<string, Value>>(
      `SELECT ${this.#columnsSql()}, messages ${this.#rowsSql} AND id = $1 AND ${this.#selectionSql({ now: 0 }, parameters)}`,
      parameters,
    );
    if (row)
      return { ...this.#instanceOf(row), messages: [...new Set(String(row.messages).split(" ").filter(Boolean))] };
    throw new WaybillError("bam.instance.unknown", {
      message: `${this.#sight.activity.name} has no instance ${id}.`,
      hint: "It may not have begun yet, or it may have been purged.",
    });
  }

  /** Its own, and those that other instances have made to it. */
  links(id: string): Promise<Link[]> {
    return this.#database.query<Link>(
      `SELECT type, name, data, long_data AS "longData", at FROM bam_links
       WHERE activity = $1 AND id = $2 AND type <> '${linkTypes.party}' UNION
       SELECT type, activity, id, long_data, at FROM bam_links WHERE type = '${linkTypes.related}' AND name = $1 AND data = $2
       ORDER BY 5, 2, 3 LIMIT ${mostLinks}`,
      [this.#sight.activity.name, id],
    );
  }

  /** The items that a search looks at: the first of each index, where the view shows them. */
  get keys(): string[] {
    const { activity, view } = this.#sight;
    const isShown = (item: string): boolean => view.columns.some((one) => "items" in one && one.items.includes(item));
    const firsts = activity.indexes.map(({ items }) => byName(activity.items, items[0]!)!);
    return [
      ...new Set(firsts.filter(({ name, type }) => type !== "milestone" && isShown(name)).map(({ name }) => name)),
    ];
  }

  /** Undefined if the view has no keys, so that every value must be looked at. */
  async #idsWithKey(key: string): Promise<string[] | undefined> {
    const { activity } = this.#sight;
    if (this.keys.length === 0) return undefined;
    const ids = [key];
    for (const name of this.keys) {
      const item = byName(activity.items, name)!;
      const parameters: SqlValue[] = [];
      const test = isEqualSql(this.#dialect.item(item), item.type, key, parameters);
      const text = `SELECT id FROM bam_instances WHERE activity = ${literal(activity.name)} AND ${test} LIMIT ${rowsPerSlice + 1}`;
      for (const { id } of await this.#database.query<{ id: string }>(text, parameters)) ids.push(id);
    }
    return ids.length > rowsPerSlice ? undefined : ids;
  }

  #hasValueSql(key: string, parameters: SqlValue[]): string {
    const searched = this.fields.columns.filter(({ type }) => type === "text" || type === "integer");
    const tests = searched.map(({ sql, type }) => isEqualSql(sql, type, key, parameters));
    return `(${[`id = $${parameters.push(key)}`, ...tests].join(" OR ")})`;
  }

  #selectionSql({ where, status, now }: Selection, parameters: SqlValue[]): string {
    const { party, view, activity } = this.#sight;
    const tests = [this.fields.filter(where, now, parameters)];
    // As a sum, so that the slice is read by its own index and not by that of completions.
    if (status) tests.push(`completed_at + 0 IS ${status === "active" ? "" : "NOT "}NULL`);
    if (party !== undefined) {
      const item = byName(activity.items, view.party!)!;
      const name = `lower($${parameters.push(party.name)})`;
      const others = `SELECT 1 FROM bam_links l WHERE l.activity = bam_instances.activity AND l.id = bam_instances.id
        AND l.type = '${linkTypes.party}' AND l.name = ${literal(storedKey(item))} AND lower(l.data) <> ${name}`;
      // As a value, so that it is looked up for each row and never joined whole.
      tests.push(`lower(${this.#dialect.item(item)}) || '' = ${name}`, `(${others} LIMIT 1) IS NULL`);
      tests.push(`begun_at + 0 >= ${party.since}`);
    }
    return tests.join(" AND ");
  }

  async #endOfSlice(upper: Position | undefined, recentSql: string): Promise<Position | undefined> {
    const parameters: SqlValue[] = [];
    const [last] = await this.#database.query<{ begun_at: number; id: string }>(
      `SELECT begun_at, id ${this.#rowsSql}${recentSql} AND ${upper ? positionSql("<", upper, parameters) : "true"}
       ORDER BY begun_at DESC, id DESC LIMIT 1 OFFSET ${rowsPerSlice - 1}`,
      parameters,
    );
    return last && [last.begun_at, last.id];
  }

  #columnsSql(): string {
    const own = this.fields.columns.map(({ sql }, index) => `${sql} AS c${index}`);
    return ["id", "begun_at", "modified_at", "completed_at", ...own].join(", ");
  }

  #instanceOf(row: Record<string, Value>): Instance {
    return {
      id: row.id as string,
      begunAt: row.begun_at as number,
      modifiedAt: row.modified_at as number,
      completedAt: row.completed_at as number | null,
      values: Object.fromEntries(this.fields.columns.map(({ name, type }, at) => [name, shown(row[`c${at}`]!, type)])),
    };
  }
}

/** A value from the database as people are given it. */
export function shown(value: Value, type: string): Value {
  if (value === null || type === "text") return value;
  return type === "milestone" ? new Date(Number(value)).toISOString() : Number(value);
}

/** As it is indexed. */
export function comparedSql(sql: string, type: string): string {
  return type === "text" ? `lower(${sql})` : sql;
}

function isEqualSql(sql: string, type: string, key: string, parameters: SqlValue[]): string {
  if (type === "text") return `${comparedSql(sql, type)} = lower($${parameters.push(key)})`;
  return /^-?\d{1,15}(\.\d{1,15})?$/.test(key) ? `${sql} = ${Number(key)}` : "false";
}

function positionSql(comparison: string, [begunAt, id]: Position, parameters: SqlValue[]): string {
  return `(begun_at, id) ${comparison} ($${parameters.push(begunAt)}, $${parameters.push(id)})`;
}
