// What a message can be found by. The index and the search both go through here, so they cannot disagree.
import type { PropertyValue } from "../messages/index.ts";

/** What an event's `detail` says of its message. */
export interface Description {
  readonly type?: string | undefined;
  readonly file?: string | undefined;
  readonly promoted?: Readonly<Record<string, PropertyValue>> | undefined;
  /** The other properties, from a port with `trackProperties`. */
  readonly tracked?: Readonly<Record<string, PropertyValue>> | undefined;
  /** The party that sent it. */
  readonly sender?: string | undefined;
  /** It came back on a two-way send port. A receive location may have the same name as that. */
  readonly isReply?: boolean | undefined;
  /** Its `BTS.DestinationParty`. */
  readonly addressee?: readonly [alias: string, qualifier: string | null] | undefined;
}

/** The name under which a file's name stands among the properties of a message. */
export const fileKey = "File";

export type TermKind = "key" | "property" | "type" | "port" | "sender";

/** Letter case and surrounding spaces never matter. */
export function termOf(kind: TermKind, text: string): string {
  return `${kind} ${text.trim().toLowerCase()}`;
}

/** A message type or a property without its namespace. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf("#") + 1);
}

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** Each text that a property can be found by. */
export function keysOf(name: string, value: PropertyValue): string[] {
  if (typeof value === "object") return value.map(String);
  return [name.endsWith(".ReceivedFileName") ? fileName(String(value)) : String(value)];
}

export function forEachTerm(description: Description, add: (kind: TermKind, text: string) => void): void {
  const { type, file, promoted, tracked, sender } = description;
  if (type !== undefined) add("type", shortName(type));
  if (sender !== undefined) add("sender", sender);
  if (file !== undefined) {
    add("property", fileKey);
    add("key", fileName(file));
  }
  for (const properties of [promoted, tracked]) {
    for (const name in properties) {
      add("property", shortName(name));
      for (const key of keysOf(name, properties[name]!)) add("key", key);
    }
  }
}
