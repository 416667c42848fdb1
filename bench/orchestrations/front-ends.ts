// The CPU time of the yardstick's process, as an .odx and in TypeScript: node bench/run.mjs bench/orchestrations/front-ends.ts
import { loadFolder } from "../../src/applications/index.ts";
import { defaultLimits, silentLogger } from "../../src/base/index.ts";
import { bodyOf, Context, Spool, type Message } from "../../src/messages/index.ts";

const processes = 5_000;
const run = { limits: defaultLimits, log: silentLogger, spool: new Spool(".", defaultLimits.bodyBytes) };
const lines = "<Line><Sku>S</Sku><Quantity>1</Quantity><Price>2.50</Price></Line>".repeat(28);
const texts = {
  Orders: `<Order xmlns="urn:waybill:bench"><Id>1</Id><Region>EU</Region><Customer>C</Customer><Lines>${lines}</Lines></Order>`,
  Approvals: '<Approval xmlns="urn:waybill:bench"><OrderId>1</OrderId><Approved>true</Approved></Approval>',
};

/** Gives a function that runs one process from its start to its end. */
async function open(app: string): Promise<() => Promise<void>> {
  const { application } = await loadFolder({ folder: `bench/apps/${app}`, environment: { SINK_URL: "http://sink" } });
  const { orchestration } = application!.orchestrations[0]!;
  const received: Record<string, Message> = {};
  for (const { name, locations } of application!.receivePorts) {
    const input = {
      context: new Context(),
      parts: [{ name: "body", body: bodyOf(texts[name as keyof typeof texts]) }],
    };
    await locations[0]!.pipelines.receive.receive(input, run, ({ message }) => void (received[name] = message));
  }
  const input = { instanceId: "1", hasMore: false, now: 0, refusedSends: [], breakpoints: [] };
  const order = { message: received["Orders"]!, keys: [], activation: orchestration.activations[0]!.id, at: 0 };
  return async () => {
    const first = await orchestration.step({ ...input, snapshot: undefined, arrivals: [order] }, run);
    if (first.status !== "waiting") throw new Error(`The first step is ${first.status}.`);
    const approval = { message: received["Approvals"]!, keys: first.waitsFor, activation: undefined, at: 0 };
    const second = await orchestration.step({ ...input, snapshot: first.snapshot, arrivals: [approval] }, run);
    if (second.status !== "completed" || second.sends.length !== 1) throw new Error("The order was not confirmed.");
  };
}

const apps = await Promise.all(["process", "process-ts"].map(async (name) => ({ name, runOne: await open(name) })));
for (const round of ["cold", "warm", "warm"]) {
  for (const { name, runOne } of apps) {
    const before = process.cpuUsage();
    for (let count = 0; count < processes; count++) await runOne();
    const { user, system } = process.cpuUsage(before);
    console.log(`${round} ${name}: ${((user + system) / processes).toFixed(1)} µs of CPU a process`);
  }
}
