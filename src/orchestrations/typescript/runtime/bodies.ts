// A body as a plain value, and back.
import { readFileSync } from "node:fs";
import { withArticle, type Limits } from "../../../base/index.ts";
import { jsonFromObject, objectFromJson, objectFromXml, xmlFromObject } from "../../../maps/index.ts";
import {
  bodyOf,
  parseScalar,
  splitMessageType,
  tooLarge,
  type FileBody,
  type Part,
  type PropertyType,
  type Scalar,
} from "../../../messages/index.ts";
import { textKey } from "../../../schemas/index.ts";
import { decodeText, findEncoding } from "../../../xml/index.ts";
import type { Field, Kind } from "./kit.ts";

export function bytesOf({ body }: Part, { treeBytes }: Limits): Buffer {
  if (body.size > treeBytes) throw tooLarge("treeBytes", treeBytes);
  return body.bytes ?? readFileSync((body as FileBody).path);
}

export function textOf(part: Part, limits: Limits): string {
  return decodeText(bytesOf(part, limits), part.charset === undefined ? undefined : findEncoding(part.charset));
}

/** With no kind, it is XML if it begins as XML does. */
export function readValue(part: Part, kind: Kind | undefined, limits: Limits): unknown {
  const isXml = kind ? kind.format === "xml" : /^\s*</.test(textOf(part, limits));
  if (isXml) return frozen(objectFromXml(bytesOf(part, limits), kind?.root, limits));
  try {
    return frozen(objectFromJson(textOf(part, limits)));
  } catch (error) {
    // The parser's own words quote the message.
    throw error instanceof SyntaxError ? new SyntaxError(`The message is not ${kind ? "" : "XML or "}JSON.`) : error;
  }
}

/** A change to a body would not reach its message, so it must fail. */
function frozen(value: unknown): unknown {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export function bodyPart(content: unknown, kind: Kind, limits: Limits): Part {
  const contentType = kind.format === "json" ? "application/json" : "text/xml";
  if (typeof content === "string" || content instanceof Uint8Array) return rawPart(content, contentType);
  if (content === undefined) throw new TypeError(`The body of the ${kind.name} is undefined.`);
  const { messageType, root } = kind;
  const { namespace, local: name } = splitMessageType(messageType);
  const written =
    kind.format === "json" ? jsonFromObject(content) : xmlFromObject(content, root ?? { namespace, name }, limits);
  return { name: "body", body: bodyOf(written), contentType };
}

export function rawPart(content: string | Uint8Array, contentType: string | undefined): Part {
  return { name: "body", body: bodyOf(Buffer.from(content)), contentType };
}

export function fieldIn(body: unknown, field: Field): Scalar | undefined {
  let value = body;
  for (const [place, { key, position = 1 }] of field.steps.entries()) {
    if (typeof value !== "object" || value === null) return scalarOf(field.default, field);
    const found = key === undefined ? Object.values(value)[0] : (value as Record<string, unknown>)[key];
    const isIndexed = /^\d+$/.test(field.steps[place + 1]?.key ?? "");
    value = Array.isArray(found) && !isIndexed ? found[position - 1] : position === 1 ? found : undefined;
  }
  if (typeof value === "object" && value !== null) value = (value as Record<string, unknown>)[textKey];
  return scalarOf(value ?? field.default, field);
}

/** A value in the form that a pipeline would have promoted it in. */
export function scalarOf(
  value: unknown,
  { key, type }: { key: string; type?: PropertyType | undefined },
): Scalar | undefined {
  if (value === undefined || value === null) return undefined;
  if (value instanceof Date) return parseScalar(value.toISOString(), "dateTime");
  if (typeof value === "object") throw new TypeError(`The property ${key} cannot hold an object.`);
  const text = String(value as Scalar);
  if (type === undefined) return typeof value === "bigint" ? text : (value as Scalar);
  const scalar = parseScalar(text, type);
  if (scalar === undefined && text.trim() !== "")
    throw new TypeError(`The property ${key} must be ${withArticle(type)}.`);
  return scalar;
}
