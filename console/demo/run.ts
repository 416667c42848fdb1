// `npm run demo`: the seeded node, with traffic, until it is stopped.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { seed, startDemo } from "./demo.ts";
import { approval, order, parcel } from "./documents.ts";

const demo = await startDemo();
let isStopping = false;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (isStopping = true));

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
  for (let id = 5000; !isStopping; id++) {
    await demo.post("/orders", order(id));
    if (id % 2 === 0) await demo.post("/parcels", parcel(id));
    if (id % 10 === 9) await demo.post("/approvals", approval(id - 8));
    await sleep(400 + 250 * Math.sin(id / 25));
  }
} catch (error) {
  if (!isStopping) throw error;
} finally {
  await demo.stop();
}
