// `npm run demo`: the seeded node, with traffic, until it is stopped.
import { setTimeout as sleep } from "node:timers/promises";
import { seed, startDemo } from "./demo.ts";
import { approval, order, parcel } from "./documents.ts";

const demo = await startDemo();
let isStopping = false;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (isStopping = true));

try {
  await seed(demo);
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
