import { describe, expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { probeFlatFile, readFlatFile } from "../index.ts";
import {
  brief,
  by,
  csv,
  field,
  fields,
  layout,
  lines,
  many,
  parse,
  piecesOf,
  positional,
  quoted,
  record,
} from "../test-support/flat-files.ts";

const row = layout(record("One", lines, record("Row", by(","), fields("a b"))));
const tagged = (name: string, occurs = {}) => record(name, { ...by(","), tag_name: name, ...occurs }, field("v"));
const order = layout(record("Order", lines, tagged("H"), tagged("L", many)));

async function split(...[document, input, options]: Parameters<typeof piecesOf>) {
  const pieces = await piecesOf(document, input, { split: true, ...options });
  return pieces.map((piece) =>
    piece.role === "failed"
      ? `line ${piece.error.line}: ${piece.bytes.toString("latin1")}`
      : brief(piece.xml.toString()),
  );
}

describe.each([1, Infinity])("in chunks of %d bytes", (chunkSize) => {
  const recovering = { recoverable: true, chunkSize };

  test("FF-22 reads a header, each document and a trailer", async () => {
    const header = layout(record("Head", lines, field("title")));
    const trailer = layout(record("Tail", lines, tagged("END")));
    const expected = ["Head(title=Stock)", "One(Row(a=1 b=2))", "One(Row(a=3 b=4))", "Tail(END(v=2))"];
    expect(await split(row, "Stock\n1,2\n\n3,4\nEND,2\n", { header, trailer, chunkSize })).toEqual(expected);
    expect(await split(row, "Stock\n", { header, trailer, chunkSize })).toEqual(["Head(title=Stock)"]);
  });

  test("FF-22 an untagged trailer never takes a document", async () => {
    const trailer = layout(record("Tail", lines, field("text")));
    expect(await split(row, "1,2\nBye\n", { trailer, chunkSize })).toEqual(["One(Row(a=1 b=2))", "Tail(text=Bye)"]);
    expect(await split(row, "1,2\n3,4\n", { trailer, chunkSize })).toEqual(["One(Row(a=1 b=2))", "One(Row(a=3 b=4))"]);
  });

  test("FF-21 an infix root breaks up only if its schema says so", async () => {
    const root = record("One", by("\r\n", "infix"), record("Row", by(","), fields("a b")));
    expect(
      await split(layout(root, { allow_message_breakup_of_infix_root: true }), "1,2\n3,4", { chunkSize }),
    ).toHaveLength(2);
    await expect(split(layout(root), "1,2\n3,4", { chunkSize })).rejects.toMatchObject({ line: 2, column: 1 });
  });

  test("PIPE-16 each bad record comes with its own bytes, and the rest go on", async () => {
    const input = Buffer.from("1,2\r\nshort\r\n3,4,5\r\n6,\xff\r\n7,\x02\r\n8,9\r\nlast", "latin1");
    expect(await split(row, input, recovering)).toEqual([
      "One(Row(a=1 b=2))",
      "line 2: short\r\n",
      "line 3: 3,4,5\r\n",
      "line 4: 6,\xff\r\n",
      "line 5: 7,\x02\r\n",
      "One(Row(a=8 b=9))",
      "line 7: last",
    ]);
  });

  test("PIPE-16 a bad line fails the whole of its document, and no other", async () => {
    expect(await split(order, "H,1\nL,2\nL,3,x\nL,4\nH,5\nH,6\nL,7\n", recovering)).toEqual([
      "line 3: H,1\nL,2\nL,3,x\nL,4\n",
      "line 6: H,5\n",
      "Order(H(v=6) L(v=7))",
    ]);
  });

  test("PIPE-16 a record's own bytes are in the file's encoding", async () => {
    const [good, bad] = await piecesOf(row, Buffer.from("\xe5,1\n\xf6\n", "latin1"), {
      split: true,
      charset: "windows-1252",
      ...recovering,
    });
    expect(good!.role === "document" && good!.source!().toString("latin1")).toBe("\xe5,1\n");
    expect(bad).toMatchObject({ role: "failed", bytes: Buffer.of(0xf6, 0x0a) });
  });

  test("PIPE-16 a bad value fails only its own fixed-length record", async () => {
    const file = layout(record("R", positional, field("a", { pos_length: 2 })));
    expect(await split(file, "ab\x01cde", recovering)).toEqual(["R(a=ab)", "line 1: \x01c", "R(a=de)"]);
  });
});

test("PIPE-02 probing looks at the opening tag, or else the first line", () => {
  const probe = (document: typeof row, text: string) => probeFlatFile(Buffer.from(text), { document });
  expect([
    probe(order, "H,1\nX"),
    probe(order, "1,2\n"),
    probe(row, "1,2\n3"),
    probe(row, "<a/>\n"),
    probe(row, "<a/>"),
  ]).toEqual([true, false, true, false, false]);
});

test.each([false, true])("gives out XML while the file is still arriving (split: %s)", async (split) => {
  const chunk = Buffer.from("12345,abcdefghijklmnopqrstuvwxy\n".repeat(2_000));
  let [sent, rows, furthestBehind] = [0, 0, 0];
  function* chunks() {
    for (; sent < 60_000; sent += 2_000) yield chunk;
  }
  for await (const pieces of readFlatFile(chunks(), {
    document: split ? row : csv(fields("a b")),
    split,
    limits: defaultLimits,
  })) {
    furthestBehind = Math.max(furthestBehind, sent - rows);
    for (const piece of pieces) if (piece.role === "document") rows += piece.xml.toString().split("<Row>").length - 1;
  }
  expect(rows).toBe(60_000);
  expect(furthestBehind).toBeLessThan(30_000);
});

test("counts lines across the chunks that it has dropped", async () => {
  const text = `${"1,2\r\n".repeat(100_000)}é,2,3\r\n`;
  await expect(parse(csv(fields("a b")), text, { chunkSize: 4_096 })).rejects.toMatchObject({
    line: 100_001,
    column: 4,
  });
  const failures = (await split(row, "1,2\nbad\n".repeat(1_000), { recoverable: true, chunkSize: 100 })).filter(
    (text) => text.startsWith("line"),
  );
  expect(failures).toEqual(Array.from({ length: 1_000 }, (_, index) => `line ${2 * index + 2}: bad\n`));
});

test("refuses a record that never ends", async () => {
  const limits = { ...defaultLimits, treeBytes: 10_000 };
  await expect(
    parse(csv(fields("a b", quoted)), `1,2\n3,"${"x".repeat(100_000)}`, { limits, chunkSize: 1_000 }),
  ).rejects.toMatchObject({ code: "limit.too-large" });
});
