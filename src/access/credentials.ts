import { hash, randomBytes } from "node:crypto";
import { hourMs, WaybillError, type Clock } from "../base/index.ts";
import type { Sql } from "../messagebox/index.ts";
import type { Caller, Role } from "./roles.ts";

/** A browser's session, an API token, or a link that begins one session. */
export type CredentialKind = "session" | "token" | "link";

export interface Identity extends Omit<Caller, "address"> {
  /** Of a local user's password. The session ends when it changes. */
  readonly stamp?: string;
}

export interface Issued {
  /** Shown once. The store holds only its hash. */
  readonly secret: string;
  readonly expiresAt: number;
}

export interface Token {
  readonly name: string;
  readonly role: Role;
  readonly party: string | null;
  readonly createdAt: number;
  readonly expiresAt: number;
  readonly usedAt: number | null;
}

export const sessionMs = 12 * hourMs;
export const linkMs = 10 * 60_000;
const noteUseEveryMs = 60_000;

const callerColumns = "name, role, party, via";

/** A secret has 256 random bits, so a quick hash keeps it as safe as a slow one. */
const digest = (secret: string): string => hash("sha256", secret, "base64url");

/** The secrets by which callers are known. They are in the store, so every node knows them, and forgets them at once. */
export class Credentials {
  readonly #sql: Sql;
  readonly #clock: Clock;

  constructor(sql: Sql, clock: Clock) {
    this.#sql = sql;
    this.#clock = clock;
  }

  async issue(kind: CredentialKind, { name, role, party, via, stamp }: Identity, lastsMs: number): Promise<Issued> {
    const now = this.#clock.now();
    const secret = `waybill_${randomBytes(32).toString("base64url")}`;
    const expiresAt = now + lastsMs;
    // An expired token stays in the list, which is where someone looks for why a script has stopped.
    await this.#sql.query("DELETE FROM credentials WHERE expires_at <= $1 AND kind <> 'token'", [now]);
    const added = await this.#sql.query(
      `INSERT INTO credentials (hash, kind, ${callerColumns}, stamp, created_at, expires_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING 1`,
      [digest(secret), kind, name, role, party, via, stamp ?? null, now, expiresAt],
    );
    if (added.length > 0) return { secret, expiresAt };
    throw new WaybillError("token.exists", {
      message: `There is a token named ${name} already.`,
      hint: "Revoke it first, or choose another name.",
    });
  }

  /** A local user's role is read afresh, so a change to it holds from the next request. */
  async callerOf(kind: "session" | "token", secret: string): Promise<Caller | undefined> {
    const now = this.#clock.now();
    const key = digest(secret);
    const [found] = await this.#sql.query<Caller & { usedAt: number | null }>(
      `SELECT c.name, c.via, c.used_at AS "usedAt", coalesce(u.role, c.role) AS role,
         CASE WHEN u.name IS NULL THEN c.party ELSE u.party END AS party
       FROM credentials c LEFT JOIN users u ON u.name = c.name AND u.stamp = c.stamp
       WHERE c.hash = $1 AND c.kind = $2 AND c.expires_at > $3 AND (c.stamp IS NULL OR u.name IS NOT NULL)`,
      [key, kind, now],
    );
    if (!found) return undefined;
    const { usedAt, ...caller } = found;
    if (kind === "token" && now - (usedAt ?? 0) > noteUseEveryMs)
      await this.#sql.query("UPDATE credentials SET used_at = $1 WHERE hash = $2", [now, key]);
    return caller;
  }

  /** Ends a session or uses up a link, and gives whose it was. Of two that try at once, one gets it. */
  async take(kind: "session" | "link", secret: string): Promise<Caller | undefined> {
    const [caller] = await this.#sql.query<Caller>(
      `DELETE FROM credentials WHERE hash = $1 AND kind = $2 AND expires_at > $3 RETURNING ${callerColumns}`,
      [digest(secret), kind, this.#clock.now()],
    );
    return caller;
  }

  /** Ends the sessions of one person, however they began, and gives their number. */
  async endSessions(name: string): Promise<number> {
    const text = "DELETE FROM credentials WHERE kind <> 'token' AND lower(name) = lower($1) RETURNING 1";
    return (await this.#sql.query(text, [name])).length;
  }

  tokens(): Promise<Token[]> {
    return this.#sql.query(
      `SELECT name, role, party, created_at AS "createdAt", expires_at AS "expiresAt", used_at AS "usedAt"
       FROM credentials WHERE kind = 'token' ORDER BY name`,
    );
  }

  async revokeToken(name: string): Promise<void> {
    const revoked = await this.#sql.query("DELETE FROM credentials WHERE kind = 'token' AND name = $1 RETURNING 1", [
      name,
    ]);
    if (revoked.length > 0) return;
    throw new WaybillError("token.unknown", {
      message: `There is no token named ${name}.`,
      hint: "`waybill tokens list` shows those that there are.",
    });
  }
}
