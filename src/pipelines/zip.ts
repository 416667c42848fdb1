import { Readable } from "node:stream";
import { crc32 } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { describeError, isBadInput, KiB, WaybillError } from "../base/index.ts";
import {
  FileBody,
  mainBody,
  tooLarge,
  withBodyPart,
  type Body,
  type Context,
  type Message,
} from "../messages/index.ts";
import { seekable } from "./bodies.ts";
import { standardComponent } from "./component.ts";
import type { PipelineRun } from "./pipeline.ts";
import { choice, text } from "./settings.ts";
import { explainFormat } from "./sniff.ts";
import { converter } from "./step.ts";

const entryNameKey = "ZIP.EntryName";
const fileNameKey = "FILE.ReceivedFileName";
/** About what the list of an archive's files takes in memory for each. */
const entryBytes = 1 * KiB;
/** Folders, and what macOS adds to an archive for its own use. */
const notAFile = /\/$|^__MACOSX\/|(^|\/)\.DS_Store$/;

/** Each file in the archive becomes a message. */
export const zipDecoder = standardComponent({
  name: "zipDecoder",
  direction: "receive",
  settings: {},
  create: () => ({
    async run(message, run, emit) {
      for await (const { name, body } of filesIn(mainBody(message), run)) {
        const context = message.context.clone().write(entryNameKey, name).write(fileNameKey, baseName(name));
        const part = { body, contentType: undefined, charset: undefined };
        try {
          await emit({ message: withBodyPart({ context, parts: message.parts }, part) });
        } catch (error) {
          throw isBadInput(error) ? error.at({ file: name.slice(0, 200) }) : error;
        }
      }
    },
  }),
});

async function* filesIn(archive: Body, { spool, limits }: PipelineRun): AsyncIterable<{ name: string; body: Body }> {
  const { openPromise, fromBufferPromise } = await import("yauzl");
  const stored = await seekable(archive, spool);
  let zip: ZipFile | undefined;
  try {
    zip = await (stored instanceof FileBody
      ? openPromise(stored.path, { autoClose: false })
      : fromBufferPromise(stored.bytes!));
    const entries: Entry[] = [];
    if (zip.entryCount * entryBytes > limits.treeBytes) throw tooLarge("treeBytes", limits.treeBytes);
    for await (const entry of zip.eachEntry()) if (!notAFile.test(entry.fileName)) entries.push(entry);
    refuseUnusable(entries, limits.bodyBytes);
    for (const entry of entries) {
      const body = await spool.collect(checked(entry, await zip.openReadStreamPromise(entry)));
      yield { name: entry.fileName, body };
    }
  } catch (error) {
    if (error instanceof WaybillError || "syscall" in (error as Error)) throw error;
    throw await explainFormat(damaged(describeError(error)), archive, "a zip archive", "receive");
  } finally {
    zip?.close();
  }
}

/** yauzl holds each file to its stated size, so a bomb is known before anything is inflated. */
function refuseUnusable(entries: readonly Entry[], maxBytes: number): void {
  const refuse = (code: string, message: string, hint: string): never => {
    throw new WaybillError(code, { message, hint });
  };
  if (entries.length === 0) refuse("zip.empty", "The zip archive holds no files.", "Ask the sender for it again.");
  if (entries.some((entry) => entry.isEncrypted())) {
    refuse(
      "zip.encrypted",
      "The zip archive has a password, which is not supported.",
      "Send it without one, or in S/MIME.",
    );
  }
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > maxBytes) {
    const message = `The zip archive unpacks to more than ${maxBytes.toLocaleString("en-US")} bytes.`;
    refuse("limit.too-large", message, "Send a smaller one, or raise limits.bodyBytes in waybill.yaml.");
  }
}

async function* checked(entry: Entry, chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let sum = 0;
  for await (const chunk of chunks) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== entry.crc32) throw damaged(`the checksum of ${entry.fileName.slice(0, 200)} is wrong`);
}

function damaged(reason: string): WaybillError {
  const message = `The zip archive cannot be read: ${reason.replace(/\.$/, "")}.`;
  return new WaybillError("zip.damaged", { message, hint: "Check that it was not cut short, and ask for it again." });
}

/** Each part of the message becomes a file in one archive. */
export const zipEncoder = standardComponent({
  name: "zipEncoder",
  direction: "send",
  settings: { fileName: text(), level: choice(undefined, ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"], "6") },
  create: ({ fileName, level }) =>
    converter(async (message, { spool }) => {
      const zip = new (await import("yazl")).ZipFile();
      const output = zip.outputStream as Readable;
      zip.on("error", (error: Error) => output.destroy(error));
      // A repeated send must give the same bytes, on a node in any time zone.
      const options = { compressionLevel: Number(level), mtime: new Date(2000, 0), forceDosTimestamp: true };
      for (const [name, body] of namedParts(message, fileName)) {
        zip.addReadStreamLazy(name, { ...options, size: body.size }, (give) =>
          give(
            null,
            Readable.from(body.chunks()).on("error", (error) => output.destroy(error)),
          ),
        );
      }
      zip.end();
      const part = { name: "body", body: await spool.collect(output), contentType: "application/zip" };
      return { context: message.context, parts: [part] };
    }),
});

function namedParts({ context, parts }: Message, fileName: string | undefined): Map<string, Body> {
  const named = new Map<string, Body>();
  for (const [index, part] of parts.entries()) {
    const own = part.context?.text("MIME.FileName");
    const name = baseName(index === 0 ? (fileName ?? own ?? bodyName(context, part.contentType)) : (own ?? part.name));
    let unique = name;
    for (let turn = 2; named.has(unique); turn++) unique = `${turn}-${name}`;
    named.set(unique, part.body);
  }
  return named;
}

function bodyName(context: Context, contentType = ""): string {
  const extension = /xml|json/.exec(contentType)?.[0];
  const received = context.text(fileNameKey);
  if (received === undefined) return extension ? `body.${extension}` : "body";
  return extension ? `${baseName(received).replace(/\.[^.]*$/, "")}.${extension}` : received;
}

/** A name from a message never leads out of the folder that it is unpacked in. */
function baseName(path: string): string {
  return path
    .split(/[/\\:]/)
    .at(-1)!
    .replace(/^\.*$/, "file");
}
