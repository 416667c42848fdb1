import { idFloor, timeOfId, type NewId } from "../base/index.ts";
import type { Sql, SqlValue } from "../messagebox/index.ts";
import type { Caller, Role } from "./roles.ts";

/** `begun` stays only if the process ended, or lost its store, before the act did. */
export const auditOutcomes = ["begun", "done", "failed", "refused"] as const;

export type AuditOutcome = (typeof auditOutcomes)[number];

type Detail = Readonly<Record<string, unknown>>;

/** Someone who has failed to log in has no role. */
type Actor = Pick<Caller, "name" | "via" | "address"> & { readonly role: Role | null };

export interface AuditRecord {
  readonly id: string;
  readonly at: number;
  readonly user: string;
  readonly role: Role | null;
  readonly via: Caller["via"];
  readonly address: string | null;
  readonly operation: string;
  readonly outcome: AuditOutcome;
  readonly detail: Detail;
}

export interface AuditQuery {
  readonly user?: string | undefined;
  /** A name, or an area such as `users`. */
  readonly operation?: string | undefined;
  readonly since?: number | undefined;
  /** Records come newest first, from before the one with this id. */
  readonly before?: string | undefined;
  readonly limit: number;
}

/** Who did what. Nothing in Waybill removes a record, or changes one whose act has ended. */
export class AuditTrail {
  readonly #sql: Sql;
  readonly #newId: NewId;

  constructor(sql: Sql, newId: NewId) {
    this.#sql = sql;
    this.#newId = newId;
  }

  async record(actor: Actor, operation: string, outcome: AuditOutcome, detail: Detail = {}): Promise<string> {
    const id = this.#newId();
    await this.#sql.query(
      `INSERT INTO audit (id, actor, role, via, address, operation, outcome, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
      [id, actor.name, actor.role, actor.via, actor.address ?? null, operation, outcome, JSON.stringify(detail)],
    );
    return id;
  }

  async conclude(id: string, outcome: "done" | "failed", detail: Detail): Promise<void> {
    const text = "UPDATE audit SET outcome = $2, detail = $3 WHERE id = $1 AND outcome = 'begun'";
    await this.#sql.query(text, [id, outcome, JSON.stringify(detail)]);
  }

  async list({ user, operation, since = 0, before, limit }: AuditQuery): Promise<AuditRecord[]> {
    const values: SqlValue[] = [limit, idFloor(since)];
    const tests = ["id >= $2"];
    if (before !== undefined) tests.push(`id < $${values.push(before)}`);
    if (user !== undefined) tests.push(`lower(actor) = lower($${values.push(user)})`);
    if (operation !== undefined) tests.push(`operation || '.' LIKE $${values.push(`${operation}.%`)}`);
    const rows = await this.#sql.query<Omit<AuditRecord, "at" | "detail"> & { detail: string }>(
      `SELECT id, actor AS "user", role, via, address, operation, outcome, detail
       FROM audit WHERE ${tests.join(" AND ")} ORDER BY id DESC LIMIT $1`,
      values,
    );
    return rows.map((row) => ({ ...row, at: timeOfId(row.id), detail: JSON.parse(row.detail) as Detail }));
  }
}
