import { readSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { deserialize, serialize } from "node:v8";
import { handlerNamed, KiB, type Caller, type Service, type ServiceHandler, type Services } from "../base/index.ts";
import { errorFromWire, errorToWire, type WireError } from "./protocol.ts";

/** A pipe of its own, as a worker that waits for an answer cannot read its usual mail. */
export const serviceDescriptor = 4;

type Question = readonly [name: string, request: unknown];
type Reply = { readonly answer?: unknown; readonly error?: WireError };

const toLine = (value: Question | Reply): string => `${serialize(value).toString("base64")}\n`;
const fromLine = (line: string): unknown => deserialize(Buffer.from(line, "base64"));

/** The worker's end. If no answer comes, the pool ends the worker as it does for any job that takes too long. */
export function askingServices(): Services {
  const buffer = Buffer.allocUnsafe(64 * KiB);
  return {
    call<Request, Answer>({ name }: Service<Request, Answer>, request: Request): Answer {
      writeFileSync(serviceDescriptor, toLine([name, request]));
      const pieces: string[] = [];
      do {
        const length = readSync(serviceDescriptor, buffer);
        if (length === 0) throw new Error("The node has ended.");
        pieces.push(buffer.toString("latin1", 0, length));
      } while (!pieces.at(-1)!.endsWith("\n"));
      const { answer, error } = fromLine(pieces.join("")) as Reply;
      if (error) throw errorFromWire(error);
      return answer as Answer;
    },
  };
}

/** The node's end. */
export function answerServices(pipe: Duplex, handlers: readonly ServiceHandler[]): void {
  const gone = new AbortController();
  const caller: Caller = { gone: gone.signal };
  async function replyTo(line: string): Promise<string> {
    try {
      const [name, request] = fromLine(line) as Question;
      return toLine({ answer: await handlerNamed(handlers, name).answer(request, caller) });
    } catch (error) {
      return toLine({ error: errorToWire(error) });
    }
  }
  // A worker may be killed at any moment, and its end is noticed by the pool.
  pipe.on("error", () => {}).on("close", () => gone.abort());
  createInterface({ input: pipe })
    .on("error", () => {})
    .on("line", (line) => void replyTo(line).then((reply) => pipe.write(reply)));
}
