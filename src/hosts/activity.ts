import type { Logger } from "../base/index.ts";
import type { EventKind, TrackingEvent } from "../messagebox/index.ts";

export interface Count {
  readonly kind: EventKind;
  readonly service: string;
  readonly count: number;
}

// An outage can fail thousands of messages a second. `instances list` has them all.
const problemsLoggedPerBeat = 20;

/** Counts what a node has committed, and logs what a person should know of. */
export class Activity {
  readonly #log: Logger;
  readonly #logsEveryHop: boolean;
  readonly #counts = new Map<EventKind, Map<string, number>>();
  #problems = 0;

  constructor(log: Logger, logsEveryHop: boolean) {
    this.#log = log;
    this.#logsEveryHop = logsEveryHop;
  }

  record(events: readonly TrackingEvent[]): void {
    for (const event of events) {
      const { kind, service } = event;
      let counts = this.#counts.get(kind);
      if (!counts) this.#counts.set(kind, (counts = new Map<string, number>()));
      counts.set(service, (counts.get(service) ?? 0) + 1);
      if (kind === "suspended" || kind === "send-failed" || kind === "failure-routed") this.#warn(event, events);
      // What is reported to BAM is content, which no log holds.
      else if (this.#logsEveryHop)
        this.#log.info({ ...event, activities: undefined }, `${service}: ${kind} ${event.messageId}`);
    }
  }

  counts(): Count[] {
    return [...this.#counts].flatMap(([kind, counts]) =>
      [...counts].map(([service, count]) => ({ kind, service, count })),
    );
  }

  beat(): void {
    const unlogged = this.#problems - problemsLoggedPerBeat;
    if (unlogged > 0)
      this.#log.warn({ unlogged }, `${unlogged} more failures were not logged. See \`waybill instances list\`.`);
    this.#problems = 0;
  }

  #warn({ messageId, kind, service, detail }: TrackingEvent, siblings: readonly TrackingEvent[]): void {
    if (++this.#problems > problemsLoggedPerBeat) return;
    const file = siblings.find((one) => one.messageId === messageId && one.detail?.file)?.detail!.file as
      string | undefined;
    const what =
      kind === "suspended" ? "is suspended" : kind === "send-failed" ? "could not be sent" : "is routed as failed";
    this.#log.warn(
      { messageId, service, file, code: detail?.code },
      `${service}: message ${messageId}${file ? ` (${file})` : ""} ${what}. ${String(detail?.reason)}`,
    );
  }
}
