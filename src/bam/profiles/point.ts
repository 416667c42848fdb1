import type { Place } from "../../base/index.ts";

/** Where a tracking profile takes a value from. */
export type Source =
  | { readonly kind: "start" | "end" | "service" | "instance" | "size" }
  | { readonly kind: "property"; readonly key: string }
  /** In an orchestration it names a message and its part. */
  | { readonly kind: "payload"; readonly path: string; readonly message?: string; readonly part?: string };

export interface Mapping {
  /** `continued` takes up the token that a `continuation` of the same name hands out. */
  readonly role: "item" | "id" | "continuation" | "continued" | "related" | "document";
  /** The item, the prefix of a token, the related activity or the document. */
  readonly name: string;
  readonly source: Source;
}

export type Direction = "receive" | "send";

export type Site =
  | { readonly port: string; readonly direction: Direction }
  /** `shape` is the id that the designer gave it. */
  | { readonly orchestration: string; readonly shape: string; readonly assembly: string | undefined };

/** What one port or shape reports to one activity. */
export interface Point {
  readonly activity: string;
  readonly site: Site;
  readonly mappings: readonly Mapping[];
  /** Unset in a .btt, where each message and each instance of an orchestration begins and ends its own part. */
  readonly life?: { readonly begins: boolean; readonly ends: boolean };
  readonly at: Place;
}

export function identifies({ role }: Mapping): boolean {
  return role === "id" || role === "continued";
}
