import { WaybillError } from "../base/index.ts";

/**
 * A date-time is UTC text of the form `yyyy-MM-ddTHH:mm:ss.fffffffZ`, which sorts by value. A number that a double
 * cannot hold exactly stays text.
 */
export type Scalar = string | number | boolean;
export type PropertyValue = Scalar | readonly Scalar[];

export const longestPromotedValue = 256;

/** A message's properties, by key (see `propertyKey`). Subscriptions see the promoted ones alone. */
export class Context {
  readonly #promoted: Map<string, PropertyValue>;
  readonly #written: Map<string, PropertyValue>;

  constructor(
    promoted?: Iterable<readonly [string, PropertyValue]>,
    written?: Iterable<readonly [string, PropertyValue]>,
  ) {
    this.#promoted = new Map(promoted);
    this.#written = new Map(written);
  }

  get promoted(): ReadonlyMap<string, PropertyValue> {
    return this.#promoted;
  }

  get written(): ReadonlyMap<string, PropertyValue> {
    return this.#written;
  }

  read(key: string): PropertyValue | undefined {
    return this.#promoted.get(key) ?? this.#written.get(key);
  }

  text(key: string): string | undefined {
    return this.read(key)?.toString();
  }

  /** True for `true`, in any letter case if it is text. */
  flag(key: string): boolean {
    const value = this.read(key);
    return value === true || (typeof value === "string" && value.toLowerCase() === "true");
  }

  write(key: string, value: PropertyValue): this {
    this.#promoted.delete(key);
    this.#written.set(key, value);
    return this;
  }

  promote(key: string, value: PropertyValue): this {
    if (typeof value === "object") for (const item of value) checkLength(key, item);
    else checkLength(key, value);
    this.#written.delete(key);
    this.#promoted.set(key, value);
    return this;
  }

  remove(key: string): this {
    this.#promoted.delete(key);
    this.#written.delete(key);
    return this;
  }

  clone(): Context {
    // A third quicker than giving the constructor the maps.
    const copy = new Context();
    this.#promoted.forEach((value, key) => copy.#promoted.set(key, value));
    this.#written.forEach((value, key) => copy.#written.set(key, value));
    return copy;
  }

  /** A copy in which nothing is promoted. */
  demoted(): Context {
    return new Context(undefined, [...this.#written, ...this.#promoted]);
  }
}

function checkLength(key: string, value: Scalar): void {
  if (typeof value !== "string" || value.length <= longestPromotedValue) return;
  throw new WaybillError("context.value-too-long", {
    message: `Property ${key} has ${value.length} characters, and a promoted value may have ${longestPromotedValue}.`,
    hint: "Promote a shorter field, or write the property without promoting it.",
  });
}
