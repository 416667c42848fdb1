import { createRequire } from "node:module";
import type { Cron } from "croner";
import { dayMs, ianaZoneOf, sleep } from "../../base/index.ts";
import { bodyOf, Context } from "../../messages/index.ts";
import type { Receipt, ReceiveServices, Submission } from "../adapter.ts";
import { submitUntilStored } from "../submitting.ts";

export interface Timing {
  readonly cron: string;
  readonly timeZone: string;
  readonly startOn?: string | undefined;
}

export interface Ticking extends Timing {
  readonly body?: string | undefined;
  readonly catchUpFor: number;
}

/** A timer does not notice that the clock has been set, or that the machine has slept. */
const longestSleepMs = 60_000;
const pressureWaitMs = 100;

/** It starts no timer. It throws if the pattern cannot be read. */
export function cronOf({ cron, timeZone, startOn }: Timing): Cron {
  const croner = createRequire(import.meta.url)("croner") as typeof import("croner");
  // Any other text with a colon would be read as one date.
  if (cron.includes(":")) throw new TypeError("a pattern has no colon");
  return new croner.Cron(cron, { timezone: ianaZoneOf(timeZone), ...(startOn && { startAt: `${startOn}T00:00:00` }) });
}

function tickOf({ body }: Ticking, dueAt: number, receipt: Receipt): Submission {
  const time = new Date(dueAt).toISOString();
  const content = bodyOf(body ?? `<Tick xmlns="urn:waybill:schedule"><DueAt>${time}</DueAt></Tick>`);
  const context = new Context().write("Schedule.DueAt", time);
  return {
    message: { context, parts: [{ name: "body", body: content, charset: "utf-8" }] },
    receipt,
    onFailure: "suspend",
  };
}

/** Each time that is due has a receipt, so whichever nodes offer it, and however often, it is published once. */
export async function fire(settings: Ticking, services: ReceiveServices): Promise<void> {
  const { clock, signal } = services;
  const { catchUpFor } = settings;
  const cron = cronOf(settings);
  const receiptOf = (dueAt: number): Receipt => ({ key: String(dueAt), keepMs: catchUpFor + dayMs });
  const latest = (): number | undefined => cron.previousRuns(1, new Date(clock.now() + 1))[0]?.getTime();
  const after = (time: number): number => cron.nextRun(new Date(time))?.getTime() ?? Infinity;

  // A time from before the schedule existed was not missed.
  const startedAt = clock.now();
  const last = latest();
  const isNew = await services.remember({ key: `${settings.cron} ${settings.timeZone}`, keepMs: 36_500 * dayMs });
  if (isNew && last !== undefined) await services.remember(receiptOf(last));
  services.ready();

  let dueAt = last !== undefined && startedAt - last <= catchUpFor ? last : after(startedAt);
  while (!signal.aborted) {
    const waitMs = dueAt - clock.now();
    if (waitMs > 0) await sleep(clock, Math.min(waitMs, longestSleepMs), signal);
    else if (services.pressure() !== undefined) await sleep(clock, pressureWaitMs, signal);
    else {
      // Of the times that passed while it was held up, only the last fires.
      const time = Math.max(dueAt, latest() ?? dueAt);
      await submitUntilStored(services, () => tickOf(settings, time, receiptOf(time)));
      dueAt = after(time);
    }
  }
}
