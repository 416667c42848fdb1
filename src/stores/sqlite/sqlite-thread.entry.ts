import { parentPort, workerData } from "node:worker_threads";
import { SqliteConnection } from "./connection.ts";
import { answering, type Method } from "./link.ts";

const path = workerData as string;
const port = parentPort!;
const answer = answering(path, () => new SqliteConnection(path));

port.on("message", ([method, args]: [Method, unknown[]]) => {
  port.postMessage(answer(method, args));
  if (method === "close") port.close();
});
