import { randomUUID } from "node:crypto";
import { dayMs, hasCode, sleep, WaybillError } from "../../base/index.ts";
import type { Database, Session } from "../../databases/index.ts";
import { bodyOf, Context } from "../../messages/index.ts";
import type { ReceiveServices, Submission } from "../adapter.ts";
import { submitUntilStored } from "../submitting.ts";
import { deleteClaim, ensureClaimsTable, leftClaim, writeClaim, type Claim } from "./claims.ts";
import { narrowing, type Narrow } from "./placing.ts";
import { polledMessages, pollingActions, type Polled } from "./polled-messages.ts";
import type { SqlReceiveSettings } from "./settings.ts";

const receiptMs = 90 * dayMs;
const mostAtOnce = 1_000;
const afterLostRaceMs = 10;
/** Not a procedure's call, as that may keep a log of its own and give a result only when it has found something. */
const takesRows = /\b(update|delete)\s/i;

/** Polls for one receive location. */
export class Poller {
  readonly #database: Database;
  readonly #settings: SqlReceiveSettings;
  readonly #services: ReceiveServices;
  readonly #narrow: Narrow;

  constructor(database: Database, settings: SqlReceiveSettings, services: ReceiveServices) {
    this.#database = database;
    this.#settings = settings;
    this.#services = services;
    this.#narrow = narrowing(settings);
  }

  async run(): Promise<void> {
    const { clock, signal } = this.#services;
    const { exactlyOnce, pollEvery } = this.#settings;
    if (exactlyOnce) await this.#database.use(ensureClaimsTable);
    while (!signal.aborted) {
      let waitMs = pollEvery;
      try {
        if (!(await this.#database.use((session) => this.#pollUntilIdle(session)))) waitMs = Math.min(waitMs, 1_000);
      } catch (error) {
        if (!hasCode(error, "database.conflict")) throw error;
        // A rival took the rows first, so the claim was rolled back and nothing was published.
        waitMs = afterLostRaceMs;
      }
      this.#services.ready();
      await sleep(clock, waitMs, signal);
    }
  }

  /** False if the node could take no more. */
  async #pollUntilIdle(session: Session): Promise<boolean> {
    const { name, signal } = this.#services;
    let mayBeLeft = this.#settings.exactlyOnce;
    while (!signal.aborted && this.#services.pressure() === undefined) {
      const left = mayBeLeft ? await leftClaim(session, name) : undefined;
      mayBeLeft = left !== undefined;
      const claim = left ?? (await this.#claim(session));
      this.#services.polled();
      if (claim) await this.#handOver(session, claim);
      if (!left && !(claim && this.#settings.pollWhileFound)) return true;
    }
    return false;
  }

  /** With no table of claims, a transaction that has taken rows is left open. */
  async #claim(session: Session): Promise<Claim | undefined> {
    const { available, statement, exactlyOnce, isolation = session.driver.claimIsolation } = this.#settings;
    if (available !== undefined) {
      const first = (await session.run(available)).sets[0]?.rows[0]?.[0];
      if (first !== "true" && !(Number(first) > 0)) return undefined;
    }
    await session.begin(isolation);
    const { sets, affected } = await session.run(statement);
    if (sets.length === 0 && affected.some(Boolean) && takesRows.test(statement)) throw givesNoRows();
    const claim = { id: randomUUID(), messages: polledMessages(sets, this.#settings) };
    const isEmpty = claim.messages.length === 0;
    if (exactlyOnce && !isEmpty) await writeClaim(session, this.#services.name, claim);
    if (exactlyOnce || isEmpty) await session.commit();
    return isEmpty ? undefined : claim;
  }

  /** If it is stopped half way, giving back the connection rolls its transaction back. */
  async #handOver(session: Session, claim: Claim): Promise<void> {
    if (this.#settings.exactlyOnce) {
      await session.begin();
      if (!(await deleteClaim(session, claim))) return session.rollBack();
    }
    const keys = claim.messages.map((_, index) => `${claim.id}/${index}`);
    const step = this.#services.ordered ? 1 : mostAtOnce;
    for (let at = 0; at < keys.length; at += step) {
      const storing = claim.messages.slice(at, at + step).map((polled, n) => this.#store(polled, keys[at + n]!));
      await Promise.allSettled(storing);
      if ((await Promise.all(storing)).includes(false)) return;
    }
    await session.commit();
    for (const key of keys) this.#services.forget(key);
  }

  async #store({ text, isBase64, fault }: Polled, key: string): Promise<boolean> {
    const { format } = this.#settings;
    const { limits } = this.#services;
    const spool = this.#services.createSpool();
    const body = bodyOf(Buffer.from(text, isBase64 ? "base64" : "utf8"));
    const whole = { name: "body", body, charset: isBase64 ? undefined : "utf-8" };
    const part = await this.#narrow(whole, { limits, spool: () => spool });
    const submission = (): Submission => {
      const context = new Context();
      if (format !== "value" && format !== "sqlXml") context.write("WCF.Action", pollingActions[format]);
      return {
        message: { context, parts: [part] },
        receipt: { key, keepMs: receiptMs },
        onFailure: "suspend",
        fault: fault === undefined ? undefined : new WaybillError("sql.unwritable-rows", { message: fault }),
      };
    };
    return submitUntilStored(this.#services, submission).finally(() => spool.release());
  }
}

function givesNoRows(): WaybillError {
  return new WaybillError("sql.no-result", {
    message: "The statement changes rows but gives none, so they would be lost. It was rolled back.",
    hint: "Add RETURNING (on SQL Server, OUTPUT) with the columns to publish, or SELECT the rows first.",
  });
}
