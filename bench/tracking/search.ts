// Searches of a large store, while messages flow: node bench/run.mjs bench/tracking/search.ts [tracked] [unindexed]
import { createIds, systemClock } from "../../src/base/index.ts";
import type { Step } from "../../src/messagebox/index.ts";
import { partySchema, recordTenures } from "../../src/parties/index.ts";
import { aMessage } from "../../src/stores/test-support/driver.ts";
import { cutSegment, indexSegment, oldestUnindexed } from "../../src/tracking/segments.ts";
import { servedStore } from "../api/served-store.ts";

const tracked = Number(process.argv[2] ?? 1_000_000);
const isIndexed = process.argv[3] !== "unindexed";
const dayMs = 86_400_000;
const startedAt = Date.now() - dayMs;
const failure = { code: "http.status", reason: "The partner answered 500." };

const yaml = `receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts:
  Invoicing: { filter: BTS.ReceivePortName == "In", adapter: file, folder: invoicing, state: stopped }
  ToAcme: { filter: BTS.ReceivePortName == "None", adapter: file, folder: acme }
parties: { Acme: { sendPorts: [ToAcme] } }`;

let now = startedAt;
const newId = createIds({ ...systemClock, now: () => now });

/** One of a day's orders. One in 10,000 is suspended, and one in 5,000 goes to a partner. */
function order(n: number): Step {
  now = startedAt + (n * dayMs) / tracked;
  const messageId = newId();
  const promoted = {
    "urn:shop#OrderId": `SO-${n}`,
    "urn:shop#Customer": `C-${n % 4_999}`,
    Region: n % 3 ? "EU" : "US",
  };
  const detail = { type: "urn:shop#Order", promoted, file: `/srv/in/order-${n}.xml` };
  const received = { messageId, kind: "received", service: "Web", detail } as const;
  if (n % 10_000 === 7)
    return { events: [received], publish: [{ ...aMessage("", { queue: "send:Invoicing", failure }), id: messageId }] };
  return { events: [received, { messageId, kind: "sent", service: n % 5_000 ? "Invoicing" : "ToAcme" }] };
}

const time = await servedStore(yaml, async (driver, { database }) => {
  // The partner has had its port all day.
  await recordTenures(database, [{ name: "Acme", ...partySchema.parse({ sendPorts: ["ToAcme"] }) }]);
  await database.query("UPDATE party_tenures SET since = 0");
  for (let made = 0; made < tracked; made += 2_000) {
    const steps = Array.from({ length: Math.min(2_000, tracked - made) }, (_, at) => order(made + at));
    await driver.commit(steps, { version: 1, now: Math.floor(now) });
  }
  if (!isIndexed) return;
  const [before, cpuBefore] = [performance.now(), process.cpuUsage()];
  while (await cutSegment(database, Date.now())) await indexSegment(database, (await oldestUnindexed(database))!);
  const { user, system } = process.cpuUsage(cpuBefore);
  const each = (total: number): string => (total / tracked).toFixed(1);
  const [size] = await database.query<{ bytes: number }>("SELECT sum(length(postings)) AS bytes FROM tracking_terms");
  console.log(
    `Indexing ${tracked} messages: ${each((performance.now() - before) * 1_000)} µs each, ${each(user + system)} µs of this process's CPU, ${each(size!.bytes)} bytes`,
  );
});

const search = "GET /messages";
const hourAt = (hours: number): string => new Date(startedAt + hours * 3_600_000).toISOString();
await time("A key of the newest", search, { key: `SO-${tracked - 1}` });
const { items } = await time("A key of the oldest", search, { key: "SO-1" });
await time("A key of none", search, { key: "SO-none" });
await time("A file name", search, { key: "order-4711.xml" });
await time("A key of one in 5,000", search, { key: "C-17" });
await time("A key of most", search, { key: "EU", property: "Region" });
await time("A message id", search, { key: items[0]?.id ?? newId() });
await time("A short id", search, { key: (items[0]?.id ?? newId()).slice(4, 18) });
await time("Suspended work with its keys", "GET /instances", { status: "suspended", withKeys: true });
await time("Everything", search, {});
await time("A port of one in 5,000", search, { port: "ToAcme" });
await time("A type, within an hour", search, { type: "Order", from: hourAt(3), to: hourAt(4) });
await time("Suspended", search, { status: "suspended" });
await time("Terminated, which none is", search, { status: "terminated" });
await time("A partner's portal", "GET /portal/messages", { party: "Acme" });
await time("Overview", "GET /overview", {});
process.exit(0);
