import { readSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { deserialize, serialize } from "node:v8";
import {
  errorToWire,
  KiB,
  remoteServices,
  replyTo,
  type Caller,
  type ServiceHandler,
  type ServiceQuestion,
  type ServiceReply,
  type Services,
} from "../base/index.ts";

/** A pipe of its own, as a worker that waits for an answer cannot read its usual mail. */
export const serviceDescriptor = 4;

const toLine = (value: ServiceQuestion | ServiceReply): string => `${serialize(value).toString("base64")}\n`;
const fromLine = (line: string): unknown => deserialize(Buffer.from(line, "base64"));

/** The worker's end. If no answer comes, the pool ends the worker as it does for any job that takes too long. */
export function askingServices(): Services {
  const buffer = Buffer.allocUnsafe(64 * KiB);
  return remoteServices((question) => {
    writeFileSync(serviceDescriptor, toLine(question));
    const pieces: string[] = [];
    do {
      const length = readSync(serviceDescriptor, buffer);
      if (length === 0) throw new Error("The node has ended.");
      pieces.push(buffer.toString("latin1", 0, length));
    } while (!pieces.at(-1)!.endsWith("\n"));
    return fromLine(pieces.join("")) as ServiceReply;
  });
}

/** The node's end. */
export function answerServices(pipe: Duplex, handlers: readonly ServiceHandler[]): void {
  const gone = new AbortController();
  const caller: Caller = { gone: gone.signal };
  const answer = (line: string): Promise<string> =>
    replyTo(fromLine(line) as ServiceQuestion, handlers, caller)
      .then(toLine)
      .catch((error: unknown) => toLine({ error: errorToWire(error) }));
  // A worker may be killed at any moment, and its end is noticed by the pool.
  pipe.on("error", () => {}).on("close", () => gone.abort());
  createInterface({ input: pipe })
    .on("error", () => {})
    .on("line", (line) => void answer(line).then((reply) => pipe.write(reply)));
}
