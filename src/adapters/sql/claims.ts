import { describeError, hasCode, WaybillError } from "../../base/index.ts";
import { findTable, type Session } from "../../databases/index.ts";
import type { Polled } from "./polled-messages.ts";

/**
 * What one poll took. No transaction spans the database and the message box, so it is written to the database in the
 * transaction that marks the rows, and deleted once its messages are stored, which have its id in their receipts.
 */
export interface Claim {
  readonly id: string;
  readonly messages: readonly Polled[];
}

const table = "waybill_claims";

export async function ensureClaimsTable(session: Session): Promise<void> {
  const exists = (): Promise<unknown> => findTable(session, { name: table });
  if (await exists()) return;
  const columns = `id varchar(36) PRIMARY KEY, location ${session.driver.longText} NOT NULL, messages ${session.driver.longText} NOT NULL`;
  try {
    await session.run(`CREATE TABLE ${table} (${columns})`);
  } catch (cause) {
    if (!hasCode(cause, "database.refused")) throw cause;
    // Another location may have made it meanwhile.
    if (await exists()) return;
    throw new WaybillError("sql.no-claims-table", {
      message: `The table ${table}, by which a poll survives a crash, cannot be made. ${describeError(cause)}`,
      hint: `Run CREATE TABLE ${table} (${columns}) and let the login select, insert and delete, or set exactlyOnce: false.`,
      blame: "environment",
    });
  }
}

export async function writeClaim(session: Session, location: string, { id, messages }: Claim): Promise<void> {
  await session.run(`INSERT INTO ${table} (id, location, messages) VALUES (@id, @location, @messages)`, [
    { name: "id", value: id },
    { name: "location", value: location },
    { name: "messages", value: JSON.stringify(messages) },
  ]);
}

/** One that a crash or an outage left behind. */
export async function leftClaim(session: Session, location: string): Promise<Claim | undefined> {
  const text = session.driver.selectFirst(1, `id, messages FROM ${table} WHERE location = @location`);
  const [id, messages] = (await session.run(text, [{ name: "location", value: location }])).sets[0]!.rows[0] ?? [];
  return id ? { id, messages: JSON.parse(messages!) as Polled[] } : undefined;
}

/** False if another poller has dealt with it. Until the transaction ends, no other can. */
export async function deleteClaim(session: Session, { id }: Claim): Promise<boolean> {
  const text = `DELETE FROM ${table} WHERE id = @id`;
  const { affected } = await session.run(text, [{ name: "id", value: id }]);
  // A server that counts no rows gives no count.
  return affected.at(-1) !== 0;
}
