import { randomBytes } from "node:crypto";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { bodyOf, inlineBodyBytes } from "../messages/index.ts";
import { batch, order, shop } from "./test-support/artifacts.ts";
import { application, failure, messageOf, streamed } from "./test-support/harness.ts";

const app = application({ files: shop });
const zip = (files, level = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])), { level }),
  );

test("each file in an archive goes through the rest of the pipeline under its own name", async () => {
  const archive = zip({ "in/": "", "in/å.xml": order(), "b.xml": batch(order() + order()), "__MACOSX/._b.xml": "x" });
  const documents = await app.receive(["zipDecoder", "xmlDisassembler"], archive);
  expect(documents.map(({ written }) => [written["ZIP.EntryName"], written["FILE.ReceivedFileName"]])).toEqual([
    ["in/å.xml", "å.xml"],
    ["b.xml", "b.xml"],
    ["b.xml", "b.xml"],
  ]);
});

test("an error names the file of the archive that it is in", async () => {
  const archive = zip({ "a.xml": order(), "in/b.xml": "<Other/>" });
  expect(await failure(app.receive(["zipDecoder", "xmlDisassembler"], archive))).toMatch(/in\/b.xml:1:1: /);
});

test("each part becomes a file with a safe name of its own, and a large one comes back the same", async () => {
  const large = randomBytes(inlineBodyBytes * 2);
  const { context } = messageOf("", { "FILE.ReceivedFileName": "C:\\in\\orders.csv" });
  const parts = [
    { name: "body", body: bodyOf("<a/>"), contentType: "text/xml" },
    { name: "../../orders.xml", body: streamed(large, 70_000) },
  ];
  const { bytes } = await app.send(["zipEncoder"], { context, parts });
  expect(Object.keys(unzipSync(bytes))).toEqual(["orders.xml", "2-orders.xml"]);
  const [first, second] = await app.receive(["zipDecoder"], streamed(bytes, 70_000));
  expect([first.text, second.bytes.equals(large)]).toEqual(["<a/>", true]);
});

test("a message gives the same archive at another time, in another zone and in other chunks", async () => {
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const text = Buffer.from(Array.from({ length: 60_000 }, (_, n) => `${(n * n) % 9_973},item ${n}\n`).join(""));
  const archiveAt = async (now, zone, body) => {
    vi.stubEnv("TZ", zone).setSystemTime(now);
    const { bytes } = await app.send(["zipEncoder"], {
      context: messageOf("").context,
      parts: [{ name: "body", body }],
    });
    return bytes;
  };
  const first = await archiveAt("2025-01-31T12:00:00Z", "UTC", bodyOf(text));
  const again = await archiveAt("2025-06-01T08:30:00Z", "Asia/Kolkata", streamed(text, 7_001));
  expect(again.equals(first)).toBe(true);
});

test("a bomb is refused by limits.bodyBytes, also when it lies about its size", async () => {
  const limited = application({ limits: { bodyBytes: 50_000 } });
  const zeros = "0".repeat(40_000);
  expect(await failure(limited.receive(["zipDecoder"], zip({ a: zeros, b: zeros })))).toMatch(
    /^limit.too-large .*limits.bodyBytes/,
  );
  const liar = zip({ a: zeros + zeros });
  liar.writeUInt32LE(10, liar.indexOf("PK\x01\x02") + 24);
  expect(await failure(limited.receive(["zipDecoder"], liar))).toMatch(/^zip.damaged .*too many bytes/);
});

test("a damaged, empty or other file is named as such", async () => {
  const good = zip({ "a.txt": "content" }, 0);
  const reasonFor = (bytes) => failure(app.receive(["zipDecoder"], bytes));
  expect(await reasonFor(Buffer.from(good.toString("latin1").replace("content", "Content"), "latin1"))).toMatch(
    /checksum of a.txt/,
  );
  expect(await reasonFor(good.subarray(0, 40))).toMatch(/^zip.damaged/);
  expect(await reasonFor(zip({ "../a": "x" }))).toMatch(/^zip.damaged .*relative path/);
  expect(await reasonFor(zip({}))).toMatch(/^zip.empty/);
  expect(await reasonFor(order())).toMatch(/looks like XML, where a zip archive was due/);
});
