import { isAscii } from "node:buffer";
import { WaybillError } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";
import { piecesOf } from "../bodies.ts";
import { badMime, type Entity } from "./entity.ts";

export const transferEncodings = ["base64", "quoted-printable", "7bit", "8bit", "binary"] as const;
export type TransferEncoding = (typeof transferEncodings)[number];

/** The bytes that an entity carries. */
export async function decodedContent({ headers, content }: Entity, spool: Spool): Promise<Body> {
  const encoding = headers.get("content-transfer-encoding")?.toLowerCase() || "binary";
  if (encoding === "base64") return spool.collect(fromBase64(content));
  if (encoding === "quoted-printable") return spool.collect(fromQuotedPrintable(content));
  if (transferEncodings.includes(encoding as TransferEncoding)) return content;
  throw badMime(`The transfer encoding "${encoding.slice(0, 40)}" is not supported.`, "Ask the sender for base64.");
}

export function encodedContent(body: Body, encoding: TransferEncoding): AsyncIterable<Buffer> | Iterable<Buffer> {
  if (encoding === "base64") return toBase64(body);
  if (encoding === "quoted-printable") return toQuotedPrintable(body);
  return encoding === "7bit" ? onlyAscii(body) : body.chunks();
}

async function* fromBase64(body: Body): AsyncIterable<Buffer> {
  let rest = "";
  for await (const piece of piecesOf(body)) {
    const text = rest + piece.toString("latin1").replace(/\s+/g, "");
    if (/[^A-Za-z\d+/=]/.test(text)) throw badMime("A base64 part holds characters that base64 does not have.");
    const whole = text.length - (text.length % 4);
    // Node stops at padding, and some senders pad every line.
    for (const run of text.slice(0, whole).split(/=+/)) yield Buffer.from(run, "base64");
    rest = text.slice(whole);
  }
  if (rest.length === 1) throw badMime("A base64 part ends in the middle of a byte.");
  yield Buffer.from(rest, "base64");
}

async function* fromQuotedPrintable(body: Body): AsyncIterable<Buffer> {
  const decode = (text: string): Buffer => {
    const byteOf = (_: string, hex?: string): string => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "");
    return Buffer.from(text.replace(/=(?:([\da-f]{2})|[ \t]{0,76}(?:\r?\n|$))/gi, byteOf), "latin1");
  };
  let rest = "";
  for await (const piece of piecesOf(body)) {
    const text = rest + piece.toString("latin1");
    const escape = text.lastIndexOf("=");
    const whole = escape >= 0 && escape > text.length - 80 ? escape : text.length;
    yield decode(text.slice(0, whole));
    rest = text.slice(whole);
  }
  yield decode(rest);
}

const bytesInLine = 57;

async function* toBase64(body: Body): AsyncIterable<Buffer> {
  const lines = (bytes: Buffer): Buffer =>
    Buffer.from(bytes.toString("base64").replace(/.{1,76}/g, "$&\r\n"), "latin1");
  let rest = Buffer.alloc(0);
  for await (const piece of piecesOf(body)) {
    const bytes = Buffer.concat([rest, piece]);
    const whole = bytes.length - (bytes.length % bytesInLine);
    yield lines(bytes.subarray(0, whole));
    rest = bytes.subarray(whole);
  }
  yield lines(rest);
}

/** Line ends are escaped too, so the bytes come back exactly as they were. */
async function* toQuotedPrintable(body: Body): AsyncIterable<Buffer> {
  const escape = (character: string): string =>
    `=${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  for await (const piece of piecesOf(body)) {
    const escaped = piece.toString("latin1").replace(/[^ -<>-~]/g, escape);
    yield Buffer.from(escaped.replace(/.{1,75}(?<!=|=.)/g, "$&=\r\n"), "latin1");
  }
}

async function* onlyAscii(body: Body): AsyncIterable<Buffer> {
  for await (const chunk of body.chunks()) {
    if (!isAscii(chunk)) {
      const hint = "Choose the transfer encoding base64 or quoted-printable.";
      throw new WaybillError("mime.not-7bit", { message: "A part holds bytes that 7bit cannot carry.", hint });
    }
    yield chunk;
  }
}
