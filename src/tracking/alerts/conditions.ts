import { groupBy, timeOfId } from "../../base/index.ts";
import { isBacklog, parseQueue, placeOfQueue, type Tally } from "../../messagebox/index.ts";
import { durationText, type BamQuestion, type Condition, type Threshold, type Watched } from "./alert.ts";

/** What is known of the store and its nodes. */
export interface Gauges {
  held(only?: "suspended"): Promise<readonly Tally[]>;
  /** When the newest message of these services was made, if one was since then. */
  lastMessageAt(services: readonly string[], since: number): Promise<number | undefined>;
  /** The locations that poll. */
  pollers(): Promise<readonly Poller[]>;
  bam(question: BamQuestion, time: { now: number; since: number }): Promise<BamAnswer>;
}

export interface Poller {
  readonly name: string;
  /** It is enabled, and within its schedule. */
  readonly isDue: boolean;
  readonly lastPollAt: number | undefined;
  readonly reason: string | undefined;
}

export interface BamAnswer {
  readonly value: number | null;
  readonly rows: readonly { readonly id: string; readonly values: unknown }[];
}

/** Something that is not as it should be. An incident lasts for as long as its subject has a symptom. */
export interface Symptom {
  /** The place or the row. Empty if the alert has only one. */
  readonly subject: string;
  readonly summary: string;
  /** A slight one keeps an incident open and opens none, so that a figure that hovers at its limit is one incident. */
  readonly isSlight?: boolean;
  readonly values?: unknown;
}

/** When each subject was last known to be well. It is stored, so it outlives a node. */
export type Memory = Map<string, number>;

export interface Look {
  readonly gauges: Gauges;
  readonly now: number;
  readonly memory: Memory;
}

type Of<Kind> = Extract<Condition, { kind: Kind }>;

export function symptomsOf(condition: Condition, look: Look): Promise<Symptom[]> {
  switch (condition.kind) {
    case "suspended":
      return suspensions(condition, look);
    case "backlog":
      return backlogs(condition, look);
    case "silence":
      return silence(condition, look);
    case "noPolls":
      return stoppedPolls(condition, look);
    case "bam":
      return bamSymptoms(condition, look);
  }
}

const messages = (count: number): string => (count === 1 ? "1 message is" : `${count} messages are`);

function byPlace(held: readonly Tally[], at: Watched | undefined): [place: string, count: number, held: Tally[]][] {
  const watched = held.filter(({ queue }) => at?.services.includes(parseQueue(queue).service) ?? true);
  const places = groupBy(watched, ({ queue }) => at?.name ?? placeOfQueue(queue));
  return [...places].map(([place, its]) => [place, its.reduce((sum, { count }) => sum + count, 0), its]);
}

async function suspensions({ at, code, atLeast }: Of<"suspended">, { gauges }: Look): Promise<Symptom[]> {
  const held = (await gauges.held("suspended")).filter(({ cause }) => (code ?? cause) === cause);
  return byPlace(held, at)
    .filter(([, count]) => count > atLeast / 2)
    .map(([subject, count, its]) => ({
      subject,
      // A reason may quote the message, so only its code leaves the store.
      summary: `${messages(count)} suspended at ${subject}: ${[...new Set(its.map(({ cause }) => cause))].join(", ")}.`,
      isSlight: count < atLeast,
    }));
}

async function backlogs({ at, atLeast, olderThanMs }: Of<"backlog">, { gauges, now }: Look): Promise<Symptom[]> {
  return byPlace((await gauges.held()).filter(isBacklog), at).flatMap(([subject, count, its]) => {
    const ageMs = Math.max(0, ...its.map(({ first }) => now - timeOfId(first)));
    if (count <= atLeast / 2 || ageMs < olderThanMs / 2) return [];
    const summary = `${messages(count)} waiting for ${subject}, the oldest for ${durationText(ageMs)}.`;
    return { subject, summary, isSlight: count < atLeast || ageMs < olderThanMs };
  });
}

async function silence({ at, forMs, isDue }: Of<"silence">, { gauges, now, memory }: Look): Promise<Symptom[]> {
  let heardAt = memory.get(at.name) ?? now;
  if (now - heardAt >= forMs) heardAt = (await gauges.lastMessageAt(at.services, heardAt + 1)) ?? heardAt;
  // An incident ends with a message, and not with the hours in which one was due.
  memory.set(at.name, heardAt);
  if (now - heardAt < forMs) return [];
  const summary = `${at.name} has had no message for ${durationText(now - heardAt)}.`;
  return [{ subject: at.name, summary, isSlight: !isDue(now - forMs, now) }];
}

async function stoppedPolls({ at, forMs }: Of<"noPolls">, { gauges, now, memory }: Look): Promise<Symptom[]> {
  const pollers = (await gauges.pollers()).filter(({ name }) => at?.services.includes(name) ?? true);
  const before = new Map(memory);
  memory.clear();
  return pollers.flatMap(({ name, isDue, lastPollAt = 0, reason = "" }) => {
    const polledAt = isDue ? Math.max(before.get(name) ?? now, lastPollAt) : now;
    memory.set(name, polledAt);
    if (now - polledAt < forMs) return [];
    return {
      subject: name,
      summary: `${name} has had no good poll for ${durationText(now - polledAt)}. ${reason}`.trim(),
    };
  });
}

const comparisons: Readonly<Record<Threshold["operator"], (a: number, b: number) => boolean>> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

/** A row may be committed some time after the moment at which it was completed. */
const bamOverlapMs = 60_000;

async function bamSymptoms({ question, threshold }: Of<"bam">, { gauges, now, memory }: Look): Promise<Symptom[]> {
  const { value, rows } = await gauges.bam(question, { now, since: (memory.get("") ?? now) - bamOverlapMs });
  memory.set("", now);
  if (!threshold)
    return rows.map(({ id, values }) => ({
      subject: id,
      summary: `The view ${question.view} has a row with the id ${id}${question.where ? `, where ${question.where}` : ""}.`,
      values,
    }));
  if (value === null || !comparisons[threshold.operator](value, threshold.value)) return [];
  const summary = `${question.measure} in the view ${question.view} is ${value}, which is ${threshold.operator} ${threshold.value}.`;
  return [{ subject: "", summary }];
}
