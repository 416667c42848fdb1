import { isUtf8 } from "node:buffer";
import { isQualifiedName } from "../characters.ts";
import { interned, type XmlName, xmlName } from "../names.ts";

/** A name as it is written, before its prefix is resolved. */
export class Spelling {
  /** In bytes. */
  readonly length: number;
  readonly cue: number;
  /** With no namespace. */
  readonly plain: XmlName;
  readonly valid: boolean;
  /** The prefix that an attribute of this name declares, "" for `xmlns` itself. */
  readonly declares: string | undefined;
  private resolved: XmlName;
  private readonly words: number[] = [];
  private readonly lastMask: number;

  constructor(bytes: Buffer, slot: number) {
    this.length = bytes.length;
    this.cue = slot * 3;
    for (let at = 0; at < bytes.length; at += 4) {
      this.words.push(bytes.readUIntLE(at, Math.min(4, bytes.length - at)) | 0);
    }
    this.lastMask = (-1 >>> (8 * (-bytes.length & 3))) | 0;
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

  /** It compares four bytes at a time, and so says no near the end of `view`. */
  standsAt(view: DataView, start: number, viewLength: number): boolean {
    const { words } = this;
    const last = words.length - 1;
    if (start + 4 * last + 4 >= viewLength) return false;
    for (let index = 0; index < last; index++)
      if (view.getInt32(start + 4 * index, true) !== words[index]) return false;
    return (view.getInt32(start + 4 * last, true) & this.lastMask) === words[last];
  }

  equals(buffer: Buffer, start: number, end: number): boolean {
    if (end - start !== this.length) return false;
    for (let index = 0; index < this.length; index++) {
      if (((this.words[index >> 2]! >> (8 * (index & 3))) & 0xff) !== buffer[start + index]) return false;
    }
    return true;
  }
}

const slots = 8192;
const probes = 8;
const longestCachedBytes = 256;

// Shared by all readers, so that a small message makes no strings for names that were seen before. They are only
// caches, of a fixed size: a document with endless distinct names overwrites them.
const cache: (Spelling | undefined)[] = Array.from({ length: slots });
const followers = new Uint16Array(slots * 3);

/** With a spelling's `cue`, these say what was just read of it. */
export const After = { StartTag: 0, EndTag: 1, Name: 2 } as const;

/** The name that came at this cue the last time. Documents repeat themselves, so it is usually the one that comes now. */
export function guessSpelling(cue: number): Spelling | undefined {
  return cache[followers[cue]!];
}

export function noteSpelling(cue: number, spelling: Spelling): void {
  followers[cue] = spelling.cue / 3;
}

export function spellingAt(buffer: Buffer, start: number, end: number): Spelling {
  if (end - start > longestCachedBytes) return new Spelling(buffer.subarray(start, end), 0);
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ buffer[at]!, 0x01000193);
  hash ^= hash >>> 15;
  let slot = 0;
  for (let probe = 0; probe < probes; probe++) {
    slot = (hash + probe) & (slots - 1);
    const known = cache[slot];
    if (known === undefined) break;
    if (known.equals(buffer, start, end)) return known;
  }
  return (cache[slot] = new Spelling(buffer.subarray(start, end), slot));
}

export function spellingOf(text: string): Spelling {
  const bytes = Buffer.from(text);
  return spellingAt(bytes, 0, bytes.length);
}
