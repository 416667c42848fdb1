// The stored form of one segment's index: for each bucket of terms, a list of 32-bit postings. A posting is 16 more bits
// of a term's hash, and the place of a message in the segment. A hit is only a candidate, which the search then reads.
import { crc32 } from "node:zlib";

const bucketCount = 128;
const placeBits = 16;
export const places = 2 ** placeBits;

export const hashOf: (term: string) => number = crc32;
const fingerprintOf = (hash: number): number => hash >>> placeBits;

export function bucketOf(term: string): number {
  return hashOf(term) % bucketCount;
}

export class PostingsWriter {
  readonly #buckets = Array.from({ length: bucketCount }, (): number[] => []);

  add(hash: number, place: number): void {
    this.#buckets[hash % bucketCount]!.push(fingerprintOf(hash) * places + place);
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
