// How each kind of the library's objects is saved. Stores hold these names and orders, so they never change.
import { NameValues, stringComparer } from "../library/dictionaries.ts";
import { Guid } from "../library/guids.ts";
import { MemoryStream } from "../runtime/streams.ts";
import { StringBuilder } from "../library/string-builder.ts";
import { NamespaceManager } from "../library/xml-nodes.ts";
import { Grid } from "../runtime/arrays.ts";
import { type Comparer, List, orderOf, Pair, Table } from "../runtime/collections.ts";
import { Culture, loadCulture } from "../runtime/culture.ts";
import { DateTime, DateTimeOffset } from "../runtime/date-time.ts";
import { Decimal } from "../runtime/decimal.ts";
import { Encoding } from "../runtime/encoding.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { Anonymous, type Behaviour, Boxed, boxerOf } from "../runtime/objects.ts";
import { Regex } from "../runtime/regex.ts";
import { TimeSpan } from "../runtime/time-span.ts";
import type { Registry } from "../types/registry.ts";
import { Type } from "../types/type.ts";
import { bytesOfXml, XmlDocument } from "../xml/nodes.ts";

// oxlint-disable-next-line typescript/no-explicit-any -- each codec reads back exactly what it wrote
type Parts = any[];

type Class<T> = new (...values: unknown[]) => T;

export interface Codec<T extends object = object> {
  readonly holds: (value: object) => boolean;
  /** What it is made from, which cannot lead back to it. */
  head(value: T, registry: Registry): unknown[];
  make(head: Parts, registry: Registry): T;
  /** What it holds, which can. */
  body?(value: T): unknown[];
  fill?(value: T, body: Parts): void;
}

function codec<T extends object>(Class: abstract new (...values: never[]) => T, rest: Omit<Codec<T>, "holds">): Codec {
  return { holds: (value) => value instanceof Class, ...rest };
}

const base64 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
const bytesOf = (text: string): Uint8Array<ArrayBuffer> => new Uint8Array(Buffer.from(text, "base64"));
const pairsOf = (flat: Parts): [string, never][] =>
  Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index], flat[2 * index + 1] as never]);
const flatten = (pairs: Iterable<readonly unknown[]>): unknown[] => [...pairs].flat(1);

/** The library's class, where several share one codec. */
const classOf = <T>(type: Type): Class<T> => type.parts.definition!.class as Class<T>;

const isRecord = (value: object): boolean => Object.getPrototypeOf(value) === Object.prototype;

const savedShape = (shape: Anonymous["shape"]): unknown[] =>
  shape.flatMap(({ name, box }) => [name, (box(0) as Partial<Boxed>).type]);
const restoredShape = (saved: Parts): Anonymous["shape"] =>
  pairsOf(saved).map(([name, type]) => ({ name, box: type ? boxerOf(type) : (value) => value }));

function tuples(Class: typeof Anonymous): Codec {
  return codec(Class, {
    head: ({ shape }) => savedShape(shape),
    make: (shape) => new Class(restoredShape(shape), []),
    body: ({ values }) => [...values],
    fill: (self, values) => Object.assign(self, { values }),
  });
}

const types = codec(Type, {
  head: ({ kind, name, shortName, typeArguments, parts }) => [
    kind,
    parts.outer ? shortName : name,
    parts.outer ?? parts.rank ?? parts.declarations?.[0]!.at.file,
    ...typeArguments,
  ],
  make([kind, name, place, ...typeArguments], registry) {
    if (kind === "array") return registry.arrayOf(typeArguments[0], place);
    const found =
      place instanceof Type ? registry.nested(place, name, typeArguments) : registry.find(name, typeArguments, place);
    return found ?? registry.missing(name);
  },
});

/** The first that holds an object saves it. */
export const codecs: Readonly<Record<string, Codec>> = {
  decimal: codec(Decimal, { head: (it) => [it.units, it.scale], make: ([units, scale]) => new Decimal(units, scale) }),
  date: codec(DateTime, {
    head: (it) => [it.days, it.time, it.kind],
    make: ([days, time, kind]) => new DateTime(days, time, kind),
  }),
  offset: codec(DateTimeOffset, {
    head: (it) => [it.clock, it.offsetMinutes],
    make: ([clock, minutes]) => new DateTimeOffset(clock, minutes),
  }),
  span: codec(TimeSpan, { head: (it) => [it.ticks], make: ([ticks]) => new TimeSpan(ticks) }),
  guid: codec(Guid, { head: (it) => [it.digits], make: ([digits]) => new Guid(digits) }),
  boxed: codec(Boxed, { head: (it) => [it.type, it.value], make: ([type, value]) => new Boxed(type, value) }),
  type: types,
  xml: codec(XmlDocument, {
    // White space that was added as text would otherwise be dropped when it is read again.
    head: (it) => [base64(bytesOfXml(it)), it.preservesWhitespace, it.source ? it.keepsSourceSpace : true],
    make: ([bytes, preservesWhitespace, keepsSourceSpace]) =>
      Object.assign(new XmlDocument(Buffer.from(bytes, "base64")), { preservesWhitespace, keepsSourceSpace }),
  }),
  builder: codec(StringBuilder, { head: (it) => [it.text], make: ([text]) => new StringBuilder().append(text) }),
  bytes: codec(Uint8Array, { head: (it) => [base64(it)], make: ([text]) => bytesOf(text) }),
  stream: codec(MemoryStream, {
    head: (it) => [base64(it.bytes), it.position],
    make: ([bytes, position]) => Object.assign(new MemoryStream(bytesOf(bytes)), { position }),
  }),
  regex: codec(Regex, { head: (it) => [it.pattern, it.options], make: ([text, options]) => new Regex(text, options) }),
  encoding: codec(Encoding, {
    head: (it) => [it.strict.codePage, it.preamble.length > 0],
    make: ([codePage, hasPreamble]) => new Encoding(codePage, hasPreamble),
  }),
  culture: codec(Culture, { head: (it) => [it.name], make: ([name]) => loadCulture(name) }),
  exception: codec(DotNetException, {
    head: (it) => [it.typeName, it.message, it.inner],
    make: ([typeName, message, inner]) => new DotNetException(typeName, message, inner),
    body: (it) => flatten(Object.entries(it.details)),
    fill: (it, details) => Object.assign(it.details, Object.fromEntries(pairsOf(details))),
  }),
  array: codec(Array, {
    head: () => [],
    make: () => [],
    body: (it) => it,
    fill: (it, items) => items.forEach((item) => it.push(item)),
  }),
  grid: codec(Grid, {
    head: (it) => [...it.lengths],
    make: (lengths) => new Grid(lengths, () => []),
    body: (it) => it.items,
    fill: (it, items) => Object.assign(it, { items }),
  }),
  list: codec(List, {
    head: (it, registry) => [registry.typeOfInstance(it)],
    make: ([type]) => new (classOf<List>(type))(),
    body: (it) => it.items,
    fill: (it, items) => (it.items = items),
  }),
  table: codec(Table, {
    head: (it, registry) => [registry.typeOfInstance(it), it.given, it.isSorted, ...savedShape(it.shape)],
    make: ([type, given, isSorted, ...shape]) =>
      Object.assign(new (classOf<Table>(type))(given, isSorted ? orderOf(given) : undefined), {
        shape: restoredShape(shape),
      }),
    body: (it) => flatten(Array.from(it.keys(), (key) => [key, it.get(key)])),
    fill: (it, entries) => pairsOf(entries).forEach(([key, value]) => it.set(key, value)),
  }),
  nameValues: codec(NameValues, {
    head: () => [],
    make: () => new NameValues(),
    body: (it) => [it.table],
    fill: (it, [table]) => Object.assign(it, { table }),
  }),
  namespaces: codec(NamespaceManager, {
    head: (it) => flatten(it.namespaces),
    make: (declared) => Object.assign(new NamespaceManager(), { namespaces: new Map(pairsOf(declared)) }),
  }),
  pair: tuples(Pair),
  tuple: tuples(Anonymous),
  stringComparer: {
    holds: (value) => "comparison" in value && "Compare/2" in value,
    head: (it) => [(it as Comparer).comparison],
    make: ([comparison]) => stringComparer(comparison),
  },
  /** An object of a C# class that derives from none of the above. Its fields are saved apart. */
  object: { holds: (value) => "sourceType" in value, head: () => [], make: () => ({}) },
  record: {
    holds: (value) => isRecord(value) || (value as Behaviour).isSavedByFields === true,
    head: (it, registry) => (isRecord(it) ? [] : [registry.typeOfInstance(it)]),
    make: ([type]) => (type ? Object.create(classOf<object>(type).prototype) : {}),
    body: (it) => flatten(Object.entries(it)),
    fill: (it, entries) => Object.assign(it, Object.fromEntries(pairsOf(entries))),
  },
};
