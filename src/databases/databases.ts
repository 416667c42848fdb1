import { WaybillError } from "../base/index.ts";
import { identityOf, parseAddress, showAddress, type Address } from "./address.ts";
import { Database, type DatabaseOptions } from "./database.ts";

export interface Login {
  readonly user?: string | undefined;
  readonly password?: string | undefined;
}

/** An entry under `databases` in waybill.yaml. */
export interface NamedDatabase extends Login {
  readonly name: string;
  readonly url?: string | undefined;
  /** Stands in for `url` wherever production may not be touched. */
  readonly sandboxUrl?: string | undefined;
  /** Connection strings and addresses that mean this database. */
  readonly replaces?: readonly string[] | undefined;
  readonly poolSize?: number | undefined;
  readonly timeout?: number | undefined;
}

/** What one user of a database brings of its own. The login serves an address that has none. */
export interface Usage extends Login {
  readonly timeoutMs?: number | undefined;
}

export const databaseDefaults = { poolSize: 16, timeoutMs: 30_000 };

const sameText = (a: string, b: string | undefined): boolean => a.trim().toLowerCase() === b?.trim().toLowerCase();

/** The databases of an application, by the names and addresses that its ports, maps, rules and C# know them by. */
export class Databases {
  readonly entries: readonly NamedDatabase[];
  readonly #isSandbox: boolean;
  readonly #open = new Map<string, Database>();

  constructor(entries: readonly NamedDatabase[] = [], { isSandbox = false } = {}) {
    this.entries = entries;
    this.#isSandbox = isSandbox;
  }

  /** Contacts nothing. It throws `database.unknown` if the reference leads to no database that may be used. */
  resolve(reference: string, usage: Usage = {}): DatabaseOptions {
    const written = parseAddress(reference);
    const entry = this.#entryFor(reference, written);
    const name = entry?.name ?? (written ? showAddress(written) : shownName(reference));
    const { poolSize = databaseDefaults.poolSize, timeout = databaseDefaults.timeoutMs } = entry ?? {};
    const options = { name, poolSize, timeoutMs: usage.timeoutMs ?? timeout };
    const key = entry?.name ?? written?.database ?? (name === reference ? name : "NAME");
    if (this.#isSandbox) {
      const address = parseAddress(entry?.sandboxUrl ?? "");
      if (address) return { ...options, address };
      const hint = `Give it a \`sandboxUrl\` under \`databases: ${key}\` in waybill.yaml, or pass --database ${key}=URL to a command that takes it.`;
      throw unknown(
        `No connection is given for the database ${name}, and no configured address is contacted here.`,
        hint,
        key,
      );
    }
    const address = entry?.url === undefined ? written : parseAddress(entry.url);
    const { user, password } = [entry, address, usage].find((login) => login?.user !== undefined) ?? {};
    const hint = `Give its \`url\` and login under \`databases: ${key}\` in waybill.yaml.`;
    if (address?.server === undefined) throw unknown(`The database ${name} has no address.`, hint, key);
    if (user === undefined)
      throw unknown(`The database ${name} has no login, and Waybill cannot use Windows authentication.`, hint, key);
    // The password of a port's old login is never sent for another user.
    const ownPassword = (usage.user ?? user) === user ? usage.password : undefined;
    return { ...options, address: { ...address, user, password: entry?.password ?? password ?? ownPassword } };
  }

  /** Those that agree in address and login share a pool. */
  open(reference: string, usage?: Usage): Database {
    const options = this.resolve(reference, usage);
    const key = JSON.stringify([options, [...options.address.options]]);
    const database = this.#open.get(key) ?? new Database(options);
    this.#open.set(key, database);
    return database;
  }

  close(): void {
    for (const database of this.#open.values()) database.close();
    this.#open.clear();
  }

  #entryFor(reference: string, written: Address | undefined): NamedDatabase | undefined {
    const isSame = (text: string | undefined): boolean => {
      const other = parseAddress(text ?? "");
      return written && other ? identityOf(written) === identityOf(other) : sameText(reference, text);
    };
    const tests: ((entry: NamedDatabase) => boolean)[] = [
      ({ name }) => sameText(name, reference),
      ({ replaces = [] }) => replaces.some(isSame),
      ({ url }) => isSame(url),
      // A PostgreSQL address is never one that BizTalk left behind, so it means what it says.
      ({ name }) => written?.kind === "mssql" && sameText(name, written.database),
    ];
    return tests.map((test) => this.entries.find(test)).find(Boolean);
  }
}

/** What is no name may be a connection string that could not be read, with a password in it. */
function shownName(reference: string): string {
  return /^[^=:@;]{1,128}$/.test(reference) ? reference : "(an address that cannot be read)";
}

function unknown(message: string, hint: string, symbol: string): WaybillError {
  return new WaybillError("database.unknown", { message, hint, symbol });
}
