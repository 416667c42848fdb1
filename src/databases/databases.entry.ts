import { workerData } from "node:worker_threads";
import { codeOf, describeError, handlerNamed, WaybillError } from "../base/index.ts";
import { Databases } from "./databases.ts";
import type { Reply, ThreadSetup } from "./own-thread.ts";
import { databaseHandlers } from "./services.ts";

const { entries, port, replied } = workerData as ThreadSetup;
const handlers = databaseHandlers(new Databases(entries, { isSandbox: true }));
const caller = { gone: new AbortController().signal };

async function replyTo([name, request]: [string, unknown]): Promise<Reply> {
  try {
    return { answer: await handlerNamed(handlers, name).answer(request, caller) };
  } catch (error) {
    const { blame, symbol } = error instanceof WaybillError ? error : ({} as Partial<WaybillError>);
    return { error: { code: codeOf(error), message: describeError(error), blame, symbol } };
  }
}

port.on("message", (question: [string, unknown]) => {
  void replyTo(question).then((reply) => {
    port.postMessage(reply);
    Atomics.store(replied, 0, 1);
    Atomics.notify(replied, 0);
  });
});
