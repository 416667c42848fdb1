import { WaybillError } from "../base/index.ts";
import type { DocumentType } from "../schemas/index.ts";
import { findEncoding, type TextEncoding } from "../xml/index.ts";
import type { MessageTypes } from "./message-types.ts";

/** One setting of a standard component. */
export interface Setting<T> {
  /** Its name in a .btp or a binding file. */
  readonly property: string | undefined;
  readonly fallback: T;
  /** `value` is never empty. Throws if it is of the wrong kind. */
  read(value: unknown, types: MessageTypes, from: string): T;
}

/** Completes a sentence that begins with the setting's name. */
function expected(what: string): WaybillError {
  return new WaybillError("pipeline.bad-setting", { message: `must be ${what}.` });
}

export function flag(property: string | undefined, fallback = false): Setting<boolean> {
  const read = (value: unknown): boolean => {
    const spelling = scalarText(value)?.toLowerCase() ?? "";
    if (!/^(true|false|-?1|0)$/.test(spelling)) throw expected("true or false");
    return spelling !== "false" && spelling !== "0";
  };
  return { property, fallback, read };
}

export function text(property?: string): Setting<string | undefined> {
  const read = (value: unknown): string => {
    const found = scalarText(value);
    if (found === undefined) throw expected("text");
    return found;
  };
  return { property, fallback: undefined, read };
}

export function count(property: string | undefined, fallback = 0): Setting<number> {
  const read = (value: unknown): number => {
    if (!/^\d+$/.test(scalarText(value) ?? "")) throw expected("a whole number");
    return Number(value);
  };
  return { property, fallback, read };
}

/** One of `options`, by name or by BizTalk's number for it, which is its place in the list. */
export function choice<const T extends string>(
  property: string | undefined,
  options: readonly T[],
  fallback: NoInfer<T>,
  aliases: Readonly<Record<string, NoInfer<T>>> = {},
): Setting<T> {
  const read = (value: unknown): T => {
    const given = simplified(scalarText(value) ?? "");
    const found =
      options.find((option, index) => simplified(option) === given || String(index) === given) ??
      Object.entries(aliases).find(([alias]) => simplified(alias) === given)?.[1];
    if (found === undefined) throw expected(`one of ${options.join(", ")}`);
    return found;
  };
  return { property, fallback, read };
}

/** By name or by code page. BizTalk writes 0 or "(None)" for no choice. */
export function encoding(property?: string): Setting<TextEncoding | undefined> {
  const read = (value: unknown): TextEncoding | undefined => {
    const label = scalarText(value);
    if (label === undefined) throw expected("the name of an encoding");
    return /^(0|\(none\))$/i.test(label) ? undefined : findEncoding(/\((\d+)\)$/.exec(label)?.[1] ?? label);
  };
  return { property, fallback: undefined, read };
}

/** A list, or text with `|` between the items. */
export function list(property?: string): Setting<readonly string[]> {
  return { property, fallback: [], read: itemsOf };
}

/** Each is a name under `messages`, a .NET name, a path or a message type. */
export function schemas(property?: string): Setting<readonly DocumentType[]> {
  const read: Setting<DocumentType[]>["read"] = (value, types, from) =>
    itemsOf(value).flatMap((name) => types.named(name, from));
  return { property, fallback: [], read };
}

export function schema(property?: string): Setting<DocumentType | undefined> {
  const read: Setting<DocumentType | undefined>["read"] = (value, types, from) => {
    const [name, ...others] = itemsOf(value);
    if (others.length > 0) throw expected("one schema");
    return name === undefined ? undefined : types.named(name, from)[0];
  };
  return { property, fallback: undefined, read };
}

/** Names are compared without letter case, spaces or dashes. */
export function simplified(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

function itemsOf(value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : typeof value === "string" ? value.split("|") : [value];
  if (!items.every((item) => typeof item === "string")) throw expected("a name or a list of names");
  return items.map((item) => item.trim()).filter(Boolean);
}

function scalarText(value: unknown): string | undefined {
  if (typeof value === "string") return value.trim();
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}
