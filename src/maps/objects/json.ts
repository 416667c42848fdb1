import { randomUUID } from "node:crypto";

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** As `JSON.parse`, but a whole number that a double would change becomes a `bigint`. */
export function objectFromJson(text: string): unknown {
  const plain: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return plain;
  // Node 20 does not show a reviver the digits, so they cross as strings with a mark that no message can hold.
  const mark = randomUUID();
  const marked = text.replace(stringOrNumber, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  if (marked.length === text.length) return plain;
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** As `JSON.stringify`, but a `bigint` is a number, and NaN is an error where it would silently be null. */
export function jsonFromObject(object: unknown): string {
  let mark: string | undefined;
  const text = JSON.stringify(object, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value))
      throw new Error(`${JSON.stringify(key)} is ${value}, which JSON cannot hold.`);
    return typeof value === "bigint" ? `${(mark ??= randomUUID())}${value}` : value;
  });
  return mark === undefined ? text : text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
