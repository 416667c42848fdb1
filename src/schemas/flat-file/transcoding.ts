import { encodingOfMark, utf8, type ChunkDecoder, type TextEncoding } from "../../xml/index.ts";

const longestMark = 4;
const noBytes = Buffer.alloc(0);

/** Turns chunks into UTF-8. A byte order mark beats the encoding that was expected, and is removed. */
export class Transcoding {
  encoding: TextEncoding;
  #head: Buffer | undefined = noBytes;
  #decoder: ChunkDecoder | undefined;

  constructor(expected: TextEncoding) {
    this.encoding = expected;
  }

  write(chunk: Buffer): Buffer {
    if (this.#head === undefined) return this.#convert(chunk);
    this.#head = this.#head.length === 0 ? chunk : Buffer.concat([this.#head, chunk]);
    return this.#head.length < longestMark ? noBytes : this.#begin(this.#head);
  }

  end(): Buffer {
    const rest = this.#head ? this.#begin(this.#head) : noBytes;
    return this.#decoder ? Buffer.concat([rest, Buffer.from(this.#decoder.end())]) : rest;
  }

  /** Part of the output as it was in the input. */
  original(bytes: Buffer): Buffer {
    return this.#decoder ? this.encoding.encode(bytes.toString()) : Buffer.from(bytes);
  }

  #begin(head: Buffer): Buffer {
    const marked = encodingOfMark(head);
    this.#head = undefined;
    this.encoding = marked ?? this.encoding;
    // UTF-8 is checked field by field, so that one bad byte fails only its own record.
    this.#decoder = this.encoding === utf8 ? undefined : this.encoding.decoder();
    return this.#convert(head.subarray(marked?.byteOrderMark.length));
  }

  #convert(chunk: Buffer): Buffer {
    return this.#decoder ? Buffer.from(this.#decoder.write(chunk)) : chunk;
  }
}
