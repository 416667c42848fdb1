import type { Context, Part } from "../../messages/index.ts";
import { contentTypeOf } from "../http/bodies.ts";
import { badHeader, parseHeaderLines, type HeaderPair } from "../http/header-lines.ts";
import { headerValue } from "../http/settings.ts";

export interface TypedHeaders {
  readonly contentType: string | undefined;
  readonly others: readonly HeaderPair[];
}

/** WCF-WebHttp gives the content type as one of its header lines. */
export function splitHeaders(lines: string | undefined): TypedHeaders {
  const all = parseHeaderLines(lines);
  const isType = ([name]: HeaderPair): boolean => name.toLowerCase() === "content-type";
  return { contentType: all.find(isType)?.[1], others: all.filter((header) => !isType(header)) };
}

export function headersInContext(context: Context, key: string): TypedHeaders {
  const headers = splitHeaders(context.text(key));
  if (!headerValue.test(headers.contentType ?? "")) throw badHeader(key);
  return headers;
}

/** A part that came from a file has no type, so it is JSON if it starts as JSON does, and otherwise XML. */
export function restContentType(part: Part | undefined, configured: string | undefined): string {
  const isJson = (): boolean => /^\s*[[{]/.test(part?.body.bytes?.toString("utf8", 0, 64) ?? "");
  return contentTypeOf(part, configured ?? part?.contentType ?? (isJson() ? "application/json" : "application/xml"));
}
