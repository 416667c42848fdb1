import { findEncoding, utf8 } from "../../xml/index.ts";
import { Input, lineFeed } from "./input.ts";
import { Interchange, programFor, type FlatLayouts, type FlatPiece, type FlatReadOptions } from "./interchange.ts";
import { openingRecord, widthIn } from "./layout.ts";
import { Matcher } from "./matcher.ts";
import { Transcoding } from "./transcoding.ts";

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Reads a flat file as XML, in batches, holding no more of either than it must. */
export async function* readFlatFile(chunks: Chunks, options: FlatReadOptions): AsyncGenerator<readonly FlatPiece[]> {
  const transcoding = transcodingFor(options);
  const interchange = new Interchange(options, transcoding);
  const reading = interchange.read();
  let waiting: Buffer[] = [];
  let waitingBytes = 0;

  function* advance(final: boolean): Generator<readonly FlatPiece[]> {
    interchange.add(waiting, final);
    [waiting, waitingBytes] = [[], 0];
    for (let wait = "pieces"; wait === "pieces";) {
      wait = reading.next().value ?? "done";
      if (interchange.pieces.length > 0) yield interchange.pieces.splice(0);
    }
  }

  for await (const chunk of chunks) {
    // A chunk waits for the next, so that a file of one chunk is read in one pass.
    if (waitingBytes > interchange.held) yield* advance(false);
    const text = transcoding.write(chunk);
    waiting.push(text);
    waitingBytes += text.length;
  }
  const rest = transcoding.end();
  if (rest.length > 0) waiting.push(rest);
  yield* advance(true);
}

/** Whether the first bytes of a file look like this format: its opening tag fits, or all of its first line does. */
export function probeFlatFile(firstBytes: Buffer, layouts: FlatLayouts): boolean {
  const file = layouts.header ?? layouts.document;
  const transcoding = transcodingFor(layouts);
  const input = new Input();
  try {
    input.advance(0, [firstBytes.length < 4 ? firstBytes : transcoding.write(firstBytes)], true);
  } catch {
    // Bytes that the schema's code page lacks are not this format.
    return false;
  }
  const program = programFor(file, { more: true, breaksUp: true, followers: [] });
  const matcher = new Matcher(program, input, widthIn(transcoding.encoding, file));
  matcher.start(0);
  if (matcher.run() !== "failed") return true;
  const start = input.afterBlankLines(0);
  if (openingRecord(file.root)?.headings.length === 0) return matcher.furthest > start;
  const lineEnd = input.bytes.indexOf(lineFeed, start);
  return lineEnd >= 0 && matcher.furthest > lineEnd;
}

function transcodingFor({ charset, document }: FlatLayouts): Transcoding {
  return new Transcoding(charset ? findEncoding(charset) : (document.encoding ?? utf8));
}
