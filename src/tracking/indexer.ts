import { describeError, idFloor, sleep, timeOfId, type Clock, type Logger } from "../base/index.ts";
import type { Database, Session, TrackingEvent } from "../messagebox/index.ts";
import {
  addsTerms,
  afterEveryId,
  checkSegment,
  cutSegment,
  indexSegment,
  markChanged,
  oldestUnindexed,
} from "./segments.ts";

export interface IndexerOptions {
  readonly database: Database;
  readonly roles: Pick<Session, "acquireRole">;
  /** The store's. */
  readonly clock: Clock;
  readonly log: Logger;
  readonly keepMs: () => number;
}

const lookEveryMs = 1_000;
/** A message is left out of the segments until its id is this old, as ids are made before their commits. */
const settleMs = 3_000;
const busyEventsPerSecond = 1_000;
/** A busy node leaves the index alone while it is less far behind than this. After that it gives it a share of its time. */
const patienceMs = 60_000;
const busyShare = 0.1;
const checkEveryMs = 5_000;
const purgeEveryMs = 60_000;

/** Builds the search index behind the traffic. One node of a store does that, and each tells of its own late commits. */
export class Indexer {
  readonly #options: IndexerOptions;
  /** The ids of messages that this node has committed when their segments may have been cut already. */
  #late: { first: string; last: string } | undefined;
  #traffic = { since: 0, events: 0, isBusy: false };
  #checkedDownTo: string | undefined;
  #checkedAt = -Infinity;
  #purgedDownTo: string | undefined;
  #purgedAt = -Infinity;

  constructor(options: IndexerOptions) {
    this.#options = options;
  }

  /** Call it after each commit. It is all that the index costs a message. */
  committed(events: readonly TrackingEvent[]): void {
    const floor = idFloor(this.#options.clock.now() - settleMs / 2);
    this.#traffic.events += events.length;
    for (const event of events) if (addsTerms(event) && event.messageId < floor) this.#noteLate(event.messageId);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { clock, log, roles } = this.#options;
    let isFailing = false;
    for (let restMs = lookEveryMs; ;) {
      await sleep(clock, restMs, signal);
      if (signal.aborted) return;
      restMs = lookEveryMs;
      try {
        await this.#tellOfLate();
        if (await roles.acquireRole("tracking-index")) restMs = await this.#step();
        isFailing = false;
      } catch (error) {
        if (!isFailing && !signal.aborted) log.warn({}, `Tracking cannot be indexed for now: ${describeError(error)}`);
        isFailing = true;
      }
    }
  }

  /** Gives the time to rest. */
  async #step(): Promise<number> {
    const { database, clock } = this.#options;
    const startedAt = clock.now();
    const isBusy = this.#isBusy(startedAt);
    let segment = await oldestUnindexed(database);
    if (!segment && (await cutSegment(database, startedAt - settleMs))) segment = await oldestUnindexed(database);
    if (segment && isBusy && startedAt - timeOfId(segment.through) < patienceMs) return lookEveryMs;
    if (segment) await indexSegment(database, segment);
    const isPurging = await this.#purge(startedAt);
    await this.#check(startedAt);
    if (!segment && !isPurging) return lookEveryMs;
    return isBusy ? (clock.now() - startedAt) * (1 / busyShare - 1) : 0;
  }

  #isBusy(now: number): boolean {
    const { since, events } = this.#traffic;
    if (now - since >= lookEveryMs / 4)
      this.#traffic = { since: now, events: 0, isBusy: events > (busyEventsPerSecond * (now - since)) / 1_000 };
    return this.#traffic.isBusy;
  }

  /** Follows the purge of tracking through the old segments. True while there are more. */
  async #purge(now: number): Promise<boolean> {
    const keepMs = this.#options.keepMs();
    if (now - this.#purgedAt >= Math.min(purgeEveryMs, keepMs / 10)) this.#purgedDownTo ??= idFloor(now - keepMs);
    if (this.#purgedDownTo === undefined) return false;
    this.#purgedDownTo = await checkSegment(this.#options.database, this.#purgedDownTo);
    this.#purgedAt = now;
    return this.#purgedDownTo !== undefined;
  }

  /** Goes slowly round all the segments, newest first, as a node may die between a late commit and telling of it. */
  async #check(now: number): Promise<void> {
    if (now - this.#checkedAt < checkEveryMs) return;
    this.#checkedAt = now;
    this.#checkedDownTo = await checkSegment(this.#options.database, this.#checkedDownTo ?? afterEveryId);
  }

  #noteLate(id: string): void {
    const { first = id, last = id } = this.#late ?? {};
    this.#late = { first: id < first ? id : first, last: id > last ? id : last };
  }

  async #tellOfLate(): Promise<void> {
    const late = this.#late;
    if (!late) return;
    await markChanged(this.#options.database, late.first, late.last);
    if (this.#late === late) this.#late = undefined;
  }
}
