import type { SubscriptionRecord } from "./records.ts";

/** Locked rows, and which of them have changed. */
export class Rows<T> {
  readonly #stored: ReadonlyMap<string, T>;
  /** Undefined for one that is removed. */
  readonly #changed = new Map<string, T | undefined>();

  constructor(rows: Iterable<[string, T]>) {
    this.#stored = new Map(rows);
  }

  get(id: string): T | undefined {
    return this.#changed.has(id) ? this.#changed.get(id) : this.#stored.get(id);
  }

  set(id: string, row: T): void {
    this.#changed.set(id, row);
  }

  remove(id: string): void {
    this.#changed.set(id, undefined);
  }

  written(): T[] {
    return [...this.#changed.values()].filter((row) => row !== undefined);
  }

  removed(): string[] {
    return [...this.#stored.keys()].filter((id) => this.get(id) === undefined);
  }
}

const nobody: ReadonlySet<string> = new Set();

/** The lanes under each locked subscription key. */
export class Subscriptions {
  readonly added = new Map<string, SubscriptionRecord>();
  readonly removed = new Map<string, SubscriptionRecord>();
  readonly #lanes = new Map<string, Set<string>>();

  constructor(rows: readonly SubscriptionRecord[]) {
    for (const { key, lane } of rows) this.#file(key, lane);
  }

  lanesOf(key: string): ReadonlySet<string> {
    return this.#lanes.get(key) ?? nobody;
  }

  add(key: string, lane: string): void {
    if (this.lanesOf(key).has(lane)) return;
    this.#file(key, lane);
    const id = key + lane;
    if (!this.removed.delete(id)) this.added.set(id, { key, lane });
  }

  /** The row need not have been read: the instance knows its own. */
  remove(key: string, lane: string): void {
    this.#lanes.get(key)?.delete(lane);
    const id = key + lane;
    if (!this.added.delete(id)) this.removed.set(id, { key, lane });
  }

  #file(key: string, lane: string): void {
    this.#lanes.set(key, (this.#lanes.get(key) ?? new Set<string>()).add(lane));
  }
}
