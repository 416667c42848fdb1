import { workerData } from "node:worker_threads";
import { replyTo, type ServiceQuestion } from "../base/index.ts";
import { Databases } from "./databases.ts";
import type { ThreadSetup } from "./own-thread.ts";
import { databaseHandlers } from "./services.ts";

const { entries, port, replied } = workerData as ThreadSetup;
const handlers = databaseHandlers(new Databases(entries, { isSandbox: true }));
const caller = { gone: new AbortController().signal };

port.on("message", (question: ServiceQuestion) => {
  void replyTo(question, handlers, caller).then((reply) => {
    port.postMessage(reply);
    Atomics.store(replied, 0, 1);
    Atomics.notify(replied, 0);
  });
});
