import { groupBy } from "../../base/index.ts";
import type { Database, Sql, SqlValue } from "../../messagebox/index.ts";
import { dialects } from "../reporting/dialects.ts";
import { linkTypes } from "./changes.ts";

interface Row {
  readonly id: string;
  readonly parent: string | null;
  readonly begun_at: number | null;
  readonly ended: number;
  readonly modified_at: number;
  readonly data: string;
  readonly messages: string;
}

const rowsAtOnce = 250;
const mostMessages = 200;

/**
 * A commit writes what is reported under a token to the token's own row, so it never has to read. This carries such rows
 * over to the instances that they continue, a few at a time, and completes those whose tokens have all ended. It says
 * whether there may be more.
 */
export async function settleContinuations(database: Database): Promise<boolean> {
  const unsettledSql = "SELECT activity, id FROM bam_instances WHERE unsettled = 1 LIMIT";
  if ((await database.query(`${unsettledSql} 1`)).length === 0) return false;
  return database.exclusively(async (sql) => {
    const rows = await sql.query<{ activity: string; id: string }>(`${unsettledSql} ${rowsAtOnce}`);
    for (const [activity, some] of groupBy(rows, (row) => row.activity))
      await new Settlement(database, sql, activity).settle(some.map(({ id }) => id));
    return rows.length === rowsAtOnce;
  });
}

class Settlement {
  readonly #database: Database;
  readonly #sql: Sql;
  readonly #activity: string;

  constructor(database: Database, sql: Sql, activity: string) {
    this.#database = database;
    this.#sql = sql;
    this.#activity = activity;
  }

  async settle(ids: readonly string[]): Promise<void> {
    const rows = await this.#families(ids);
    const children = groupBy([...rows.values()], (row) => row.parent ?? "");
    const descendants = ({ id }: Row): Row[] =>
      (children.get(id) ?? []).toSorted((a, b) => (a.id < b.id ? -1 : 1)).flatMap((one) => [one, ...descendants(one)]);
    const families = [...rows.values()]
      .filter((row) => row.parent === null && row.begun_at !== null)
      .map((root) => ({ root, tokens: descendants(root) }));
    await this.#among("UPDATE bam_instances SET unsettled = 0 WHERE unsettled = 1 AND", "id", [...rows.keys()]);
    if (families.length === 0) return;
    await this.#write(families.map(({ root, tokens }) => settled(root, tokens)));
    await this.#moveLinks(new Map(families.flatMap(({ root, tokens }) => tokens.map(({ id }) => [id, root.id]))));
    // A token may be used again once its instance is complete.
    const spent = families.filter(({ root, tokens }) => haveEnded([root, ...tokens])).flatMap(({ tokens }) => tokens);
    await this.#among(
      "DELETE FROM bam_instances WHERE",
      "id",
      spent.map(({ id }) => id),
    );
  }

  /** These rows, with all that they continue and all that continues those. */
  async #families(ids: readonly string[]): Promise<Map<string, Row>> {
    const rows = new Map<string, Row>();
    const select = "SELECT id, parent, begun_at, ended, modified_at, data, messages FROM bam_instances WHERE";
    const add = async (start: string, column: string, keys: readonly string[]): Promise<Row[]> => {
      const found = (await this.#among<Row>(start, column, keys)).filter(({ id }) => !rows.has(id));
      for (const row of found) rows.set(row.id, row);
      return found;
    };
    for (let up = ids; up.length > 0;) up = (await add(select, "id", up)).flatMap(({ parent }) => parent ?? []);
    for (let down = [...rows.keys()]; down.length > 0;)
      down = (await add(`${select} parent IS NOT NULL AND`, "parent", down)).map(({ id }) => id);
    return rows;
  }

  async #write(rows: readonly Record<string, SqlValue>[]): Promise<void> {
    const dialect = dialects[this.#database.dialect];
    const names = Object.keys(rows[0]!);
    const parameters: SqlValue[] = [this.#activity];
    const tuples = rows.map((row) => {
      const values = names.map((name) => {
        const parameter = `$${parameters.push(row[name]!)}`;
        return name === "data" || name === "continued" ? dialect.json(parameter) : parameter;
      });
      return `($1, 0, ${values.join(", ")})`;
    });
    await this.#sql.query(
      `INSERT INTO bam_instances (activity, unsettled, ${names.join(", ")}) VALUES ${tuples.join(", ")}
       ON CONFLICT (activity, id) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(", ")}`,
      parameters,
    );
  }

  /** Links from a token, or to one, are those of its instance. */
  async #moveLinks(rootOf: ReadonlyMap<string, string>): Promise<void> {
    const among = (column: string): string => this.#database.isAmongSql(column, "$2");
    const moved = await this.#sql.query<Record<"activity" | "id" | "type" | "name" | "data", string> & Rest>(
      `DELETE FROM bam_links WHERE (activity = $1 AND ${among("id")})
         OR (type = '${linkTypes.related}' AND name = $1 AND ${among("data")}) RETURNING *`,
      [this.#activity, JSON.stringify([...rootOf.keys()])],
    );
    const resolved = (activity: string, id: string): string => (activity === this.#activity && rootOf.get(id)) || id;
    for (const { activity, id, type, name, data, long_data, at } of moved)
      await this.#sql.query(
        `INSERT INTO bam_links (activity, id, type, name, data, long_data, at) VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT DO NOTHING`,
        [
          activity,
          resolved(activity, id),
          type,
          name,
          type === linkTypes.related ? resolved(name, data) : data,
          long_data,
          at,
        ],
      );
  }

  #among<Found = never>(start: string, column: string, keys: readonly string[]): Promise<Found[]> {
    const text = `${start} activity = $1 AND ${this.#database.isAmongSql(column, "$2")}`;
    return this.#sql.query<Found>(text, [this.#activity, JSON.stringify(keys)]);
  }
}

interface Rest {
  readonly long_data: string | null;
  readonly at: number;
}

function haveEnded(rows: readonly Row[]): boolean {
  return rows.every(({ ended }) => ended === 1);
}

/** Where both report an item, a token wins over what it continues, so the order of arrival makes no difference. */
function settled(root: Row, tokens: readonly Row[]): Record<string, SqlValue> {
  const all = [root, ...tokens];
  const overlaid = (rows: readonly Row[]): string =>
    JSON.stringify(Object.fromEntries(rows.flatMap(({ data }) => Object.entries(JSON.parse(data) as object))));
  const isComplete = haveEnded(all);
  const modifiedAt = all.reduce((last, row) => Math.max(last, row.modified_at), 0);
  const messages = [...new Set(all.flatMap((row) => row.messages.split(" ").filter(Boolean)))].slice(0, mostMessages);
  return {
    id: root.id,
    ended: root.ended,
    continues: Number(!isComplete),
    completed_at: isComplete ? modifiedAt : null,
    modified_at: modifiedAt,
    data: overlaid(all),
    continued: isComplete ? null : overlaid(tokens),
    messages: messages.map((id) => `${id} `).join(""),
  };
}
