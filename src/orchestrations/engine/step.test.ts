import { expect, test } from "vitest";
import { defaultLimits, silentLogger } from "../../base/index.ts";
import { Spool } from "../../messages/index.ts";
import type { Snapshot } from "../index.ts";
import { base, later, project, scope, service } from "../test-support/project.ts";

const run = { limits: defaultLimits, log: silentLogger, spool: new Spool("/nowhere", 0) };
const input = { instanceId: "i", arrivals: [], hasMore: false, now: 1_000, refusedSends: [], breakpoints: [] };
const endless = "while (true) { n = 1 - n; }";

async function stepper(body: string) {
  const [{ value }] = await project([
    service(`n = 0; ${body}`, { declare: `System.Int32 n; ${later} port uses dynamic Documents Far;` }),
  ]).compiled;
  return (snapshot?: Snapshot) => value!.step({ ...input, snapshot }, run);
}

test.each([
  endless,
  scope(endless, { kind: "atomic transaction Work" }),
  `while (true) { ${scope("n = 1;", { kind: "atomic transaction Work", undo: "n = 0;" })} }`,
])("an endless loop yields, and does not grow the snapshot: %s", async (body) => {
  const step = await stepper(body);
  const first = await step();
  const second = await step(first.snapshot);
  expect(second).toMatchObject({ status: "waiting", wakeAt: input.now });
  expect(second.snapshot.data.length).toBe(first.snapshot.data.length);
  expect(second.trace.length).toBeLessThanOrEqual(200);
});

test("a snapshot of another format is refused by name", async () => {
  await expect((await stepper(endless))({ data: "2\n\n{}", messages: [] })).rejects.toMatchObject({
    code: "orchestration.snapshot-format",
  });
});

test("a dynamic port writes its address on what it sends, and cannot send without one", async () => {
  const send = `construct note { note = "x"; } send (Far.Text, note);`;
  expect(await (await stepper(send))()).toMatchObject({
    sends: [],
    reason: expect.stringContaining("Far has no address"),
  });
  const { sends } = await (await stepper(`Far(${base}.Address) = "mailto:" + n; ${send}`))();
  expect(sends[0]!.message.context.written.get("BTS.OutboundTransportLocation")).toBe("mailto:0");
});

test("ORC-12 terminate records its text", async () => {
  expect(await (await stepper(`terminate "Left at " + n;`))()).toMatchObject({
    status: "terminated",
    reason: "Left at 0",
  });
});
