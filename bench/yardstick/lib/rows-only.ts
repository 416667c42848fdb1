// `process` with no engine: no ports, pipelines, contexts, matching or orchestration, and nothing to recover from a crash.
// It reads each document, and has Waybill's store lock and write rows like those of a real process, tracking included.
import { createServer } from "node:http";
import { Pool } from "undici";
import { createIds, systemClock, tuneCollector } from "../../../src/base/index.ts";
import { stepsWorthACommit } from "../../../src/messagebox/group-commit.ts";
import { never, type Changes, type Delivery } from "../../../src/messagebox/index.ts";
import { newDelivery } from "../../../src/messagebox/sheet.ts";
import { openStore } from "../../../src/stores/index.ts";
import { readerOf, Token } from "../../../src/xml/index.ts";

type Rows = { [Table in Exclude<keyof Changes, "now">]: Changes[Table][number][] };

tuneCollector(100);
const [address, port] = process.argv.slice(2);
const newId = createIds(systemClock);
const store = await openStore(address, "serve");
await store.admitServer();
const session = await store.openSession(newId(), { name: "ceiling", hosts: [] });
const pool = new Pool(process.env.SINK_URL!);

// As long as the real ones.
const [header, stateHeader, state] = ["h".repeat(775), "h".repeat(139), Buffer.alloc(810, "s")];
const [service, type] = ["Bench.ApproveOrder", "urn:waybill:bench#Order"];
const waiting = new Map<string, { head: Delivery; order: Buffer }>();

const newBatch = (): { rows: Rows; locked: string[]; afterwards: (() => void)[]; inputs: number } => ({
  rows: {
    messages: [],
    replacedMessages: [],
    addedDeliveries: [],
    changedDeliveries: [],
    endedDeliveries: [],
    lanes: [],
    endedLanes: [],
    keys: [],
    removedKeys: [],
    addedSubscriptions: [],
    removedSubscriptions: [],
    events: [],
    activities: [],
    claims: [],
  },
  locked: [],
  afterwards: [],
  inputs: 0,
});
let batch = newBatch();
let batchNumber = 0;
let isBusy = false;

async function commit(): Promise<void> {
  const { rows, locked, afterwards } = batch;
  if (afterwards.length === 0) return void (isBusy = false);
  batch = newBatch();
  const locks = { keys: [], subscriptions: locked, lanes: [], deliveries: [] };
  const decide = (): Changes => ({ now: Date.now(), ...rows });
  await session.commit({ locks, decide }, { batchNumber: ++batchNumber, version: 0 });
  if (batch.inputs >= stepsWorthACommit) void commit();
  else setImmediate(() => void commit());
  for (const next of afterwards) next();
}

function afterCommit(next: () => void): void {
  batch.afterwards.push(next);
  if (!isBusy) setImmediate(() => void commit());
  isBusy = true;
}

/** Adds what either step writes, and gives the function that sends its message. */
function step(instance: string, orderId: string, order: Buffer, isLast: boolean): () => void {
  const [input, output] = [newId(), newId()];
  const promoted = { "urn:waybill:bench:properties#OrderId": orderId };
  const delivery = newDelivery(output, 1, "send:ApprovalRequests", { owner: session.id });
  const trace = { shapes: ["receive at line 31", "send at line 32"], took: [input], sent: [output] };
  batch.inputs++;
  batch.rows.messages.push({ id: output, header, bytes: order, bodies: [], kept: false });
  batch.rows.addedDeliveries.push(delivery);
  batch.rows.events.push(
    { messageId: input, kind: "received", service: "OrdersHttp", detail: { type, promoted } },
    { messageId: input, kind: "taken", service, detail: { by: instance } },
    { messageId: instance, kind: isLast ? "completed" : "stepped", service, detail: trace },
    { messageId: output, kind: "published", service, detail: { from: instance, type, promoted } },
  );
  const path = isLast ? "/confirmations" : "/approval-requests";
  const onComplete = (): void => {
    batch.rows.endedDeliveries.push(delivery);
    batch.rows.events.push({ messageId: output, kind: "sent", service: "Confirmations" });
    afterCommit(() => {});
  };
  const handler = { onConnect() {}, onHeaders: () => true, onData: () => true, onError: console.error, onComplete };
  return () => void pool.dispatch({ method: "POST", path, body: order }, handler);
}

function begin(orderId: string, order: Buffer): () => void {
  const [lane, key, queue] = [newId(), `correlation0=${orderId}`, `instance:${service}`];
  const instance = { version: 1, keys: [key], convoy: [], waitsFor: [key], reason: 'Waiting at "receive at line 33".' };
  const head = newDelivery(lane, 1, queue, { lane, position: 0, progress: { instance } });
  const { rows } = batch;
  rows.messages.push({ id: lane, header: stateHeader, bytes: Buffer.concat([state, order]), bodies: [], kept: false });
  rows.addedDeliveries.push(head);
  rows.lanes.push({ id: lane, queue, owner: null, wakeAt: never, tail: 2, pending: 1 });
  rows.addedSubscriptions.push({ key, lane });
  waiting.set(orderId, { head, order });
  return step(lane, orderId, order, false);
}

function end(orderId: string): () => void {
  const { head, order } = waiting.get(orderId)!;
  const [lane, [key]] = [head.lane!, head.progress!.instance!.keys];
  waiting.delete(orderId);
  batch.locked.push(key);
  batch.rows.endedDeliveries.push(head);
  batch.rows.endedLanes.push(lane);
  batch.rows.removedSubscriptions.push({ key, lane });
  return step(lane, orderId, order, true);
}

/** It is the first text of an order and of an approval. */
function orderIdIn(document: Buffer): string {
  const reader = readerOf(document);
  while (reader.next() !== Token.Text);
  const id = reader.text();
  reader.skipToEndOf(1);
  return id;
}

createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const body = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    const send = request.url === "/orders" ? begin(orderIdIn(body), body) : end(orderIdIn(body));
    afterCommit(() => {
      response.writeHead(202).end();
      send();
    });
  });
}).listen(Number(port), "127.0.0.1", () => console.log("ready"));
