// The CPU time of the engine alone, for a process of two steps: node bench/run.mjs bench/orchestrations/step.ts
import { defaultLimits, silentLogger } from "../../src/base/index.ts";
import { bodyOf, Context, Spool, type Message } from "../../src/messages/index.ts";
import { document, project, service } from "../../src/orchestrations/test-support/project.ts";

const processes = 20_000;
const source = service(`activate receive (In.Order, order); send (Out.Order, order, initialize byId);
  receive (In.Reply, reply, byId); if (reply.Note == "yes") { send (Out.Order, order); }`);
const orchestration = (await project([source]).compiled)[0]!.value!;
const run = { limits: defaultLimits, log: silentLogger, spool: new Spool(".", defaultLimits.bodyBytes) };

/** As XMLReceive leaves it. */
function received(root: string, Id: string): Message {
  const context = new Context()
    .promote("BTS.MessageType", `urn:shop#${root}`)
    .promote("BTS.ReceivePortName", "In")
    .promote("urn:props#Id", Id)
    .write("BTS.MessageID", `${root}${Id}`)
    .write(`Distinguished./*[local-name()='${root}']/*[local-name()='Note']`, "yes");
  return { context, parts: [{ name: "body", body: bodyOf(document(root, { Id, Note: "yes" })) }] };
}

async function runOne(instanceId: string): Promise<void> {
  const input = { instanceId, hasMore: false, now: 0, refusedSends: [], breakpoints: [] };
  const order = {
    message: received("Order", instanceId),
    keys: [],
    activation: orchestration.activations[0]!.id,
    at: 0,
  };
  const first = await orchestration.step({ ...input, snapshot: undefined, arrivals: [order] }, run);
  if (first.status !== "waiting") throw new Error(`The first step is ${first.status}.`);
  const reply = { message: received("Reply", instanceId), keys: first.waitsFor, activation: undefined, at: 0 };
  const second = await orchestration.step({ ...input, snapshot: first.snapshot, arrivals: [reply] }, run);
  if (second.status !== "completed" || second.sends.length !== 1)
    throw new Error(`The second step is ${second.status}.`);
}

for (const round of ["cold", "warm"]) {
  const before = process.cpuUsage();
  for (let number = 0; number < processes; number++) await runOne(String(number));
  const { user, system } = process.cpuUsage(before);
  console.log(`${round}: ${((user + system) / processes / 2).toFixed(1)} µs of CPU a step`);
}
