import { MIMEType } from "node:util";
import { KiB, WaybillError } from "../../base/index.ts";
import type { Body } from "../../messages/index.ts";
import { findEncoding } from "../../xml/index.ts";
import { headOf, piecesOf, sliceOf } from "../bodies.ts";

/** Headers, and the content under them as it was transferred. */
export interface Entity {
  /** By name in lower case. */
  readonly headers: ReadonlyMap<string, string>;
  readonly type: MIMEType;
  readonly content: Body;
}

const headerBytes = 256 * KiB;
export const mostParts = 10_000;
/** A boundary's line is no longer than this, so one that a chunk cuts is found with the next. */
const lineLength = 1 * KiB;

export function badMime(
  message: string,
  hint = "Check that the message was not cut short or changed on its way.",
): WaybillError {
  return new WaybillError("mime.malformed", { message, hint });
}

export function tooManyParts(): WaybillError {
  return badMime(`The message has more than ${mostParts} parts.`, "Send fewer at a time.");
}

export async function readEntity(raw: Body): Promise<Entity> {
  const head = await headOf(raw, headerBytes);
  const gap = /(^|\n)\r?\n/.exec(head.toString("latin1"));
  if (!gap && raw.size > head.length) throw badMime(`The headers of a MIME part are longer than ${headerBytes} bytes.`);
  const headers = new Map<string, string>();
  const unfolded = head
    .toString("utf8", 0, gap?.index)
    .replace(/^\uFEFF/, "")
    .replace(/\r?\n(?=[ \t])/g, "");
  if (/\r[^\n]/.test(unfolded)) throw badMime("The lines of a MIME part end in CR alone.", "End them in CRLF.");
  for (const line of unfolded.split("\n")) {
    const [, name, value = ""] = /^([!-9;-~]+)[ \t]*:(.*)/s.exec(line) ?? [];
    if (name !== undefined) headers.set(name.toLowerCase(), value.trim());
    else if (line.trim() !== "" && !line.startsWith("From ")) {
      throw badMime(
        "A MIME part has text among its headers.",
        "Put an empty line between the headers and the content.",
      );
    }
  }
  if (!gap && headers.has("mime-version")) throw badMime("The message ends within its headers.");
  const content = sliceOf(raw, gap ? gap.index + gap[0].length : raw.size);
  return { headers, type: parseType(headers.get("content-type") ?? "text/plain"), content };
}

function parseType(value: string): MIMEType {
  try {
    // The parser drops a parameter that is not Latin-1, so UTF-8 goes through it a byte at a time.
    return new MIMEType(Buffer.from(value).toString("latin1"));
  } catch {
    throw badMime(`"${value.slice(0, 80)}" is not a content type.`, "Write it as text/xml, for instance.");
  }
}

/** It may still hold encoded words. */
export function fileNameOf({ headers, type }: Entity): string | undefined {
  const disposition = parseType(`x/x;${headers.get("content-disposition") ?? ""}`);
  return parameterOf(disposition, "filename") ?? parameterOf(type, "name");
}

/** RFC 2231 lets a value come in numbered pieces, and with a charset and percent escapes. */
function parameterOf({ params }: MIMEType, name: string): string | undefined {
  const pieces = [...params].filter(([key]) => key.startsWith(`${name}*`));
  let charset = "utf-8";
  const decoded = pieces.map(([key, value], index) => {
    if (!key.endsWith("*")) return value;
    const [, label, text = value] = (index === 0 && /^([^']*)'[^']*'(.*)/.exec(value)) || [];
    charset = label || charset;
    return text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  });
  if (pieces.length > 0) return findEncoding(charset).decode(Buffer.from(decoded.join(""), "latin1"));
  const plain = params.get(name);
  return plain === null ? undefined : Buffer.from(plain, "latin1").toString();
}

/** The parts of a multipart entity, each with its headers, as stretches of its content. */
export async function splitParts({ type, content }: Entity): Promise<Body[]> {
  const boundary = type.params.get("boundary");
  if (!boundary) throw badMime(`The ${type.essence} part names no boundary.`);
  const line = new RegExp(`\\n--${boundary.replace(/\W/g, "\\$&")}(--)?[ \\t]{0,200}(?=(\\r?\\n))`, "g");
  const parts: Body[] = [];
  let start = -1;
  // The first and last boundaries need no line end outside them, so the text is given both.
  let window = "\n";
  let offset = -1;
  let lastAt = -2;
  for await (const piece of withLineEnd(content)) {
    window += piece.toString("latin1");
    for (const { index, 0: found, 1: closes, 2: lineEnd = "" } of window.matchAll(line)) {
      if (offset + index <= lastAt) continue;
      lastAt = offset + index;
      if (start >= 0)
        parts.push(sliceOf(content, start, Math.max(start, lastAt - (window[index - 1] === "\r" ? 1 : 0))));
      if (closes) return parts;
      if (parts.length >= mostParts) throw tooManyParts();
      start = lastAt + found.length + lineEnd.length;
    }
    offset += Math.max(window.length - lineLength, 0);
    window = window.slice(-lineLength);
  }
  throw badMime(`The ${type.essence} part ends before its closing boundary.`);
}

async function* withLineEnd(body: Body): AsyncIterable<Buffer> {
  yield* piecesOf(body);
  yield Buffer.from("\n");
}
