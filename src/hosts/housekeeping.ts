import { describeError, sleep, type Clock, type Logger } from "../base/index.ts";
import type { Session, Upkeep } from "../messagebox/index.ts";

export interface Housekeeping {
  readonly upkeep: Upkeep;
  readonly session: Session;
  readonly clock: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
  readonly keepMs: () => number;
  /** One small step of BAM's own upkeep. True if there may be more. */
  readonly tendBam: () => Promise<boolean>;
}

const sweepEveryMs = 1_000;
const purgeEveryMs = 60_000;

/** One node of a store sweeps what nothing refers to, and purges old tracking, in small steps between commits. */
export async function keepHouse({ upkeep, session, clock, log, signal, tendBam, keepMs }: Housekeeping): Promise<void> {
  let purgedAt = -Infinity;
  let purgedUpTo: string | undefined;
  let failing = false;
  while (!signal.aborted) {
    await sleep(clock, sweepEveryMs, signal);
    try {
      if (signal.aborted || !(await session.acquireRole("housekeeping"))) continue;
      // In turns, so that neither waits for the other to finish.
      for (let more = true; more && !signal.aborted;) {
        if (purgedUpTo === undefined && clock.now() - purgedAt >= Math.min(purgeEveryMs, keepMs() / 10))
          purgedUpTo = "";
        if (purgedUpTo !== undefined) {
          purgedUpTo = await upkeep.purge(clock.now() - keepMs(), purgedUpTo);
          purgedAt = clock.now();
        }
        const isTending = await tendBam();
        more = (await upkeep.sweep(clock.now())) || purgedUpTo !== undefined || isTending;
      }
      failing = false;
    } catch (error) {
      if (!failing && !signal.aborted) log.warn({}, `Old data cannot be purged for now: ${describeError(error)}`);
      failing = true;
    }
  }
}
