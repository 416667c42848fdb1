// `npm run demo`: the seeded node, with traffic, until it is stopped.
import { randomUUID } from "node:crypto";
import { seed, startDemo, trade } from "./demo.ts";

const demo = await startDemo();
const stopping = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopping.abort());

try {
  await seed(demo);
  await demo.call("PUT /parties/:name", {
    name: "Example Cycles",
    description: "A dealer in Utrecht.",
    aliases: { GLN: ["2000000000015"], WindowsUser: ["example-cycles"] },
    sendPorts: ["RoadFreight"],
  });
  await demo.call("PUT /secrets/:name", { name: "BILLING_PASSWORD", value: randomUUID() });
  await demo.call("POST /users", { name: "night-shift", role: "operator", password: randomUUID() });
  console.log(`Open the console (the link works once):\n  ${await demo.loginLink()}`);
  console.log(`For another: npx waybill console --store ${demo.folder}/store.db`);
  await trade(demo, stopping.signal);
} catch (error) {
  if (!stopping.signal.aborted) throw error;
} finally {
  await demo.stop();
}
