import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Payload } from "../bam/index.ts";
import { decodeMessage, encodeMessage, readChunk, type BodyStore, type Failure } from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";

/** A document that has left its pipeline, well or by a failure of its own. */
export interface Document {
  readonly message: Message;
  /** Its place in the interchange, from 1. */
  readonly sequence: number;
  readonly failure: Failure | undefined;
  /** The fields that tracking profiles take from it. */
  readonly payload?: Payload | undefined;
}

// The stored format: the length of a JSON list of these, the list, then each document's bytes; all deflated.
type Entry = [header: string, length: number, sequence: number, failure: Failure | null, payload: Payload | null];

/** Gives the staged bodies that the page refers to. */
export async function writePage(
  store: BodyStore,
  bodyId: string,
  page: number,
  documents: readonly Document[],
): Promise<string[]> {
  const records = documents.map(({ message }) => encodeMessage("", message, false));
  const entries = records.map(({ header, bytes }, index): Entry => {
    const { sequence, failure = null, payload = null } = documents[index]!;
    return [header, bytes.length, sequence, failure, payload];
  });
  const list = Buffer.from(JSON.stringify(entries));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(list.length);
  const bytes = Buffer.concat([length, list, ...records.map((record) => record.bytes)]);
  await store.writeChunk(bodyId, page, deflateRawSync(bytes, { level: 1 }));
  return records.flatMap(({ bodies }) => bodies);
}

export async function readPage(store: BodyStore, bodyId: string, page: number): Promise<Document[]> {
  const bytes = inflateRawSync(await readChunk(store, bodyId, page));
  let offset = 4 + bytes.readUInt32LE();
  const entries = JSON.parse(bytes.toString("utf8", 4, offset)) as Entry[];
  return entries.map(([header, length, sequence, failure, payload]) => ({
    message: decodeMessage({ header, bytes: bytes.subarray(offset, (offset += length)) }, store),
    sequence,
    failure: failure ?? undefined,
    payload: payload ?? undefined,
  }));
}
