// A node on a store that has been filled beforehand: a new SQLite file, or the file or PostgreSQL database in WAYBILL_STORE.
// Filling takes long, so a store that is filled already is used as it is, and FILL_ONLY=1 stops after filling.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { callApi, type Calls } from "../../src/api/client.ts";
import type { Store } from "../../src/messagebox/index.ts";
import { openStore } from "../../src/stores/index.ts";
import { Driver } from "../../src/stores/test-support/driver.ts";

/** Prints how long a call took, and the longest that a sender to `/in` waited meanwhile. */
export type Time = <R extends keyof Calls>(
  what: string,
  route: R,
  input: Calls[R]["input"],
) => Promise<Calls[R]["output"]>;

export async function servedStore(
  yaml: string,
  fill: (driver: Driver, store: Store) => Promise<void>,
): Promise<Time & { peakMiB(): number }> {
  const cwd = mkdtempSync(join(tmpdir(), "waybill-api-"));
  const env = { ...process.env, WAYBILL_STORE: process.env.WAYBILL_STORE || join(cwd, "store.db") };
  const cli = resolve("dist/cli.js");
  const waybill = (...args: string[]): string =>
    execFileSync(process.execPath, [cli, ...args], { cwd, env }).toString();

  writeFileSync(join(cwd, "waybill.yaml"), `name: bench\n${yaml}`);
  waybill("deploy");
  const token = waybill("tokens", "create", `bench-${Date.now()}`, "--role", "administrator").trim();

  const store = await openStore(env.WAYBILL_STORE, "inspect");
  const driver = await Driver.open(store);
  if ((await store.reports.deliveries({ limit: 1 })).length === 0) await fill(driver, store);
  await driver.session.close();
  await store.close();
  if (process.env.FILL_ONLY) {
    rmSync(cwd, { recursive: true });
    process.exit(0);
  }

  const node = spawn(process.execPath, [cli, "run", "--port", "0", "--admin-port", "0"], { cwd, env });
  process.on("exit", () => (node.kill("SIGKILL"), rmSync(cwd, { recursive: true, force: true, maxRetries: 5 })));
  const [, inputUrl, , url] = String((await once(node.stdout, "data"))[0])
    .trim()
    .split(" ");
  const post = async (): Promise<unknown> =>
    (await fetch(`${inputUrl}/in`, { method: "POST", body: "<Order/>" })).text();
  await post();

  const time: Time = async (what, route, input) => {
    const startedAt = performance.now();
    let tookMs: number | undefined;
    let longestMs = 0;
    const answer = callApi(route, input, { url, token }).finally(() => (tookMs = performance.now() - startedAt));
    while (tookMs === undefined) {
      const sentAt = performance.now();
      await post();
      longestMs = Math.max(longestMs, performance.now() - sentAt);
    }
    const { items, next } = (await answer) as { items?: unknown[]; next?: string | null };
    const found = items ? `; ${items.length} found${next ? ", and it goes on" : ""}` : "";
    console.log(
      `${what.padEnd(44)}${tookMs.toFixed(0).padStart(6)} ms; a sender waited at most ${longestMs.toFixed(0)} ms${found}`,
    );
    return answer;
  };
  await time("The first request, which loads the API", "GET /session", {});
  const status = (): string => readFileSync(`/proc/${node.pid}/status`, "utf8");
  return Object.assign(time, { peakMiB: () => Math.round(Number(/VmHWM:\s*(\d+)/.exec(status())![1]) / 1_024) });
}
