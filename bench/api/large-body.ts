// Previews of a very large body, while messages flow: node bench/run.mjs bench/api/large-body.ts [MiB]
import { KiB, MiB } from "../../src/base/index.ts";
import { Staging } from "../../src/messagebox/staging.ts";
import { aMessage, newId } from "../../src/stores/test-support/driver.ts";
import { servedStore } from "./served-store.ts";

const mebibytes = Number(process.argv[2] ?? 1_024);
const size = mebibytes * MiB;
const failure = { code: "http.status", reason: "The partner answered 413." };

const yaml = `receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts: { Held: { filter: BTS.ReceivePortName == "In", adapter: file, folder: held, state: stopped } }`;

const time = await servedStore(yaml, async (driver, { bodies }) => {
  const chunk = Buffer.alloc(MiB, "<Line>4711</Line>\n");
  const body = { size, bytes: undefined, chunks: () => Array<Buffer>(mebibytes).fill(chunk) };
  const { message, ...publication } = aMessage("", { queue: "send:Held", failure });
  const staging = new Staging(bodies, driver.session.id, newId);
  const staged = await staging.stage({ ...message, parts: [{ name: "body", body }] });
  await driver.commit([{ publish: [{ ...publication, message: staged }] }], { version: 1 });
});

const { id } = (await time("The suspended message", "GET /instances", { status: "suspended" })).items[0]!;
const before = time.peakMiB();
await time("Its page", "GET /messages/:id", { id });
for (const offset of [0, size / 2 - KiB, size - 64 * KiB])
  await time(`64 KiB from byte ${offset}`, "GET /messages/:id/preview", { id, offset });
console.log(`The node's peak memory went from ${before} to ${time.peakMiB()} MiB`);
process.exit(0);
