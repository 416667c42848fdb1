// The stored form of one segment's index: for each bucket of terms, a list of 32-bit postings. A posting is 20 more bits
// of a term's hash, and the place of a message in the segment. A hit is only a candidate, which the search then reads.
import { crc32 } from "node:zlib";

export const bucketCount = 128;
const placeBits = 12;
const places = 2 ** placeBits;

export const hashOf: (term: string) => number = crc32;
const fingerprintOf = (hash: number): number => hash >>> placeBits;

export function bucketOf(term: string): number {
  return hashOf(term) % bucketCount;
}

export class PostingsWriter {
  readonly #buckets = Array.from({ length: bucketCount }, (): number[] => []);

  add(hash: number, place: number): void {
    this.#buckets[hash % bucketCount]!.push(fingerprintOf(hash) * places + (place % places));
  }

  buckets(): Buffer[] {
    return this.#buckets.map((postings) => {
      const bytes = Buffer.allocUnsafe(postings.length * 4);
      postings.forEach((posting, index) => bytes.writeUInt32LE(posting, index * 4));
      return bytes;
    });
  }
}

export function placesOf(term: string, bucket: Buffer): number[] {
  const wanted = fingerprintOf(hashOf(term));
  const found: number[] = [];
  for (let at = 0; at < bucket.length; at += 4) {
    const posting = bucket.readUInt32LE(at);
    if (posting >>> placeBits === wanted) found.push(posting % places);
  }
  return found;
}

/** Messages that come late may overfill a segment, and then share places. */
export function idsAt(wanted: ReadonlySet<number>, ids: readonly string[]): string[] {
  return ids.filter((_, place) => wanted.has(place % places));
}
