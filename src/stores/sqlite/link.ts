import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from "node:worker_threads";
import { codeOf, describeError, entryPath, WaybillError, type ErrorDetails } from "../../base/index.ts";
import type { SqliteConnection } from "./connection.ts";

export type Method = keyof SqliteConnection;

/** Calls a connection, wherever it runs. Calls are answered in order. */
export type Link = <M extends Method>(
  method: M,
  args: Parameters<SqliteConnection[M]>,
  transfer?: readonly ArrayBuffer[],
) => Promise<ReturnType<SqliteConnection[M]>>;

export type Answer = { readonly value: unknown } | { readonly code: string; readonly details: ErrorDetails };

const hints: Readonly<Record<string, string>> = {
  SQLITE_FULL: "Free some space on its disk.",
  SQLITE_BUSY: "Another program is holding it locked: close that program.",
  SQLITE_CANTOPEN: "Check that the path is a file in a folder that this user may write to.",
  SQLITE_READONLY: "Let this user write to the file and its folder.",
  SQLITE_NOTADB: "Give --store a Waybill store, or a file that does not exist yet.",
  SQLITE_CORRUPT: "Restore it from a backup.",
  SQLITE_IOERR: "Check its disk, which may be full.",
};

/** Opens the connection on first use, and turns each failure into an answer with the transaction rolled back. */
export function answering(path: string, open: () => SqliteConnection): (method: Method, args: unknown[]) => Answer {
  let connection: SqliteConnection | undefined;
  return (method, args) => {
    try {
      if (method === "close" && !connection) return { value: undefined };
      connection ??= open();
      return { value: Reflect.apply(connection[method], connection, args) };
    } catch (error) {
      connection?.rollBack();
      if (error instanceof WaybillError)
        return { code: error.code, details: { message: error.message, hint: error.hint } };
      const hint = hints[codeOf(error).split("_", 2).join("_")];
      return { code: "store.failed", details: { message: `The store ${path} failed: ${describeError(error)}.`, hint } };
    }
  };
}

function valueOf(answer: Answer): never {
  if ("value" in answer) return answer.value as never;
  throw new WaybillError(answer.code, { ...answer.details, blame: "environment" });
}

/** On the calling thread, for commands that have nothing else to do. */
export async function directLink(path: string, now?: () => number): Promise<Link> {
  const { SqliteConnection } = await import("./connection.ts");
  const answer = answering(path, () => new SqliteConnection(path, now));
  return async (method, args) => valueOf(answer(method, args));
}

export interface ThreadData {
  readonly path: string;
  readonly port: MessagePort;
  /** How many calls it has answered. */
  readonly answered: Int32Array;
}

const longestBlockMs = 3;

/** In a thread of its own, so that messages are read and sent while a commit is synced. */
export function threadLink(path: string): Link {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(entryPath("sqlite-thread"), {
    workerData: { path, port: port2, answered } satisfies ThreadData,
    transferList: [port2],
    // Its heap holds one batch at a time.
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
  const waiting: ((answer: Answer) => void)[] = [];
  let ended: Answer | undefined;
  const take = (): void => {
    for (let next; (next = receiveMessageOnPort(port));) waiting.shift()!(next.message as Answer);
  };
  const end = (): void => {
    take();
    ended = { code: "store.closed", details: { message: `The store ${path} is closed.` } };
    for (const resolve of waiting.splice(0)) resolve(ended);
  };
  port.on("message", (answer: Answer) => waiting.shift()!(answer));
  // Its failure is left to end the process: nothing could commit again, and a supervisor restarts only what has ended.
  worker.on("exit", end);
  return async (method, args, transfer) => {
    if (ended) return valueOf(ended);
    const before = Atomics.load(answered, 0);
    const answer = new Promise<Answer>((resolve) => waiting.push(resolve));
    port.postMessage([method, args], transfer);
    // Left to the event loop, this quick answer would wait behind all the work that the write could run beside.
    if (method === "lock" && Atomics.wait(answered, 0, before, longestBlockMs) !== "timed-out") take();
    return valueOf(await answer);
  };
}
