import { isUtf8 } from "node:buffer";
import { isQualifiedName } from "../characters.ts";
import { interned, type XmlName, xmlName } from "../names.ts";

/** A name as it is written, before its prefix is resolved. */
export class Spelling {
  readonly bytes: Uint8Array;
  /** With no namespace. */
  readonly plain: XmlName;
  readonly valid: boolean;
  /** The prefix that an attribute of this name declares, "" for `xmlns` itself. */
  readonly declares: string | undefined;
  private resolved: XmlName;

  constructor(bytes: Buffer) {
    this.bytes = new Uint8Array(bytes);
    this.plain = this.resolved = xmlName(interned(bytes.toString()));
    const { qualified, prefix, local } = this.plain;
    this.valid = isQualifiedName(qualified) && isUtf8(bytes);
    this.declares = prefix === "xmlns" ? local : qualified === "xmlns" ? "" : undefined;
  }

  in(namespace: string): XmlName {
    if (this.resolved.namespace === namespace) return this.resolved;
    const { qualified, prefix, local } = this.plain;
    return (this.resolved = { qualified, prefix, local, namespace });
  }

  /** The caller makes sure that `buffer` is long enough. */
  standsAt(buffer: Buffer, start: number): boolean {
    const bytes = this.bytes;
    for (let index = 0; index < bytes.length; index++) if (bytes[index] !== buffer[start + index]) return false;
    return true;
  }
}

const slots = 8192;
const probes = 8;
const longestCachedBytes = 256;

// Shared by all readers, so that a small message makes no strings for names that were seen before. It is only a
// cache, of a fixed size: a document with endless distinct names overwrites it.
const cache: (Spelling | undefined)[] = Array.from({ length: slots });

export function spellingAt(buffer: Buffer, start: number, end: number): Spelling {
  const length = end - start;
  if (length > longestCachedBytes) return new Spelling(buffer.subarray(start, end));
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ buffer[at]!, 0x01000193);
  hash ^= hash >>> 15;
  let slot = 0;
  for (let probe = 0; probe < probes; probe++) {
    slot = (hash + probe) & (slots - 1);
    const known = cache[slot];
    if (known === undefined) break;
    if (known.bytes.length === length && known.standsAt(buffer, start)) return known;
  }
  return (cache[slot] = new Spelling(buffer.subarray(start, end)));
}

export function spellingOf(text: string): Spelling {
  const bytes = Buffer.from(text);
  return spellingAt(bytes, 0, bytes.length);
}
