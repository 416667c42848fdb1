import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

test("a schedule fires each time once across a crash, and a new one nothing for the past", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `
receivePorts:
  Ticks:
    locations:
      Often: { adapter: schedule, cron: "* * * * * *" }
      Past: { adapter: schedule, cron: "0 0 29 2 *", catchUpFor: 3000d, body: leap }
sendPorts:
  Out: { filter: BTS.ReceivePortName == "Ticks", adapter: file, folder: out }`,
  });
  const ticks = () => textsIn(join(cwd, "out"));
  for (const signal of ["SIGKILL", "SIGTERM"] as const) {
    const before = ticks().length;
    const node = await startServer(["run"], { cwd });
    await eventually(() => expect(ticks().length).toBeGreaterThan(before));
    await node.stop(signal);
  }
  expect(new Set(ticks()).size).toBe(ticks().length);
  expect(ticks()).not.toContain("leap");
  expect(await instances({ cwd }, "--status", "suspended")).toEqual([]);
  expect((await waybill(["verify"], { cwd })).code).toBe(0);
});
