/**
 * A map for work that comes and goes thousands of times a second. V8 links each table that a busy Map leaves to the next,
 * with its entries still in it, so all that had passed through would be copied and grow old. Here only empty cells do.
 */
export class InFlight<Key, Value> {
  readonly #cells = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#cells.size;
  }

  get(key: Key): Value | undefined {
    return this.#cells.get(key)?.value;
  }

  has(key: Key): boolean {
    return this.#cells.has(key);
  }

  set(key: Key, value: Value): void {
    this.#cells.set(key, { value });
  }

  delete(key: Key): void {
    const cell = this.#cells.get(key);
    if (cell) cell.value = undefined;
    this.#cells.delete(key);
  }

  keys(): Iterable<Key> {
    return this.#cells.keys();
  }

  /** Oldest first, and with those that come meanwhile. */
  *[Symbol.iterator](): Iterator<[Key, Value]> {
    for (const [key, { value }] of this.#cells) yield [key, value!];
  }
}
