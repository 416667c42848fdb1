import { createHash } from "node:crypto";
import type { Database } from "../../messagebox/index.ts";
import {
  byName,
  distinct,
  plainColumns,
  type Activity,
  type Aggregation,
  type Definitions,
  type View,
} from "../model.ts";
import { linkTypes } from "../recording/changes.ts";
import { dialects, literal, quoted, type Dialect } from "./dialects.ts";
import { Fields, type Field } from "./fields.ts";
import { comparedSql, isVisibleSql } from "./instances.ts";

/** A view or an index that a definition asks for. */
interface SqlObject {
  readonly name: string;
  readonly kind: "VIEW" | "INDEX";
  readonly definition: string;
}

const functions = { count: "count", sum: "sum", average: "avg", minimum: "min", maximum: "max" } as const;

/** Every item of an activity, which is what an administrator sees of it without a view. */
export function wholeView(activity: Activity): View {
  const { name, at } = activity;
  const empty = { measures: [], dimensions: [], aggregations: [], roles: [], accounts: [] };
  return { name, at, activity: name, part: name, columns: plainColumns(activity), ...empty };
}

/** Makes the store's SQL views and indexes those of the definitions. What is unchanged is left alone, with its grants. */
export async function syncSqlObjects(database: Database, definitions: Definitions): Promise<void> {
  const wanted = distinct(new ObjectWriter(dialects[database.dialect]).all(definitions), ({ name }) => name);
  const storedSql = "SELECT name, kind, definition FROM bam_objects";
  const notIn = (some: readonly SqlObject[], others: readonly SqlObject[]): SqlObject[] =>
    some.filter((one) => !others.some(({ name, definition }) => name === one.name && definition === one.definition));
  const known = await database.query<SqlObject>(storedSql);
  if (notIn(wanted, known).length + notIn(known, wanted).length === 0) return;
  await database.exclusively(async (sql) => {
    const stored = await sql.query<SqlObject>(storedSql);
    for (const { name, kind } of notIn(stored, wanted)) {
      await sql.query(`DROP ${kind} IF EXISTS ${quoted(name)}`);
      await sql.query("DELETE FROM bam_objects WHERE name = $1", [name]);
    }
    for (const { name, kind, definition } of notIn(wanted, stored)) {
      await sql.query(`CREATE ${kind} ${quoted(name)} ${definition}`);
      await sql.query("INSERT INTO bam_objects (name, kind, definition) VALUES ($1, $2, $3)", [name, kind, definition]);
    }
  });
}

/** The views bear BizTalk's names. */
class ObjectWriter {
  readonly #dialect: Dialect;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  all({ activities, views }: Definitions): SqlObject[] {
    return [
      ...activities.flatMap((activity) => [...this.#ofActivity(activity), ...this.#indexesOf(activity)]),
      ...views.flatMap((view) => [
        this.#view(`${view.name}_${view.part}_View`, this.#instancesSql(view)),
        ...view.aggregations.map((one) => this.#view(`${view.name}_${one.name}_RTAView`, this.#totalsSql(view, one))),
      ]),
    ];
  }

  #ofActivity(activity: Activity): SqlObject[] {
    const { name } = activity;
    const instances = this.#instancesSql(wholeView(activity));
    const links = this.#select({
      ActivityID: "id",
      ReferenceType: "type",
      ReferenceName: "name",
      ReferenceData: "data",
      LongReferenceData: "long_data",
    });
    return [
      this.#view(`${name}_AllInstances`, instances),
      this.#view(`${name}_Active`, `${instances} AND completed_at IS NULL`),
      this.#view(`${name}_Completed`, `${instances} AND completed_at IS NOT NULL`),
      this.#view(
        `${name}_AllRelationships`,
        `${links} FROM bam_links WHERE activity = ${literal(name)} AND type NOT IN ('${linkTypes.rejected}', '${linkTypes.party}')`,
      ),
    ];
  }

  #indexesOf({ name: activity, items, indexes }: Activity): SqlObject[] {
    return indexes.map((index) => {
      const chosen = index.items.map((name) => byName(items, name)!);
      const keys = chosen.map((item) => `(${comparedSql(this.#dialect.item(item), item.type)})`);
      const definition = `ON bam_instances (activity, ${keys.join(", ")}) WHERE activity = ${literal(activity)}`;
      const name = `bam_index_${createHash("sha256").update(definition).digest("hex").slice(0, 16)}`;
      return { name, kind: "INDEX", definition };
    });
  }

  #instancesSql(view: View): string {
    const { columns } = new Fields(view, this.#dialect);
    const select = this.#select({
      ActivityID: "id",
      ...this.#named(columns),
      IsComplete: "CASE WHEN completed_at IS NULL THEN 0 ELSE 1 END",
      LastModified: this.#dialect.timestamp("modified_at"),
    });
    return `${select} ${rowsSql(view)}`;
  }

  #totalsSql(view: View, { dimensions, measures, windowMs }: Aggregation): string {
    const fields = new Fields(view, this.#dialect);
    const levels = dimensions.flatMap((name) => fields.levels(byName(view.dimensions, name)!));
    const named = this.#named(
      distinct(levels, ({ name }) => name).map((one) => ({ ...one, name: one.name.replace(".", "_") })),
    );
    const totals = measures.map((name) => {
      const { aggregate, sql } = fields.measure(name);
      return [name, `${functions[aggregate]}(${sql})`] as const;
    });
    const recent = windowMs === undefined ? "" : ` AND begun_at >= ${this.#dialect.now} - ${windowMs}`;
    const places = Object.keys(named).map((_, at) => at + 1);
    const grouping = places.length > 0 ? ` GROUP BY ${places.join(", ")}` : "";
    return `${this.#select({ ...named, ...Object.fromEntries(totals) })} ${rowsSql(view)}${recent}${grouping}`;
  }

  #named(fields: readonly Field[]): Record<string, string> {
    return Object.fromEntries(
      fields.map(({ name, type, sql }) => [name, type === "milestone" ? this.#dialect.timestamp(sql) : sql]),
    );
  }

  #select(columns: Readonly<Record<string, string>>): string {
    const named = Object.entries(columns).map(([name, sql]) => `${sql} AS ${quoted(this.#dialect.folded(name))}`);
    return `SELECT ${named.join(", ")}`;
  }

  #view(name: string, select: string): SqlObject {
    return { name: this.#dialect.folded(`bam_${name}`), kind: "VIEW", definition: `AS ${select}` };
  }
}

function rowsSql({ activity }: View): string {
  return `FROM bam_instances WHERE activity = ${literal(activity)} AND ${isVisibleSql}`;
}
