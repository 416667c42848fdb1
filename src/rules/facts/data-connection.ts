import { type Services, WaybillError } from "../../base/index.ts";
import { selectRows, updateRows } from "../../databases/index.ts";
import { textOf } from "../compile/values.ts";
import { type Cells, SearchableTable, type TableName } from "./typed-facts.ts";

type Texts = Record<string, string | null>;

const mostRows = 100_000;

/** A table of a database as facts. What rules set in its rows is written by `update`. */
export class DataConnection extends SearchableTable {
  readonly #services: Services;
  readonly #database: string;
  readonly #changed = new Set<Row>();

  /** `database` is a name under `databases`, or a connection string. */
  constructor(name: TableName, services: Services, database = name.dataSet) {
    super(name, () => this.#select({}, new Map()));
    this.#services = services;
    this.#database = database;
  }

  searcher(): (column: string, value: unknown) => Iterable<Cells> {
    const [asked, known] = [new Set<string>(), new Map<string, Row>()];
    return (column, value) => {
      const where = { [column]: value === null ? null : textOf(value) };
      const isNew = asked.size < asked.add(JSON.stringify(where)).size;
      return isNew ? this.#select(where, known) : [];
    };
  }

  update(): void {
    for (const row of this.#changed) {
      if (Object.keys(row.key).length === 0) {
        const message = `Rules have changed a row of ${this.table}, which has no primary key to find it by.`;
        throw new WaybillError("rules.no-key", { message, hint: "Give the table one.", symbol: this.table });
      }
      this.#services.call(updateRows, {
        database: this.#database,
        table: this.table,
        set: row.changes,
        where: row.key,
      });
      this.#changed.delete(row);
    }
  }

  #select(where: Texts, known: Map<string, Row>): Row[] {
    const { table } = this;
    const request = { database: this.#database, table, where, limit: mostRows + 1 };
    const { columns, rows, key } = this.#services.call(selectRows, request);
    if (rows.length > mostRows) {
      throw new WaybillError("rules.too-many-rows", {
        message: `The rules would need over ${mostRows} rows of ${table}.`,
        hint: "Let each rule that uses it test that a column equals a constant or a field, or use a view.",
        symbol: table,
      });
    }
    const places = new Map(columns.map(({ name }, place) => [name.toLowerCase(), place]));
    const seen = new Map<string, number>();
    return rows.map((cells) => {
      const own = Object.fromEntries(key.map((name) => [name, cells[places.get(name.toLowerCase())!]!]));
      // Without a key, rows that are alike are told apart by their turn.
      const content = JSON.stringify(key.length > 0 ? own : cells);
      const id = `${seen.set(content, (seen.get(content) ?? 0) + 1).get(content)} ${content}`;
      if (!known.has(id)) known.set(id, new Row(places, [...cells], own, this.#changed));
      return known.get(id)!;
    });
  }
}

class Row implements Cells {
  readonly key: Texts;
  readonly changes: Texts = {};
  readonly #places: ReadonlyMap<string, number>;
  readonly #cells: (string | null)[];
  readonly #changed: Set<Row>;

  constructor(places: ReadonlyMap<string, number>, cells: (string | null)[], key: Texts, changed: Set<Row>) {
    this.#places = places;
    this.#cells = cells;
    this.key = key;
    this.#changed = changed;
  }

  get(column: string): unknown {
    return this.#cells[this.#places.get(column.toLowerCase()) ?? -1];
  }

  set(column: string, value: unknown): void {
    this.#cells[this.#places.get(column.toLowerCase())!] = this.changes[column] = value === null ? null : textOf(value);
    this.#changed.add(this);
  }
}
