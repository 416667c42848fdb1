import type { Type } from "../types/type.ts";
import { compareText } from "./collation.ts";
import { badArgument } from "./exceptions.ts";

/**
 * A value held as `object` whose JavaScript type does not say what it is. A bare number is an `int`, a bare bigint a
 * `long`, and everything else but numbers, characters and enums is its own box.
 */
export class Boxed {
  readonly type: Type;
  readonly value: number | bigint;

  constructor(type: Type, value: number | bigint) {
    this.type = type;
    this.value = value;
  }
}

export type Box = (value: unknown) => unknown;

/** An anonymous object, a tuple or a pair: equal when its values are. */
export class Anonymous {
  readonly shape: readonly { readonly name?: string; readonly box: Box }[];
  readonly values: readonly unknown[];

  constructor(shape: Anonymous["shape"], values: readonly unknown[]) {
    this.shape = shape;
    this.values = values;
  }
}

/** What an object may offer to the runtime. Those with a slash are the slots of a class written in C#. */
export interface Behaviour {
  readonly sourceType?: Type;
  /** Its type in the library, where one JavaScript class serves several. */
  readonly typeName?: string;
  /** Its own properties are all that it is, so saving those saves it. */
  readonly isSavedByFields?: boolean;
  /** Text that equal values share. */
  key?(): string;
  compareTo?(other: unknown): number;
  "ToString/0"?(self: unknown): string | null;
  "Equals/1"?(self: unknown, other: unknown): boolean;
  "GetHashCode/0"?(self: unknown): number;
  "CompareTo/1"?(self: unknown, other: unknown): number;
}

/** What an object's C# class has put in place of a virtual member of the library, such as `Read/3`. */
export function overrideOf(self: object, slot: string): ((...values: unknown[]) => unknown) | undefined {
  return (self as Record<string, ((...values: unknown[]) => unknown) | undefined>)[slot];
}

const boxedKeywords = new Set(["char", "sbyte", "byte", "short", "ushort", "uint", "ulong", "float", "double"]);

export function isBoxed(type: Type): boolean {
  return type.kind === "enum" || boxedKeywords.has(type.keyword!);
}

export function boxerOf({ withoutNullable: type }: Type): Box {
  return isBoxed(type) ? (value) => (value === null ? null : new Boxed(type, value as number)) : (value) => value;
}

export const itemType = Symbol("itemType");
export type Marked = Iterable<unknown> & { [itemType]?: Type };

/** A collection does not know what it holds. It is told at the point where the compiler is about to forget. */
export function markItems(items: Marked | null, type: Type): Marked | null {
  if (items) items[itemType] ??= type;
  return items;
}

/** The items as code that does not know their type must see them. */
export function asObjects(items: Marked | null): Iterable<unknown> | null {
  const type = items?.[itemType];
  return type && isBoxed(type.withoutNullable) ? Array.from(items, boxerOf(type)) : items;
}

export function zeroOf(type: Type): unknown {
  return type.kind === "enum" ? 0 : type.kind === "struct" ? (type.parts.definition?.zero ?? null) : null;
}

/** A `byte[]` is a Uint8Array, and any other array a plain one. */
export function arrayFrom(element: Type): (items: Iterable<unknown>) => ArrayLike<unknown> {
  return element.keyword === "byte"
    ? (items) => Uint8Array.from(items as Iterable<number>)
    : (items) => Array.from(items);
}

export function charsOf(text: string): number[] {
  const codes = [];
  for (let index = 0; index < text.length; index++) codes.push(text.charCodeAt(index));
  return codes;
}

export function textOfChars(codes: readonly number[]): string {
  let text = "";
  for (const code of codes) text += String.fromCharCode(code);
  return text;
}

function isStruct(value: unknown): value is object {
  return (value as Behaviour | null)?.sourceType?.kind === "struct";
}

export function shallowCopy(original: object): object {
  const copy = Object.create(Object.getPrototypeOf(original));
  for (const [name, value] of Object.entries(original)) copy[name] = copyStruct(value);
  return copy;
}

export function copyStruct(value: unknown): unknown {
  return isStruct(value) ? shallowCopy(value) : value;
}

/** Gives an object of a C# class the state of its base class, which the library has made. */
export function adopt(self: object, base: object): void {
  Object.defineProperties(self, Object.getOwnPropertyDescriptors(base));
}

function partsOf(value: unknown): readonly unknown[] | undefined {
  if (value instanceof Anonymous) return value.values;
  if (value instanceof Boxed) return [value.type.name, value.value];
  return isStruct(value) ? Object.values(value) : undefined;
}

export function areEqual(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (typeof a !== "object" || a === null || b === null) return false;
  const own = a as Behaviour;
  if (own["Equals/1"]) return own["Equals/1"](a, b);
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (own.key) return own.key() === (b as Behaviour).key!();
  const others = partsOf(b);
  return partsOf(a)?.every((part, index) => areEqual(part, others![index])) ?? false;
}

/** Whether an object is equal only to itself. */
export function hasIdentity(value: object): boolean {
  return !((value as Behaviour)["Equals/1"] ?? (value as Behaviour).key ?? partsOf(value));
}

/** Equal values have equal codes. They are not the codes that .NET gives, except for `int`. */
export function hashOf(value: unknown): number {
  if (Number.isInteger(value) || value === null) return (value as number) | 0;
  const own = value as Behaviour;
  if (own["GetHashCode/0"]) return own["GetHashCode/0"](value);
  const parts =
    partsOf(value)?.map(hashOf) ?? charsOf(typeof value === "object" ? (own.key?.() ?? "") : String(value as string));
  return parts.reduce((hash, part) => (Math.imul(hash, 31) + part) | 0, 17);
}

/** The default order: null first, and text as the current culture sorts it. */
export function compareValues(a: unknown, b: unknown): number {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  if (typeof a !== typeof b) throw badArgument("Object must be of the same type as the one that it is compared with.");
  if (typeof a === "string") return compareText(a, b as string, false);
  if (typeof a !== "object") return a! < b! ? -1 : a! > b! ? 1 : Number(Number.isNaN(b)) - Number(Number.isNaN(a));
  const own = a as Behaviour;
  const result = own["CompareTo/1"]?.(a, b) ?? own.compareTo?.(b);
  if (result !== undefined) return result;
  if (!(a instanceof Anonymous || a instanceof Boxed))
    throw badArgument("At least one object must implement IComparable.");
  return partsOf(a)!.reduce<number>((order, part, index) => order || compareValues(part, partsOf(b)![index]), 0);
}
