// Who had each port and alias, and when. Both change hands, and what went through them stays with the party that had them.
import { createHash } from "node:crypto";
import { detachFromParties } from "../access/index.ts";
import { groupBy } from "../base/index.ts";
import type { Database, Sql } from "../messagebox/index.ts";
import { aliasKey, aliasesOf, Directory } from "./directory.ts";
import { sendPortsOf, type Party } from "./party.ts";
import { storedParties } from "./stored-parties.ts";

interface Claim {
  /** In lower case. */
  readonly party: string;
  readonly claim: string;
}

interface Tenure extends Claim {
  readonly since: number;
  readonly until: number | null;
}

const portClaim = "port ";
const nameClaim = (party: string): string => `name ${party}`;
const rowsAtOnce = 500;

/** As a digest, since an alias may come from the environment, which is never stored. */
function aliasClaim(qualifier: string, value: string): string {
  return `alias ${createHash("sha256").update(aliasKey(qualifier, value)).digest("base64url")}`;
}

/** What one party has had. A party that is made after another of its name was removed has nothing of that one's. */
export class Tenures {
  /** When the last party of its name was removed, or 0. */
  readonly since: number;
  /** The send ports that it has, or once had. */
  readonly ports: readonly string[];
  readonly #party: string;
  readonly #byClaim: Map<string, Tenure[]>;

  static async of(sql: Sql, name: string): Promise<Tenures> {
    const party = name.toLowerCase();
    const text = `SELECT party, claim, since, until FROM party_tenures
      WHERE claim IN (SELECT claim FROM party_tenures WHERE party = $1)`;
    return new Tenures(party, await sql.query<Tenure>(text, [party]));
  }

  private constructor(party: string, rows: readonly Tenure[]) {
    this.#party = party;
    this.#byClaim = groupBy(rows, ({ claim }) => claim);
    this.since = Math.max(0, ...(this.#byClaim.get(nameClaim(party)) ?? []).map(({ until }) => until ?? 0));
    this.ports = [...this.#byClaim.keys()].flatMap((claim) =>
      claim.startsWith(portClaim) ? claim.slice(portClaim.length) : [],
    );
  }

  isNamed(name: string | undefined, at: number): boolean {
    return name?.toLowerCase() === this.#party && at >= this.since;
  }

  hadAlias(qualifier: string, value: string, at: number): boolean {
    return this.#share(aliasClaim(qualifier, value), at) === "alone";
  }

  /** Undefined if the port was not its own then. */
  hadPort(port: string, at: number): "alone" | "shared" | undefined {
    return this.#share(portClaim + port, at);
  }

  #share(claim: string, at: number): "alone" | "shared" | undefined {
    const holders = this.#byClaim
      .get(claim)
      ?.filter(({ since, until }) => since <= at && (until === null || at < until));
    if (!holders?.some(({ party }) => this.isNamed(party, at))) return undefined;
    return holders.length === 1 ? "alone" : "shared";
  }
}

/**
 * For a node, before it runs a deployment. Only a node knows the whole of a party that takes something from the environment.
 * One that could not load every application does not take the parties that it lacks for removed.
 */
export async function recordTenures(database: Database, declared: readonly Party[], hasAll: boolean): Promise<void> {
  async function claimsIn(sql: Sql): Promise<[held: Claim[], wanted: Claim[]]> {
    const wanted = claimsOf(new Directory([...declared, ...(await storedParties(sql))]));
    const known = new Set(wanted.map(({ party }) => party));
    return [(await heldClaims(sql)).filter(({ party }) => hasAll || known.has(party)), wanted];
  }
  const [held, wanted] = await claimsIn(database);
  if (without(held, wanted).length + without(wanted, held).length === 0) return;
  await database.exclusively(async (sql) => handOver(database, sql, ...(await claimsIn(sql))));
}

/** Changes the stored parties, and records what that gives and takes away, in one transaction. */
export function changeParties<T>(
  database: Database,
  declared: readonly Party[],
  change: (sql: Sql) => Promise<T>,
): Promise<T> {
  return database.exclusively(async (sql) => {
    const claims = async (): Promise<Claim[]> => claimsOf(new Directory([...declared, ...(await storedParties(sql))]));
    const before = await claims();
    const result = await change(sql);
    await handOver(database, sql, before, await claims());
    return result;
  });
}

async function handOver(database: Database, sql: Sql, before: Claim[], after: Claim[]): Promise<void> {
  const ended = without(before, after);
  const removed = ended.filter(({ party, claim }) => claim === nameClaim(party)).map(({ party }) => party);
  await detachFromParties(sql, removed);
  await sql.query(
    `UPDATE party_tenures SET until = ${database.nowSql} WHERE until IS NULL AND ${database.isAmongSql("(party || $2 || claim)", "$1")}`,
    [JSON.stringify(ended.map(keyOf)), "\n"],
  );
  for (const begun = without(after, await heldClaims(sql)); begun.length > 0;) {
    const some = begun.splice(0, rowsAtOnce);
    const rows = some.map((_, at) => `($${2 * at + 1}, $${2 * at + 2}, ${database.nowSql})`);
    await sql.query(
      `INSERT INTO party_tenures (party, claim, since) VALUES ${rows.join(", ")}
       ON CONFLICT (claim, party, since) DO UPDATE SET until = NULL`,
      some.flatMap(({ party, claim }) => [party, claim]),
    );
  }
}

function heldClaims(sql: Sql): Promise<Claim[]> {
  return sql.query("SELECT party, claim FROM party_tenures WHERE until IS NULL");
}

function claimsOf({ parties }: Directory): Claim[] {
  return parties.flatMap((one) => {
    const party = one.name.toLowerCase();
    const claims = [
      nameClaim(party),
      ...sendPortsOf(one).map((port) => portClaim + port),
      ...aliasesOf(one).flatMap(([qualifier, values]) => values.map((value) => aliasClaim(qualifier, value))),
    ];
    return [...new Set(claims)].map((claim) => ({ party, claim }));
  });
}

const keyOf = ({ party, claim }: Claim): string => `${party}\n${claim}`;

function without(some: readonly Claim[], others: readonly Claim[]): Claim[] {
  const known = new Set(others.map(keyOf));
  return some.filter((one) => !known.has(keyOf(one)));
}
