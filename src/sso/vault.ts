import { WaybillError } from "../base/index.ts";
import type { Database, Sql, Store } from "../messagebox/index.ts";
import { KeyRing, type MasterKey } from "./master-keys.ts";

/** A kind of record, which carries the type of its values. */
export interface Kind<Value> {
  readonly name: string;
  /** Never set. */
  readonly value?: Value;
}

export interface Entry<Value> {
  readonly owner: string;
  readonly name: string;
  readonly value: Value;
}

export interface Reading {
  get<Value>(kind: Kind<Value>, owner: string, name?: string): Promise<Value | undefined>;
  /** Sorted by owner and name. */
  list<Value>(kind: Kind<Value>, owner?: string): Promise<Entry<Value>[]>;
}

export interface Writing extends Reading {
  put<Value>(kind: Kind<Value>, owner: string, name: string, value: Value): Promise<void>;
  /** One record, or all of an owner's. Gives how many there were. */
  remove(kind: Kind<unknown>, owner: string, name?: string): Promise<number>;
}

interface Row {
  readonly kind: string;
  readonly owner: string;
  readonly name: string;
  readonly key_id: string;
  readonly sealed: Uint8Array;
}

const selectSql = "SELECT kind, owner, name, key_id, sealed FROM vault";
const labelOf = ({ kind, owner, name }: Omit<Row, "key_id" | "sealed">): string => JSON.stringify([kind, owner, name]);

/** Records in the store, each encrypted under a master key that is not. */
export class Vault implements Reading {
  readonly keys: KeyRing;
  readonly #database: Database;

  constructor({ database, folder }: Pick<Store, "database" | "folder">, environment = process.env) {
    this.#database = database;
    this.keys = new KeyRing(folder, environment);
  }

  get<Value>(kind: Kind<Value>, owner: string, name = ""): Promise<Value | undefined> {
    return this.#reading(this.#database).get(kind, owner, name);
  }

  list<Value>(kind: Kind<Value>, owner?: string): Promise<Entry<Value>[]> {
    return this.#reading(this.#database).list(kind, owner);
  }

  /** All or nothing, and one at a time. The first change of a store takes this machine's key, or makes one. */
  change<T>(work: (writing: Writing) => Promise<T>): Promise<T> {
    return this.#locked((sql, key) =>
      work({
        ...this.#reading(sql),
        put: (kind, owner, name, value) => write(sql, key, { kind: kind.name, owner, name }, JSON.stringify(value)),
        async remove(kind, ...parts) {
          const { whereSql, parameters } = selection(kind, parts);
          return (await sql.query(`DELETE FROM vault ${whereSql} RETURNING name`, parameters)).length;
        },
      }),
    );
  }

  /** Undefined until something has been stored. */
  async currentKeyId(): Promise<string | undefined> {
    return (await this.#database.query<{ key_id: string }>("SELECT key_id FROM vault_key"))[0]?.key_id;
  }

  /** Encrypts every record anew in one commit, so a reader finds all of them under one key or the other. */
  reencrypt(next: MasterKey): Promise<number> {
    return this.#locked(async (sql) => {
      const rows = await sql.query<Row>(selectSql);
      for (const row of rows) await write(sql, next, row, await this.#unseal(row));
      await sql.query("UPDATE vault_key SET key_id = $1", [next.id]);
      return rows.length;
    });
  }

  async #locked<T>(work: (sql: Sql, key: MasterKey) => Promise<T>): Promise<T> {
    const firstId = (await this.currentKeyId()) ?? ((await this.keys.newest()) ?? (await this.keys.add())).id;
    return this.#database.atomically(async (sql) => {
      const [current] = await sql.query<{ key_id: string }>(
        `INSERT INTO vault_key (only_row, key_id) VALUES (1, $1)
         ON CONFLICT (only_row) DO UPDATE SET key_id = vault_key.key_id RETURNING key_id`,
        [firstId],
      );
      return work(sql, await this.keys.get(current!.key_id));
    });
  }

  #reading(sql: Sql): Reading {
    const find = async <Value>(kind: Kind<Value>, ...parts: (string | undefined)[]): Promise<Entry<Value>[]> => {
      const { whereSql, parameters } = selection(kind, parts);
      const entries = [];
      for (const row of await sql.query<Row>(`${selectSql} ${whereSql} ORDER BY owner, name`, parameters))
        entries.push({ owner: row.owner, name: row.name, value: JSON.parse(await this.#unseal(row)) as Value });
      return entries;
    };
    return { list: find, get: async (kind, owner, name = "") => (await find(kind, owner, name))[0]?.value };
  }

  async #unseal(row: Row): Promise<string> {
    const text = (await this.keys.get(row.key_id)).unseal(row.sealed, labelOf(row));
    if (text !== undefined) return text;
    throw new WaybillError("secrets.altered", {
      message: `The ${row.kind} "${[row.owner, row.name].filter(Boolean).join(" ")}" has been altered in the store.`,
      hint: "Remove it and set it again, or restore a backup.",
      blame: "environment",
    });
  }
}

function selection(
  kind: Kind<unknown>,
  parts: readonly (string | undefined)[],
): { whereSql: string; parameters: string[] } {
  const parameters = [kind.name, ...parts.filter((part) => part !== undefined)];
  const tests = ["kind = $1", "owner = $2", "name = $3"].slice(0, parameters.length);
  return { whereSql: `WHERE ${tests.join(" AND ")}`, parameters };
}

async function write(sql: Sql, key: MasterKey, row: Omit<Row, "key_id" | "sealed">, text: string): Promise<void> {
  await sql.query(
    `INSERT INTO vault (kind, owner, name, key_id, sealed) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (kind, owner, name) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed`,
    [row.kind, row.owner, row.name, key.id, key.seal(text, labelOf(row))],
  );
}
