import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { functoid } from "../src/maps/test-support/drawing.ts";
import { filesOf } from "../src/maps/test-support/running.ts";
import { waybill } from "./support/waybill.ts";

const doubling = filesOf({ links: { "/T/X": functoid("Multiplication", "/S/A", "2") } });
const [source, target] = [(a: string) => `<S><A>${a}</A></S>`, (x: string) => `<T><X>${x}</X></T>`];

test("a map is proved against an archive whose outputs are named by ids", async () => {
  const files = {
    "in/a.xml": source("1"),
    "in/b.xml": source("2"),
    "out/77.xml": target("4"),
    "out/99.xml": target("2"),
  };
  const cwd = scratchFolder({ ...doubling, ...files });
  expect(await waybill(["compare", "map", "map.btm", "in", "out"], { cwd })).toMatchObject({
    code: 0,
    stdout: "2 the same.\n",
  });
});

test("differences are grouped by cause, and an input that fails does not stop the rest", async () => {
  const inputs = { "in/a.xml": source("1"), "in/b.xml": source("2"), "in/c.xml": "<S>" };
  const cwd = scratchFolder({ ...doubling, ...inputs, "out/a.xml": target("2.0"), "out/b.xml": target("4.0") });
  const { code, stdout } = await waybill(["compare", "map", "map.btm", "in", "out"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toContain('number format  /T/X  (2 files)\n  a.xml: expected "2.0", got "2"\n');
  expect(stdout).toMatch(/c\.xml: .*\n\n0 the same, 2 different, 1 failed\.\n$/);
});

test("a file that hangs users' code fails alone", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": "name: a\nmessages: { S: { type: S } }\nmaps: { M: { file: m.ts, from: S, to: S } }",
    "m.ts": "export default (s) => { while (s.A === '1'); return s; };",
    "in/a.xml": source("1"),
    "in/b.xml": source("2"),
    "out/b.xml": source("2"),
  });
  const { stdout } = await waybill(["compare", "map", "m.ts", "in", "out", "--timeout", "5", "--json"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ same: 1, failed: 1, causes: [{ path: "compare.timeout" }] });
}, 60_000);

test("a pipeline's output is compared, and empty folders prove nothing", async () => {
  const cwd = scratchFolder({ "in/a.txt": "x;1\n", "out/a.txt": "x;2\n", "none/.keep": "" });
  const { stdout } = await waybill(["compare", "pipeline", "PassThruReceive", "in", "out"], { cwd });
  expect(stdout).toContain("value  /line/field2");
  expect((await waybill(["compare", "folders", "none", "none"], { cwd })).code).toBe(1);
});

test("a whole application is replayed in a sandbox, from locations to ports", async () => {
  const cwd = scratchFolder({
    "app/waybill.yaml": `name: a
messages: { S: { type: S, promote: { A: /S/A } } }
receivePorts: { In: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { One: { filter: A == 1, adapter: file, folder: one } }`,
    "in/Folder/a.xml": source("1"),
    "in/Folder/b.xml": source("2"),
    "out/One/123.xml": source("1"),
  });
  const { stdout } = await waybill(["compare", "app", "app", "in", "out", "--json"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ same: 1, different: 0, missing: 0, extra: 0, failed: 1 });
}, 60_000);

test("a replay waits for an orchestration whose first step is slow, and for what that sends", async () => {
  const cwd = scratchFolder({
    "app/waybill.yaml": `name: a
messages: { S: { type: S } }
receivePorts: { In: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { One: { adapter: file, folder: one } }
orchestrations: { Slow: { file: slow.ts } }`,
    "app/slow.ts": `import { orchestration } from "waybill";
const work = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
export default orchestration(async (flow) => {
  const message = await flow.receive("In", "S");
  work();
  await flow.send("One", message);
  await flow.delay("1d");
});`,
    "in/a.xml": source("1"),
    "out/One/123.xml": source("1"),
  });
  expect(await waybill(["compare", "app", "app", "in", "out"], { cwd })).toMatchObject({ stdout: "1 the same.\n" });
}, 60_000);

test("a replay through a pipeline keeps to the application's limits", async () => {
  const files = { "in/a.txt": "x".repeat(1_025), "out/a.txt": "x".repeat(1_025) };
  const cwd = scratchFolder({ "waybill.yaml": "limits: { bodyBytes: 1KB }", ...files });
  const { stdout } = await waybill(["compare", "pipeline", "PassThruReceive", "in", "out"], { cwd });
  expect(stdout).toMatch(/a\.txt: .*limits\.bodyBytes/);
});

test("answers are fed after their requests by the files' times or by --order, and lost times are refused", async () => {
  const cwd = scratchFolder({
    "app/waybill.yaml": `name: a
messages: { S: { type: S, promote: { Id: /S/A } }, T: { type: T, promote: { Id: /T/X } } }
receivePorts:
  Ask: { locations: { Requests: { adapter: file, folder: ask, pipeline: XMLReceive } } }
  Tell: { locations: { Answers: { adapter: file, folder: tell, pipeline: XMLReceive } } }
sendPorts: { One: { adapter: file, folder: one } }
orchestrations: { Wait: { file: wait.ts } }`,
    "app/wait.ts": `import { orchestration } from "waybill";
export default orchestration(async (flow) => {
  const request = await flow.receive("Ask", "S");
  const byId = flow.correlate({ Id: request.body.A });
  const answer = await flow.receive("Tell", "T", { follow: byId });
  await flow.send("One", answer);
});`,
    "in/Answers/a.xml": target("1"),
    "in/Requests/a.xml": source("1"),
    "out/One/123.xml": target("1"),
  });
  const replay = (...flags: string[]) => waybill(["compare", "app", "app", "in", "out", ...flags], { cwd });
  const date = (location: string, seconds: number) => utimesSync(join(cwd, "in", location, "a.xml"), seconds, seconds);
  date("Answers", 1e9);
  date("Requests", 1e9 + 1);
  expect((await replay()).stderr).toMatch(/whether Answers or Requests comes first.*--order/);
  expect((await replay("--order", "Requests")).stderr).toContain("--order leaves out Answers");
  expect(await replay("--order", "requests,Answers")).toMatchObject({ stdout: "1 the same.\n" });
  date("Answers", 1e9 + 60);
  expect(await replay()).toMatchObject({ stdout: "1 the same.\n" });
}, 120_000);
