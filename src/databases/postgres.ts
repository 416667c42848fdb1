import pg from "pg";
import { hasCode, WaybillError, type SqlParameter, type SqlResult, type SqlRows, type SqlType } from "../base/index.ts";
import type { Address } from "./address.ts";
import { bytesOf, inUtc, type Argument, type Connection, type Driver } from "./driver.ts";
import { tokensOf, unquoted } from "./sql-text.ts";

const { builtins } = pg.types;
const typesById = new Map<number, SqlType>([
  [builtins.BOOL, "boolean"],
  [builtins.INT2, "short"],
  [builtins.INT4, "int"],
  [builtins.INT8, "long"],
  [builtins.FLOAT4, "float"],
  [builtins.FLOAT8, "double"],
  [builtins.NUMERIC, "decimal"],
  [builtins.DATE, "dateTime"],
  [builtins.TIMESTAMP, "dateTime"],
  [builtins.TIMESTAMPTZ, "dateTimeOffset"],
  [builtins.TIME, "time"],
  [builtins.UUID, "guid"],
  [builtins.BYTEA, "binary"],
  [builtins.XML, "xml"],
]);

const same = (text: string): string => text;
const readers: Partial<Record<SqlType, (text: string) => string>> = {
  boolean: (text) => String(text === "t"),
  dateTime: (text) => (text.length === 10 ? `${text}T00:00:00` : text.replace(" ", "T")),
  dateTimeOffset: (text) => text.replace(" ", "T").replace(/[+-]\d\d$/, "$&:00"),
  binary: (text) => Buffer.from(text.slice(2), "hex").toString("base64"),
};
/** The readers expect these, whatever the server or the database is set to. The order of day and month stays its own. */
const outputForms = "SET DateStyle = ISO; SET bytea_output = hex";
const types = { getTypeParser: (id: number) => readers[typesById.get(id) ?? "text"] ?? same };

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

interface Statement {
  text: string;
  /** Those of `$1`, `$2` and so on, in lower case. */
  readonly names: string[];
}

/** A name in brackets is folded to lower case, as the same name is without them. */
function translate(text: string): Statement[] {
  const statements: Statement[] = [{ text: "", names: [] }];
  for (const token of tokensOf(text)) {
    const { kind, written } = token;
    const last = statements.at(-1)!;
    if (written === ";") statements.push({ text: "", names: [] });
    else if (kind === "parameter") last.text += `$${last.names.push(written.slice(1).toLowerCase())}`;
    else last.text += kind === "name" && written.startsWith("[") ? quote(unquoted(token).toLowerCase()) : written;
  }
  const hasParameters = statements.some(({ names }) => names.length > 0);
  return hasParameters ? statements : [{ text: statements.map((each) => each.text).join(";"), names: [] }];
}

function valueOf(name: string, parameter: SqlParameter | undefined): string | Buffer | null {
  if (parameter === undefined)
    throw new WaybillError("database.bad-value", { message: `The parameter @${name} was given no value.` });
  const { value, type } = parameter;
  if (value === null) return null;
  return type === "binary" ? bytesOf(parameter) : type === "dateTime" ? inUtc(value) : value;
}

const rememberedTexts = 200;

class PostgresConnection implements Connection {
  isBroken = false;
  readonly #client: pg.Client;
  readonly #translated = new Map<string, Statement[]>();

  constructor(client: pg.Client) {
    this.#client = client.on("error", () => (this.isBroken = true)).on("end", () => (this.isBroken = true));
  }

  async run(text: string, parameters: readonly SqlParameter[] = []): Promise<SqlResult> {
    if (this.#translated.size > rememberedTexts) this.#translated.clear();
    const statements = this.#translated.get(text) ?? translate(text);
    this.#translated.set(text, statements);
    const byName = new Map(parameters.map((parameter) => [parameter.name.toLowerCase(), parameter]));
    const sets: SqlRows[] = [];
    const affected: number[] = [];
    for (const { text: sql, names } of statements) {
      const values = names.map((name) => valueOf(name, byName.get(name)));
      const results = await this.#client.query({ text: sql, values, rowMode: "array", types });
      for (const { command, rowCount, fields, rows } of [results].flat()) {
        const columns = fields.map(({ name, dataTypeID }) => ({ name, type: typesById.get(dataTypeID) ?? "text" }));
        if (columns.length > 0) sets.push({ columns, rows });
        if (command !== "SELECT" && rowCount !== null) affected.push(rowCount);
        // After a failed statement, the server answers a COMMIT by rolling back, and calls that no error.
        if (command === "ROLLBACK" && text === "COMMIT")
          throw new WaybillError("database.refused", { message: "The transaction had failed, and was rolled back." });
      }
    }
    return { sets, affected, outputs: {} };
  }

  async reset(): Promise<unknown> {
    await this.#client.query("DISCARD ALL");
    return this.#client.query(outputForms);
  }

  close(): void {
    this.isBroken = true;
    this.#client.end().catch(() => {});
  }
}

function urlOf({ server = "", port = 5432, database = "", user = "", password = "", options }: Address): string {
  const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}`;
  const host = server.includes(":") ? `[${server}]` : encodeURIComponent(server);
  // The driver reads the name with decodeURI, which leaves such as %24 and %26 as they are.
  const path = encodeURI(database).replace(/[?#]/g, encodeURIComponent);
  return `postgres://${login}@${host}:${port}/${path}?${new URLSearchParams([...options]).toString()}`;
}

function argumentText({ parameter: { name, rowType }, variable, columns }: Argument): string {
  const value =
    columns && rowType
      ? `ARRAY(SELECT r FROM json_populate_recordset(NULL::${rowType}, @${variable}) r)`
      : `@${variable}`;
  return `${quote(name)} => ${value}`;
}

export const driver: Driver = {
  async connect(address, timeoutMs) {
    const client = new pg.Client({
      connectionString: urlOf(address),
      fallback_application_name: "waybill",
      keepAlive: true,
      connectionTimeoutMillis: timeoutMs,
      statement_timeout: timeoutMs,
      idle_in_transaction_session_timeout: 10 * timeoutMs,
      // For a server that has frozen, and so cannot keep its own limit.
      query_timeout: timeoutMs + 2_000,
    });
    const connection = new PostgresConnection(client);
    await client
      .connect()
      .then(() => client.query(outputForms))
      .catch((error: unknown) => {
        connection.close();
        throw error;
      });
    return connection;
  },
  refusalOf: (error) =>
    error instanceof pg.DatabaseError && !/^(57P|08)/.test(error.code ?? "") ? error.code : undefined,
  isLoginRefusal: (error) => hasCode(error, "28P01", "28000"),
  quote,
  begin: (isolation) =>
    `BEGIN ISOLATION LEVEL ${isolation.replace("snapshot", "repeatableRead").replace(/[A-Z]/, " $&")}`,
  commit: "COMMIT",
  rollBack: "ROLLBACK",
  claimIsolation: "repeatableRead",
  currentSchema: "current_schema()",
  concatenation: "||",
  longText: "text",
  isIdentity: "c.is_identity = 'YES' OR c.column_default LIKE 'nextval(%'",
  rowTypeOfParameter: `(SELECT t.typelem::regtype::text FROM pg_type t JOIN pg_type e ON e.oid = t.typelem
    WHERE t.oid = to_regtype(quote_ident(p.udt_schema) || '.' || quote_ident(p.udt_name)) AND e.typtype = 'c')`,
  selectFirst: (count, rest) => `SELECT ${rest} LIMIT ${count}`,
  insert({ sql, identity }, columns, values) {
    const names = columns.map((column) => column.sql).join(", ");
    const rows =
      columns.length === 0 ? "DEFAULT VALUES" : `(${names}) OVERRIDING SYSTEM VALUE VALUES ${values.join(", ")}`;
    return `INSERT INTO ${sql} ${rows}${identity ? ` RETURNING ${identity.sql}` : ""}`;
  },
  async call(connection, { sql, name, isProcedure, returns }, given, values) {
    const list = given.filter(({ parameter }) => isProcedure || parameter.isInput).map(argumentText);
    const result = await connection.run(`${isProcedure ? "CALL" : "SELECT * FROM"} ${sql}(${list.join(", ")})`, values);
    const { columns = [], rows: [first = []] = [] } = result.sets[0] ?? {};
    const cell = (wanted: string): string | null => first[columns.findIndex((each) => each.name === wanted)] ?? null;
    const outputs = given.filter(({ parameter }) => parameter.isOutput);
    return {
      sets: returns === "nothing" ? [] : result.sets,
      affected: [],
      outputs: Object.fromEntries(outputs.map(({ parameter, variable }) => [variable, cell(parameter.name)])),
      returnValue: columns.length === 1 && columns[0]!.type === "int" ? Number(cell(name)) : 0,
    };
  },
};
