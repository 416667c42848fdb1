import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { receiveChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { dropper } from "../folders/test-support/dropper.ts";
import { sandboxReceive } from "../sandbox.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { fileAdapter } from "./file-adapter.ts";

const location = (settings = {}) =>
  endpointOf(fileAdapter.receive, { folder: "in", settleFor: "10ms", pollEvery: "1h", ...settings });
const inbox = (node, name = "") => join(node.folder, "in", name);
const left = (node) => fs.readdirSync(inbox(node)).sort();

conforms("FILE receive", receiveChecks, (node) => ({ endpoint: location(), deliver: dropper(inbox(node)) }));
conforms("sandbox receive", receiveChecks, (node) => ({
  endpoint: sandboxReceive(node.folder, "Orders"),
  deliver: dropper(inbox(node, "Orders")),
}));

test("ADP-02 ADP-04 takes its mask in any case, and says why it leaves a file", async () => {
  const long = `${"n".repeat(240)}.xml`;
  const passed = { "in/b.txt": "b", "in/.hidden.xml": "h", "in/c.xml.BTS-WIP": "c", "in/sub.xml/d.xml": "d" };
  const node = await testNode({ ...passed, "in/ro.xml": "r", "in/big.xml": "0123456789", [`in/${long}`]: "l" });
  fs.chmodSync(inbox(node, "ro.xml"), 0o444);
  fs.symlinkSync(inbox(node, "b.txt"), inbox(node, "link.xml"));
  fs.writeFileSync(Buffer.concat([Buffer.from(inbox(node, "Malm")), Buffer.from("\xf6.xml", "latin1")]), "m");
  fs.writeFileSync(inbox(node, "Å %s\n.XML"), "a");
  const stop = await node.receive(location(), { limits: { ...defaultLimits, bodyBytes: 9 } });
  await until(() => node.stored.length > 0 && node.warnings.length >= 5);
  await stop();
  expect(textsOf(node)).toEqual(["a"]);
  expect(node.warnings.toSorted().join(" ")).toBe(
    "file.bad-name file.cannot-take file.not-a-file file.read-only limit.too-large",
  );
  expect(left(node)).toHaveLength(9);
});

test.runIf(process.platform === "linux")("ADP-02 leaves a file while its writer has it open", async () => {
  const node = await testNode({ "in/slow.xml": "<Or" });
  const writer = fs.openSync(inbox(node, "slow.xml"), "a");
  await node.receive(location());
  await dropper(inbox(node))("other");
  expect(left(node)).toEqual(["slow.xml"]);
  fs.writeSync(writer, "der/>");
  fs.closeSync(writer);
  await until(() => left(node).length === 0);
  expect(textsOf(node)).toEqual(["other", "<Order/>"]);
});

test("ADP-03 sets the file's properties, and forgets the receipt once the file has gone", async () => {
  const node = await testNode({ "in/a.xml": "a", "in/empty.xml": "" });
  await node.receive(location());
  await until(() => node.stored.length === 2 && node.receipts.size === 0);
  expect(left(node)).toEqual([]);
  expect(node.stored[0].message.context.read("FILE.ReceivedFileName")).toBe(inbox(node, "a.xml"));
  expect(node.stored[0].message.context.read("FILE.FileCreationTime")).toMatch(/^[\d-]{10}T[\d:]{8}\.\d{7}Z$/);
  expect(node.stored.map(({ fault }) => fault?.code)).toEqual([undefined, "file.empty"]);
});

test("ADP-03 a file that takes the name of one being stored is another message", async () => {
  const node = await testNode({ "in/a.xml": "same" });
  node.aroundCommit = (commit) => {
    if (node.stored.length === 0) fs.writeFileSync(inbox(node, "a.xml"), "same");
    return commit();
  };
  await node.receive(location());
  await until(() => node.stored.length === 2 && left(node).length === 0);
  expect(textsOf(node)).toEqual(["same", "same"]);
});

test("ADP-02 keeps a file that is written to while its message is stored", async () => {
  const node = await testNode({ "in/a.xml": "head" });
  node.aroundCommit = (commit) => {
    if (node.stored.length === 0) fs.appendFileSync(inbox(node, left(node)[0]), " tail");
    return commit();
  };
  await node.receive(location({ pollEvery: "20ms" }));
  await until(() => left(node).length === 0);
  expect(textsOf(node)).toEqual(["head", "head tail"]);
  expect(node.warnings).toEqual(["file.changed-after-reading"]);
});

test.each(["before", "after"])("a node frozen %s its commit and taken over doubles nothing", async (when) => {
  const node = await testNode({ "in/a.xml": "a" });
  const usual = node.aroundCommit;
  let wake;
  node.aroundCommit = async (commit) => {
    node.aroundCommit = usual;
    const early = when === "after" && commit();
    await new Promise((resolve) => (wake = resolve));
    return early || commit();
  };
  const stopFrozen = await node.receive(location());
  await until(() => wake);
  const stopSuccessor = await node.receive(location());
  await until(() => left(node).length === 0);
  await stopSuccessor();
  wake();
  await stopFrozen();
  expect(textsOf(node)).toEqual(["a"]);
});

test("an ordered location offers the oldest first, then by name, and passes none that failed", async () => {
  const node = await testNode({ "in/a.xml": "a", "in/b.xml": "b", "in/c.xml": "c", "in/d.xml": "d" });
  for (const [name, time] of Object.entries({ a: 3, b: 2, c: 2, d: 1 }))
    fs.utimesSync(inbox(node, `${name}.xml`), time, time);
  let calls = 0;
  node.aroundCommit = (commit) => (++calls === 2 ? Promise.reject(new Error("The store is away.")) : commit());
  await node.receive(location(), { ordered: true });
  await until(() => left(node).length === 0);
  expect(textsOf(node)).toEqual(["d", "b", "c", "a"]);
});

test("PORT-20 reports a folder that has vanished, and carries on when it is back", async () => {
  const node = await testNode();
  const endpoint = location();
  await (
    await node.receive(endpoint)
  )();
  fs.rmdirSync(inbox(node));
  await expect((await node.receive(endpoint))()).rejects.toMatchObject({ code: "file.folder-unavailable" });
  fs.mkdirSync(inbox(node));
  await node.receive(endpoint);
  await dropper(inbox(node))("back");
  expect(textsOf(node)).toEqual(["back"]);
});
