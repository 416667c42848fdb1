import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Context, mainBody } from "../../messages/index.ts";
import { writeFiles } from "../../base/test-support/scratch.ts";
import { sendChecks } from "../conformance/checks.ts";
import { deliveryKey, expandFileName } from "../folders/file-names.ts";
import { sandboxSend } from "../sandbox.ts";
import { conforms, endpointOf, testNode } from "../test-support/rigs.ts";
import { disk } from "./disk.ts";
import { fileAdapter } from "./file-adapter.ts";

const port = (settings = {}) => endpointOf(fileAdapter.send, { folder: "out", ...settings });
const outbox = (node, name = "") => join(node.folder, "out", name);
const read = (node, name) => fs.readFileSync(outbox(node, name), "utf8");

const folderRig = (endpoint, folder) => ({
  endpoint,
  arrived: () => fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name))),
  setAway(away) {
    fs.rmSync(folder, { recursive: true });
    if (away) fs.writeFileSync(folder, "");
  },
});
conforms("FILE send", sendChecks, (node) => folderRig(port(), outbox(node)));
conforms("sandbox send", sendChecks, (node) => folderRig(sandboxSend(node.folder, "P"), outbox(node, "P")));

test("ADP-06 create knows its own file from another message's with the same name and content", async () => {
  const node = await testNode();
  const sender = await node.sender(port({ fileName: "a.xml" }));
  const first = node.outgoing("same", { deliveryId: "first" });
  await sender.send(first);
  expect(read(node, "a.xml")).toBe("same");
  for (const repeat of [false, true]) {
    await expect(sender.send(node.outgoing("same", { deliveryId: "second", repeat }))).rejects.toMatchObject({
      code: "file.exists",
    });
  }
  await sender.send({ ...first, repeat: true });
  expect(fs.readdirSync(outbox(node))).toEqual(["a.xml"]);
});

test("ADP-06 without hard links, create lets only one of several ports have a name", async () => {
  const node = await testNode();
  const { rename } = disk;
  const lacking = vi.spyOn(disk, "link").mockRejectedValue(Object.assign(new Error("No links"), { code: "ENOTSUP" }));
  // No file is named before every sender has come to name its own.
  const held = vi.spyOn(disk, "rename").mockImplementation(async (from, to) => {
    await vi.waitFor(() => expect(lacking).toHaveBeenCalledTimes(4), 10_000);
    await rename(from, to);
  });
  onTestFinished(() => [lacking, held].forEach((spy) => spy.mockRestore()));
  const texts = ["a", "b", "c", "d"];
  const senders = await Promise.all(texts.map(() => node.sender(port({ fileName: "a.xml" }))));
  const outcomes = await Promise.all(
    texts.map((text, n) =>
      senders[n].send(node.outgoing(text)).then(
        () => text,
        ({ code }) => code,
      ),
    ),
  );
  expect(outcomes.filter((outcome) => outcome !== "file.exists")).toEqual([read(node, "a.xml")]);
  expect(fs.readdirSync(outbox(node))).toEqual(["a.xml"]);
});

test("ADP-06 ADP-07 overwrite replaces the file, and a repeat clears its own temporary file", async () => {
  const node = await testNode({ "out/a.xml": "old", [`out/.waybill-${deliveryKey("d")}-0.tmp`]: "ne" });
  const sender = await node.sender(port({ fileName: "a.xml", copyMode: "overwrite" }));
  await sender.send(node.outgoing("new", { deliveryId: "d", repeat: true }));
  expect([fs.readdirSync(outbox(node)), read(node, "a.xml")]).toEqual([["a.xml"], "new"]);
});

test("ADP-07 append keeps each record whole and single, across ports and repeats", async () => {
  const node = await testNode();
  const settings = { fileName: "log.txt", copyMode: "append" };
  const senders = [await node.sender(port(settings)), await node.sender(port(settings))];
  const lines = Array.from({ length: 40 }, (_, n) => `line ${n % 30}\n`);
  const all = lines.map((line) => node.outgoing(line));
  await Promise.all(all.map((each, n) => senders[n % 2].send(each)));
  await Promise.all(all.map((each) => senders[0].send({ ...each, repeat: true })));
  expect(
    read(node, "log.txt")
      .split(/(?<=\n)/)
      .sort(),
  ).toEqual(lines.toSorted());
});

test.each([0, 3, 7])("ADP-07 append recovers from a crash after %i of 7 bytes", async (written) => {
  const node = await testNode();
  const sender = await node.sender(port({ fileName: "log.txt", copyMode: "append" }));
  const crashed = node.outgoing("second\n");
  await sender.send(node.outgoing("first\n"));
  await sender.send(crashed);
  const journal = outbox(node, ".waybill-appends");
  fs.truncateSync(journal, fs.statSync(journal).size - " done\n".length);
  fs.truncateSync(outbox(node, "log.txt"), 6 + written);
  await sender.send(node.outgoing("third\n"));
  await sender.send({ ...crashed, repeat: true });
  expect(read(node, "log.txt")).toBe(written === 7 ? "first\nsecond\nthird\n" : "first\nthird\nsecond\n");
});

test.each([
  ["ADP-08", "%datetime% %datetime_bts2000% %time%", "2024-07-12T103508 202407121035087 103508"],
  ["ADP-08", "%datetime.tz% %time.tz%", "2024-07-12T160508+530 160508+530"],
  ["ADP-09", "%MessageID%_%SourceFileName%_%SourceParty%", "{AB-1}_order.v2.xml_Acme"],
  ["ADP-10", "%Nope%%SourcePartyQualifier%", "%Nope%%SourcePartyQualifier%"],
  ["ADP-10", "%DestinationParty%", "%DestinationParty%"],
  ["ADP-10", "%DestinationPartyQualifier%", "%DestinationPartyQualifier%"],
])("%s expands %s", async (_, template, name) => {
  vi.stubEnv("TZ", "Asia/Kolkata");
  onTestFinished(() => void vi.unstubAllEnvs());
  const context = new Context()
    .write("FILE.ReceivedFileName", "C:\\in\\order.v2.xml")
    .write("BTS.SourceParty", "Acme")
    .write("BTS.DestinationParty", "../escape")
    .write("BTS.DestinationPartyQualifier", "..");
  const changes = { messageId: "ab-1", publishedAt: Date.parse("2024-07-12T10:35:08.765Z") };
  expect(expandFileName(template, (await testNode()).outgoing("", changes, context))).toBe(name);
});

test("a two-way sandbox port fails by name until it is given a reply", async () => {
  const node = await testNode();
  const sender = await node.sender(sandboxSend(node.folder, "P"), { twoWay: true });
  const outgoing = node.outgoing("<Ask/>");
  await expect(sender.send(outgoing)).rejects.toMatchObject({ code: "sandbox.no-reply", advice: { permanent: true } });
  writeFiles(node.folder, { "replies/P/answer.xml": "<Answer/>" });
  expect(mainBody(await sender.send({ ...outgoing, repeat: true })).bytes.toString()).toBe("<Answer/>");
  expect(fs.readdirSync(outbox(node, "P"))).toHaveLength(1);
});

test("ADP-10 overwrite does not let files whose names cannot be used replace each other", async () => {
  const node = await testNode();
  const sender = await node.sender(port({ fileName: "%SourceFileName%", copyMode: "overwrite" }));
  const from = (name) => node.outgoing(name, {}, new Context().write("FILE.ReceivedFileName", name));
  await sender.send(from("10:30.txt"));
  await expect(sender.send(from("10:31.txt"))).rejects.toMatchObject({
    code: "file.exists",
    hint: expect.stringContaining("no value for %SourceFileName%"),
  });
  expect(read(node, "%SourceFileName%")).toBe("10:30.txt");
});
