import { didYouMean, type ActivityEvent, type ActivityValue } from "../../base/index.ts";
import type { ActivityChange, ActivityLink } from "../../messagebox/index.ts";
import { parseScalar } from "../../messages/index.ts";
import { byName, isSameName, type Activity, type Definitions, type ItemType, type View } from "../model.ts";
import { storedKey } from "../reporting/dialects.ts";

/** The types of link that have a meaning here. Any other is a reference to a document. */
export const linkTypes = { related: "Activity", rejected: "Rejected", party: "Waybill.Party" } as const;

const longestId = 256;
// In bytes: a row of a PostgreSQL index holds about 2,700.
const longestText = 1_024;
const longestDocument = 512 * 1_024;
// From the year 1 to the year 9999.
const [earliest, latest] = [-62_135_596_800_000, 253_402_300_799_999];

const expectations: Readonly<Record<ItemType, string>> = {
  text: "text",
  integer: "a whole number",
  decimal: "a number such as 1234.50",
  milestone: "a time such as 2025-01-31T12:00:00Z",
};

/**
 * What events change, with each value as its item's type. Monitoring never fails the work that it watches: what does not
 * fit the definitions is kept as a rejection, and the rest is stored. `messages` are the ids of what caused the events.
 */
export function changesOf(
  { activities, views }: Definitions,
  events: readonly ActivityEvent[],
  messages: string[],
): ActivityChange[] {
  const changes: ActivityChange[] = [];
  for (const event of events) {
    const activity = byName(activities, String(event.activity));
    const change = blankChange(activity?.name ?? cut(String(event.activity), longestId), idOf(event.id), messages);
    changes.push(change);
    if (!activity) reject(change, "", undefinedActivity(change.activity, activities), event);
    else if (event.id === "" || change.id !== event.id) reject(change, "", badId, event);
    else {
      changes.push(...apply(event, activity, change, activities));
      noteParties(change, activity, views);
    }
  }
  return changes;
}

const badId = `An id has 1 to ${longestId} bytes.`;

function blankChange(activity: string, id: string, messages: string[]): ActivityChange {
  return { activity, id, begins: false, ends: false, continues: false, parent: null, values: {}, messages, links: [] };
}

/** Gives the change to a token's own row, if the event hands one out. */
function apply(
  { begin, end, set, related, reference, continuation }: ActivityEvent,
  activity: Activity,
  change: ActivityChange,
  activities: readonly Activity[],
): ActivityChange[] {
  change.begins = begin === true;
  change.ends = end === true;
  for (const name in set) setItem(change, activity, name, set[name]);
  if (related && !isId(String(related.id))) reject(change, "related", badId, related.id);
  else if (related) {
    const name = byName(activities, related.activity)?.name ?? related.activity;
    change.links.push(linkOf(linkTypes.related, name, related.id));
  }
  if (reference) change.links.push(linkOf(reference.type, reference.name, reference.data, reference.longData));
  if (continuation === undefined || continuation === change.id) return [];
  if (!isId(continuation)) {
    reject(change, "continuation", badId, continuation);
    return [];
  }
  change.continues = true;
  return [{ ...blankChange(activity.name, continuation, []), parent: change.id }];
}

/** An item keeps only its last value, but an instance must be known to hold what two parties have reported. */
function noteParties({ values, links }: ActivityChange, { name, items }: Activity, views: readonly View[]): void {
  for (const view of views) {
    if (view.party === undefined || !isSameName(view.activity, name)) continue;
    const key = storedKey(byName(items, view.party)!);
    if (values[key]) links.push(linkOf(linkTypes.party, key, String(values[key])));
  }
}

function setItem(
  change: ActivityChange,
  { name: activity, items }: Activity,
  name: string,
  given: ActivityValue,
): void {
  const item = byName(items, name);
  if (!item) {
    const known = items.map((one) => one.name);
    return reject(change, name, `${activity} has no item ${name}. ${didYouMean(name, known) ?? ""}`.trim(), given);
  }
  // An empty element says that there is no value.
  const isEmpty = item.type !== "text" && typeof given === "string" && given.trim() === "";
  if (given === null || given === undefined || isEmpty) return;
  const value = valueOf(given, item.type);
  if (value === undefined) reject(change, item.name, `${item.name} takes ${expectations[item.type]}.`, given);
  else change.values[storedKey(item)] = value;
}

function valueOf(given: NonNullable<ActivityValue>, type: ItemType): string | number | undefined {
  if (typeof given === "object" && !(given instanceof Date)) return undefined;
  if (type === "text") return cut(given instanceof Date ? (given.toJSON() ?? "") : String(given), longestText);
  if (type === "milestone") {
    const time = given instanceof Date ? given.getTime() : Date.parse(String(parseScalar(String(given), "dateTime")));
    return time >= earliest && time <= latest ? time : undefined;
  }
  const number = Number(
    typeof given === "string" ? (parseScalar(given, "number") ?? parseScalar(given, "boolean")) : given,
  );
  const fits = type === "integer" ? Number.isSafeInteger(number) : Number.isFinite(number);
  return fits && !(given instanceof Date) ? number : undefined;
}

function reject(change: ActivityChange, item: string, reason: string, given: unknown): void {
  const shown = JSON.stringify(given, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  change.links.push(linkOf(linkTypes.rejected, item, reason, shown));
}

function undefinedActivity(name: string, activities: readonly Activity[]): string {
  const known = activities.map((one) => one.name);
  return `No activity ${name} is defined. ${didYouMean(name, known) ?? "Deploy its definition."}`;
}

function linkOf(type: string, name: string, data: string, longData?: string): ActivityLink {
  return {
    type: idOf(type),
    name: idOf(name),
    data: cut(String(data), longestText),
    longData: longData === undefined ? null : cut(String(longData), longestDocument),
  };
}

function isId(text: string): boolean {
  return text !== "" && idOf(text) === text;
}

function idOf(text: string): string {
  return cut(String(text), longestId);
}

/** Text that both stores can hold: no NUL, no half of a surrogate pair, and at most `bytes` long. */
function cut(text: string, bytes: number): string {
  if (text.length * 3 <= bytes && !/[\0\uD800-\uDFFF]/.test(text)) return text;
  const encoded = Buffer.from(text.slice(0, bytes).replaceAll("\0", "\uFFFD"));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(encoded.subarray(0, bytes), { stream: true });
}
