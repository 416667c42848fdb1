// ceiling-sqlite-worker with raw sockets in place of node:http and undici (still saxes): what the HTTP stack costs.
import { Client, listen } from "../lib/http.mjs";
import { main as withWorker } from "./ceiling-sqlite-worker.mjs";

export const workloads = ["route", "process"];
export const server = "file";

export async function main(setup, read) {
  const { handle, sinkFor } = await import("../lib/front.mjs");
  const client = new Client(Number(new URL(process.env.SINK_URL).port), 64);
  const front = {
    sinkFor,
    deliver: (path, body) => new Promise((resolve) => client.post(path, () => body, resolve)),
    serve: (handlers) => listen(setup.port, (path, body, reply) => handle(handlers, path, body, read).then(reply)),
  };
  await withWorker({ ...setup, front });
}
