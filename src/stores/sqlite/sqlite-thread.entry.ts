import { workerData } from "node:worker_threads";
import { SqliteConnection } from "./connection.ts";
import { answering, type Method, type ThreadData } from "./link.ts";

const { path, port, answered } = workerData as ThreadData;
const answer = answering(path, () => new SqliteConnection(path));

port.on("message", ([method, args]: [Method, unknown[]]) => {
  port.postMessage(answer(method, args));
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
  if (method === "close") port.close();
});
