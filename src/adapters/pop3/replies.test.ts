import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Replies } from "./replies.ts";

const repliesOf = (chunks: string[]) =>
  new Replies(Readable.from(chunks.map((each) => Buffer.from(each)))[Symbol.asyncIterator]());

test("a mail comes out as it went in, wherever its chunks end", async () => {
  const line = fc.string({ unit: fc.constantFrom(".", "a", "\r"), maxLength: 4 });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
    const sent = `+OK\r\n${lines.map((each) => `${each.replace(/^\./, "..")}\r\n`).join("")}.\r\n+OK next\r\n`;
    const replies = repliesOf(sent.match(new RegExp(`.{1,${size}}`, "gs")));
    expect([await replies.line(), await text(replies.block()), await replies.line()]).toEqual([
      "+OK",
      lines.map((each) => `${each}\r\n`).join(""),
      "+OK next",
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a mail that is cut short is no mail", async () => {
  await expect(text(repliesOf(["half\r\n.\r"]).block())).rejects.toThrow(/closed/);
});
