import { dayMs } from "../base/index.ts";
import type { Database } from "../messagebox/index.ts";
import { byName, defaultKeepMs, type Definitions } from "./model.ts";
import { settleContinuations } from "./recording/continuations.ts";
import { syncSqlObjects } from "./reporting/sql-objects.ts";
import { purgeActivity, purgeRejections, storedActivities } from "./retention.ts";
import { adjusted } from "./settings.ts";

const purgeEveryMs = 60_000;
const rejectionsKeptMs = 30 * dayMs;

/** What the node that keeps house does for BAM, in small steps between commits. */
export class BamUpkeep {
  readonly #database: Database;
  #purgeAt = -Infinity;
  #due: { readonly activity: string; readonly keepMs: number }[] = [];

  constructor(database: Database) {
    this.#database = database;
  }

  /** True if there may be more to do. */
  async step(deployed: Definitions | undefined, now: number): Promise<boolean> {
    if (!deployed?.activities.length) return false;
    const database = this.#database;
    const isSettling = await settleContinuations(database);
    if (this.#due.length === 0 && now >= this.#purgeAt) await this.#beginRound(deployed, now);
    const [next] = this.#due;
    if (next && !(await purgeActivity(database, next.activity, now - next.keepMs))) this.#due.shift();
    return isSettling || this.#due.length > 0;
  }

  async #beginRound(deployed: Definitions, now: number): Promise<void> {
    const database = this.#database;
    this.#purgeAt = now + purgeEveryMs;
    const definitions = await adjusted(database, deployed);
    const { activities } = definitions;
    // A store that was copied from another has the rows, but not the views and indexes.
    const objects = await database.query("SELECT name FROM bam_objects LIMIT 1");
    if (objects.length === 0) await syncSqlObjects(database, definitions);
    await purgeRejections(database, now - rejectionsKeptMs);
    this.#due = (await storedActivities(database)).map((activity) => ({
      activity,
      keepMs: byName(activities, activity)?.keepMs ?? defaultKeepMs,
    }));
  }
}
