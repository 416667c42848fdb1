import { hash } from "node:crypto";
import { WaybillError, type Clock } from "../base/index.ts";
import type { Sql } from "../messagebox/index.ts";

export const guessesPerName = 10;
export const guessesPerAddress = 50;
export const guessWindowMs = 15 * 60_000;

/** People type their password where the name goes, so a name is not stored as it is. */
const nameKey = (name: string): string => `name ${hash("sha256", name, "base64url").slice(0, 12)}`;
const addressKey = (address: string): string => `address ${address}`;

/** Counts guesses at passwords in the store, so that the limit is the same for any number of nodes. */
export class LoginLimit {
  readonly #sql: Sql;
  readonly #clock: Clock;

  constructor(sql: Sql, clock: Clock) {
    this.#sql = sql;
    this.#clock = clock;
  }

  /** Counts a guess before it is checked, so that many sent at once gain nothing. Throws if it is one too many. */
  async admit(name: string, address: string | undefined): Promise<void> {
    const now = this.#clock.now();
    await this.#sql.query("DELETE FROM login_guesses WHERE until <= $1", [now]);
    if (address !== undefined) await this.#count(addressKey(address), guessesPerAddress, now);
    await this.#count(nameKey(name), guessesPerName, now);
  }

  /** After a right guess, or a new password. Other guesses from the address still count. */
  async forgive(name: string, address?: string): Promise<void> {
    await this.#sql.query("DELETE FROM login_guesses WHERE key = $1", [nameKey(name)]);
    if (address !== undefined)
      await this.#sql.query("UPDATE login_guesses SET count = count - 1 WHERE key = $1", [addressKey(address)]);
  }

  async #count(key: string, most: number, now: number): Promise<void> {
    // Past the limit it writes nothing, so that a flood of logins does not hold up commits.
    const counted = await this.#sql.query(
      `INSERT INTO login_guesses (key, count, until) VALUES ($1, 1, $2)
       ON CONFLICT (key) DO UPDATE SET count = login_guesses.count + 1 WHERE login_guesses.count < $3 RETURNING 1`,
      [key, now + guessWindowMs, most],
    );
    if (counted.length > 0) return;
    throw new WaybillError("access.too-many-logins", {
      message: "Too many logins have failed.",
      hint: `Try again in ${guessWindowMs / 60_000} minutes, or ask an administrator for a new password.`,
    });
  }
}
