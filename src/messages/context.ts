import { WaybillError } from "../base/index.ts";

/**
 * A date-time is UTC text of the form `yyyy-MM-ddTHH:mm:ss.fffffffZ`, which sorts by value. A number that a double
 * cannot hold exactly stays text.
 */
export type Scalar = string | number | boolean;
export type PropertyValue = Scalar | readonly Scalar[];

export const longestPromotedValue = 256;

type Properties = Map<string, PropertyValue>;

/** Lists of key, value, key, value. */
export type FlatContext = [promoted: PropertyValue[], written: PropertyValue[]];

const none: Properties = new Map();

/** A message's properties, by key (see `propertyKey`). Subscriptions see the promoted ones alone. */
export class Context {
  #promoted: Properties;
  #written: Properties;
  // A clone shares each map until either side changes it, as a batch clones its context for every document.
  #ownsPromoted: boolean;
  #ownsWritten: boolean;

  constructor(
    promoted?: Iterable<readonly [string, PropertyValue]>,
    written?: Iterable<readonly [string, PropertyValue]>,
  ) {
    this.#ownsPromoted = promoted !== undefined;
    this.#ownsWritten = written !== undefined;
    this.#promoted = promoted ? new Map(promoted) : none;
    this.#written = written ? new Map(written) : none;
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
    if (this.#promoted.has(key)) this.#ownPromoted().delete(key);
    this.#ownWritten().set(key, value);
    return this;
  }

  promote(key: string, value: PropertyValue): this {
    if (typeof value === "object") for (const item of value) checkLength(key, item);
    else checkLength(key, value);
    if (this.#written.has(key)) this.#ownWritten().delete(key);
    this.#ownPromoted().set(key, value);
    return this;
  }

  remove(key: string): this {
    if (this.#promoted.has(key)) this.#ownPromoted().delete(key);
    if (this.#written.has(key)) this.#ownWritten().delete(key);
    return this;
  }

  clone(): Context {
    const copy = new Context();
    copy.#promoted = this.#promoted;
    copy.#written = this.#written;
    this.#ownsPromoted = this.#ownsWritten = false;
    return copy;
  }

  /** A copy in which nothing is promoted. */
  demoted(): Context {
    const copy = new Context();
    const written = copy.#ownWritten();
    for (const properties of [this.#written, this.#promoted])
      properties.forEach((value, key) => written.set(key, value));
    return copy;
  }

  /** The form in which it is stored. */
  flattened(): FlatContext {
    return [flatten(this.#promoted), flatten(this.#written)];
  }

  static unflatten([promoted, written]: Readonly<[...FlatContext, ...unknown[]]>): Context {
    const context = new Context();
    fill(context.#ownPromoted(), promoted);
    fill(context.#ownWritten(), written);
    return context;
  }

  #ownPromoted(): Properties {
    if (!this.#ownsPromoted) this.#promoted = copyOf(this.#promoted);
    this.#ownsPromoted = true;
    return this.#promoted;
  }

  #ownWritten(): Properties {
    if (!this.#ownsWritten) this.#written = copyOf(this.#written);
    this.#ownsWritten = true;
    return this.#written;
  }
}

/** For values of our own, such as addresses: one that is too long to promote is not the fault of the message. */
export function promoteOrWrite(context: Context, key: string, value: string | undefined): void {
  if (value === undefined) return;
  if (value.length > longestPromotedValue) context.write(key, value);
  else context.promote(key, value);
}

/** A third quicker than `new Map(properties)`. */
function copyOf(properties: Properties): Properties {
  const copy: Properties = new Map();
  properties.forEach((value, key) => copy.set(key, value));
  return copy;
}

function flatten(properties: Properties): PropertyValue[] {
  const flat: PropertyValue[] = [];
  properties.forEach((value, key) => flat.push(key, value));
  return flat;
}

function fill(properties: Properties, flat: readonly PropertyValue[]): void {
  for (let at = 0; at < flat.length; at += 2) properties.set(flat[at] as string, flat[at + 1]!);
}

function checkLength(key: string, value: Scalar): void {
  if (typeof value !== "string" || value.length <= longestPromotedValue) return;
  throw new WaybillError("context.value-too-long", {
    message: `Property ${key} has ${value.length} characters, and a promoted value may have ${longestPromotedValue}.`,
    hint: "Promote a shorter field, or write the property without promoting it.",
  });
}
