import { idFloor, timeOfId, type Clock } from "../base/index.ts";
import type { Database } from "../messagebox/index.ts";
import { candidatesOf, type Term } from "./candidates.ts";
import { afterEveryId } from "./segments.ts";
import { fileKey, fileName, keysOf, shortName, termOf } from "./terms.ts";
import { portsOf, readTracked, type MessageStatus, type TrackedMessage } from "./tracked-messages.ts";

/** A message must meet all that is given. */
export interface Search {
  /** The value of a property, or the name of a file. */
  readonly key?: string | undefined;
  /** Finds these messages too, as if they had the key. */
  readonly ids?: readonly string[] | undefined;
  /** The property that holds the key or, without one, that the message has. */
  readonly property?: string | undefined;
  readonly type?: string | undefined;
  /** Any of them. */
  readonly ports?: readonly string[] | undefined;
  readonly status?: MessageStatus | undefined;
  readonly from?: number | undefined;
  readonly to?: number | undefined;
}

/** What the one who searches may know. Nothing else is matched, so a search cannot be used to guess it. */
export interface Sight {
  /** Gives what is seen of a message, or undefined if it is hidden. */
  readonly see: (message: TrackedMessage) => TrackedMessage | undefined;
  /** Each message that is seen has one of these. */
  readonly terms?: readonly Term[] | undefined;
}

export interface Paging {
  readonly cursor?: string | undefined;
  readonly limit: number;
  /** After this long the page ends, however few it holds. */
  readonly patienceMs: number;
}

export interface Found {
  readonly items: readonly TrackedMessage[];
  readonly next: string | null;
}

const fewestPerRead = 50;

/** Newest first. */
export async function searchTracking(
  { database, clock }: { database: Database; clock: Clock },
  search: Search,
  sight: Sight,
  { cursor, limit, patienceMs }: Paging,
): Promise<Found> {
  const deadline = clock.now() + patienceMs;
  const { ids: given = [], status, from, to } = search;
  const end = to === undefined ? afterEveryId : idFloor(to);
  const range = { after: idFloor(from ?? 0), through: cursor !== undefined && cursor < end ? cursor : end };
  const matching = async (ids: readonly string[], wanted: Search): Promise<TrackedMessage[]> =>
    (await readTracked(database, ids)).flatMap((one) => sight.see(one) ?? []).filter((one) => meets(one, wanted));

  const named = given.length === 0 ? [] : await matching(given, { ...search, key: undefined });
  if (named.length > 0) return { items: named, next: null };

  const items: TrackedMessage[] = [];
  const perRead = Math.max(limit, fewestPerRead);
  let unread: string[] = [];
  /** Gives the cursor of the next page, if this one ends here. */
  async function read(least: number): Promise<string | undefined> {
    while (unread.length >= least) {
      const ids = unread.splice(0, perRead);
      items.push(...(await matching(ids, search)));
      if (items.length >= limit) return justBefore(items[limit - 1]!.id);
      if (clock.now() > deadline && unread.length > 0) return justBefore(ids.at(-1)!);
    }
    return undefined;
  }
  const page = (next: string | null): Found => ({ items: items.slice(0, limit), next });

  for await (const { ids, downTo } of candidatesOf(database, { terms: termsOf(search, sight), status }, range)) {
    unread = unread.concat(ids);
    const isLate = clock.now() > deadline;
    const last = await read(isLate ? 1 : limit - items.length);
    if (last !== undefined || isLate) return page(last ?? downTo);
  }
  return page((await read(1)) ?? null);
}

function justBefore(id: string): string {
  return id.slice(0, -1);
}

/** The rarest first. */
function termsOf({ key, property, type, ports }: Search, sight: Sight): (readonly Term[])[] {
  const one = (kind: Term[0], text: string | undefined): Term[] | undefined =>
    text === undefined ? undefined : [[kind, text]];
  return [
    one("key", key),
    sight.terms,
    ports?.map((port): Term => ["port", port]),
    one("type", type && shortName(type)),
    one("property", property && shortName(property)),
  ].filter((choice) => choice !== undefined);
}

const isSame = (a: string, b: string): boolean => termOf("key", a) === termOf("key", b);
const isNamed = (name: string, wanted: string): boolean => isSame(name, wanted) || isSame(shortName(name), wanted);

function meets(message: TrackedMessage, search: Search): boolean {
  const { key, property, type, ports, status, from = 0, to = Infinity } = search;
  const at = timeOfId(message.id);
  return (
    at >= from &&
    at < to &&
    (status === undefined || message.status === status) &&
    (type === undefined || isNamed(message.type ?? "", type)) &&
    (ports === undefined || portsOf(message).some((port) => ports.some((wanted) => isSame(port, wanted)))) &&
    ((key ?? property) === undefined || matchesOf(message, search).length > 0)
  );
}

/** The promoted and tracked properties of a message, and the name of its file. */
export function keysOfMessage({ promoted, tracked, file }: TrackedMessage): [name: string, values: string[]][] {
  const properties = Object.entries({ ...promoted, ...tracked });
  const keys = properties.map(([name, value]): [string, string[]] => [name, keysOf(name, value)]);
  return file === undefined ? keys : [...keys, [fileKey, [fileName(file)]]];
}

/** The names of the keys by which the search finds the message. */
export function matchesOf(message: TrackedMessage, { key, property }: Search): string[] {
  if ((key ?? property) === undefined) return [];
  return keysOfMessage(message)
    .filter(([name]) => property === undefined || isNamed(name, property))
    .filter(([, values]) => key === undefined || values.some((value) => isSame(value, key)))
    .map(([name]) => name);
}
