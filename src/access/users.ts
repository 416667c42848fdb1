import { randomUUID } from "node:crypto";
import { didYouMean, WaybillError, type Clock } from "../base/index.ts";
import type { Sql } from "../messagebox/index.ts";
import type { Identity } from "./credentials.ts";
import { hashPassword, isPassword } from "./passwords.ts";
import type { Grant } from "./roles.ts";

export interface User extends Grant {
  /** In lower case. */
  readonly name: string;
  readonly createdAt: number;
}

const userColumns = `name, role, party, created_at AS "createdAt"`;

/** The people who log in with a password. A new store has none. */
export class Users {
  readonly #sql: Sql;
  readonly #clock: Clock;

  constructor(sql: Sql, clock: Clock) {
    this.#sql = sql;
    this.#clock = clock;
  }

  list(): Promise<User[]> {
    return this.#sql.query(`SELECT ${userColumns} FROM users ORDER BY name`);
  }

  async add(name: string, { role, party }: Grant, password: string): Promise<User> {
    const [user] = await this.#sql.query<User>(
      `INSERT INTO users (name, role, party, password, stamp, created_at) VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT DO NOTHING RETURNING ${userColumns}`,
      [name, role, party, await hashPassword(password), randomUUID(), this.#clock.now()],
    );
    if (user) return user;
    throw new WaybillError("user.exists", { message: `There is a user named ${name} already.` });
  }

  setGrant(name: string, { role, party }: Grant): Promise<User> {
    return this.#change(name, "UPDATE users SET role = $2, party = $3", [role, party]);
  }

  /** It ends the user's sessions. */
  async setPassword(name: string, password: string): Promise<User> {
    return this.#change(name, "UPDATE users SET password = $2, stamp = $3", [
      await hashPassword(password),
      randomUUID(),
    ]);
  }

  remove(name: string): Promise<User> {
    return this.#change(name, "DELETE FROM users", []);
  }

  /** Gives the identity if the password is right. */
  async prove(name: string, password: string): Promise<{ isKnown: boolean; identity?: Identity }> {
    const [user] = await this.#sql.query<Grant & { password: string; stamp: string }>(
      "SELECT role, party, password, stamp FROM users WHERE name = $1",
      [name],
    );
    if (!(await isPassword(password, user?.password)) || !user) return { isKnown: user !== undefined };
    return {
      isKnown: true,
      identity: { name, role: user.role, party: user.party, via: "password", stamp: user.stamp },
    };
  }

  async #change(name: string, statement: string, values: readonly (string | null)[]): Promise<User> {
    const [user] = await this.#sql.query<User>(`${statement} WHERE name = $1 RETURNING ${userColumns}`, [
      name,
      ...values,
    ]);
    if (user) return user;
    const names = (await this.list()).map((one) => one.name);
    throw new WaybillError("user.unknown", {
      message: `There is no user named ${name}.`,
      hint: didYouMean(name, names) ?? "`waybill users list` shows those that there are.",
    });
  }
}

/** The users and tokens of parties that are gone must not pass to a later party of the same name. */
export async function detachFromParties(sql: Sql, lowerCaseNames: readonly string[]): Promise<void> {
  for (const table of ["users", "credentials"]) {
    const rows = await sql.query<{ party: string }>(`SELECT DISTINCT party FROM ${table} WHERE party IS NOT NULL`);
    for (const { party } of rows.filter((row) => lowerCaseNames.includes(row.party.toLowerCase())))
      await sql.query(`UPDATE ${table} SET party = party || ' (removed)' WHERE party = $1`, [party]);
  }
}
