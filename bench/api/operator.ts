// The operator's pages on a large store, while messages flow: node bench/run.mjs bench/api/operator.ts [waiting]
// It uses a new SQLite file, or the empty PostgreSQL database in WAYBILL_STORE.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { callApi, type Calls } from "../../src/api/client.ts";
import type { Target } from "../../src/messagebox/index.ts";
import { openStore } from "../../src/stores/index.ts";
import { aMessage, Driver } from "../../src/stores/test-support/driver.ts";

const waiting = Number(process.argv[2] ?? 200_000);
const suspended = 10_000;
const cwd = mkdtempSync(join(tmpdir(), "waybill-api-"));
const env = { ...process.env, WAYBILL_STORE: process.env.WAYBILL_STORE || join(cwd, "store.db") };
const cli = resolve("dist/cli.js");
const waybill = (...args: string[]): string => execFileSync(process.execPath, [cli, ...args], { cwd, env }).toString();

writeFileSync(
  join(cwd, "waybill.yaml"),
  `receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts:
  Held: { filter: BTS.ReceivePortName == "In", adapter: file, folder: held, state: stopped }
  Failed: { filter: BTS.ReceivePortName == "In", adapter: file, folder: failed, state: stopped }`,
);
waybill("deploy");
const token = waybill("tokens", "create", "bench", "--role", "administrator").trim();

const store = await openStore(env.WAYBILL_STORE, "inspect");
const driver = await Driver.open(store);
const failure = { code: "http.status", reason: "The partner answered 500." };
const total = waiting + suspended;
const targetOf = (index: number): Target =>
  (index * suspended) % total < suspended ? { queue: "send:Failed", failure } : { queue: "send:Held" };
for (let made = 0; made < total; made += 2_000) {
  const publish = Array.from({ length: Math.min(2_000, total - made) }, (_, at) =>
    aMessage("<Order/>", targetOf(made + at)),
  );
  await driver.commit([{ publish }], { version: 1 });
}
await driver.session.close();
await store.close();

const node = spawn(process.execPath, [cli, "run", "--port", "0", "--admin-port", "0"], { cwd, env });
process.on("exit", () => (node.kill("SIGKILL"), rmSync(cwd, { recursive: true, force: true, maxRetries: 5 })));
const [, inputUrl, , url] = String((await once(node.stdout, "data"))[0])
  .trim()
  .split(" ");
const post = async (): Promise<unknown> => (await fetch(`${inputUrl}/in`, { method: "POST", body: "<Order/>" })).text();
await post();

/** Prints how long a call took, and the longest that a sender waited meanwhile. */
async function time<R extends keyof Calls>(
  what: string,
  route: R,
  input: Calls[R]["input"],
): Promise<Calls[R]["output"]> {
  const startedAt = performance.now();
  let tookMs: number | undefined;
  let longestMs = 0;
  const answer = callApi(route, input, { url, token }).finally(() => (tookMs = performance.now() - startedAt));
  while (tookMs === undefined) {
    const sentAt = performance.now();
    await post();
    longestMs = Math.max(longestMs, performance.now() - sentAt);
  }
  console.log(
    `${what.padEnd(44)}${tookMs.toFixed(0).padStart(6)} ms; a sender waited at most ${longestMs.toFixed(0)} ms`,
  );
  return answer;
}

console.log(`${waiting} waiting and ${suspended} suspended`);
await time("The first request, which loads the API", "GET /session", {});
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
