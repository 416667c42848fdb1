// The operator's pages on a large backlog, while messages flow: node bench/run.mjs bench/api/operator.ts [waiting] [ordered]
import type { Target } from "../../src/messagebox/index.ts";
import { aMessage } from "../../src/stores/test-support/driver.ts";
import { servedStore } from "./served-store.ts";

const waiting = Number(process.argv[2] ?? 200_000);
const key = process.argv[3] === "ordered" ? "lane" : undefined;
const suspended = 10_000;
const failure = { code: "http.status", reason: "The partner answered 500." };

const yaml = `receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts:
  Held: { filter: BTS.ReceivePortName == "In", adapter: file, folder: held, state: stopped }
  Failed: { filter: BTS.ReceivePortName == "In", adapter: file, folder: failed, state: stopped }`;

console.log(`${waiting} waiting and ${suspended} suspended`);
const time = await servedStore(yaml, async (driver) => {
  const total = waiting + suspended;
  const targetOf = (index: number): Target =>
    (index * suspended) % total < suspended ? { queue: "send:Failed", failure } : { queue: "send:Held", key };
  for (let made = 0; made < total; made += 2_000) {
    const publish = Array.from({ length: Math.min(2_000, total - made) }, (_, at) =>
      aMessage("<Order/>", targetOf(made + at)),
    );
    const events = publish.map(({ id }) => ({ messageId: id, kind: "received", service: "Web" }) as const);
    await driver.commit([{ publish, events }], { version: 1 });
  }
});

await time("Overview", "GET /overview", {});
await time("Overview again", "GET /overview", {});
await time("Causes", "GET /instances/causes", {});
const { items } = await time("A page of one cause", "GET /instances", { service: "Failed", code: failure.code });
await time("A page of a service that has nothing", "GET /instances", { service: "Other" });
await time("A timeline", "GET /messages/:id/timeline", { id: items[0]!.id });
const { done } = await time("Resume by cause", "POST /instances/resume", {
  filter: { service: "Failed", code: failure.code },
});
console.log(`${done} were resumed`);
process.exit(0);
