// C# cannot wait, and the standard components that it calls are written as streams of promises. Over bodies in memory
// those promises wait for nothing but one another, so running Node's queue of them by hand finishes the work.
import { WaybillError } from "../../base/index.ts";
import { bodyOf, Spool, tooLarge, type Body, type Chunks } from "../../messages/index.ts";

/** Keeps every body in memory. */
export class MemorySpool extends Spool {
  readonly #treeBytes: number;

  constructor(treeBytes: number) {
    super("", treeBytes);
    this.#treeBytes = treeBytes;
  }

  override async collect(chunks: Chunks): Promise<Body> {
    const held: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of chunks) {
      if ((size += chunk.length) > this.#treeBytes) throw tooLarge("treeBytes", this.#treeBytes);
      held.push(chunk);
    }
    return bodyOf(Buffer.concat(held));
  }
}

/** Runs `work` in a turn of the event loop of its own, where it may call `finished`. */
export function inOwnTurn<T>(work: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    setImmediate(() => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** The result of work that does no I/O. It cannot be called from a promise's own callback, as the queue is running then. */
export function finished<T>(work: Promise<T> | T): T {
  let outcome: (() => T) | undefined;
  Promise.resolve(work).then(
    (value) => (outcome = () => value),
    (error: unknown) =>
      (outcome = () => {
        throw error;
      }),
  );
  (process as unknown as { _tickCallback(): void })._tickCallback();
  if (outcome) return outcome();
  throw new WaybillError("pipeline.cannot-wait", {
    message: "A standard component was called from C# at a point where Waybill cannot run it.",
    hint: "Call it from Execute, Probe, Disassemble, GetNext, AddDocument or Assemble, or list it in the pipeline itself.",
    blame: "usage",
  });
}
