import { describe, expect, test } from "vitest";
import { findEncoding } from "../../xml/index.ts";
import {
  by,
  csv,
  field,
  fields,
  flatXsd,
  group,
  layout,
  lines,
  many,
  optional,
  parse,
  positional,
  quoted,
  read,
  record,
  write,
  writeBytes,
} from "../test-support/flat-files.ts";
import { compiled } from "../test-support/schemas.ts";
import type { FlatFile } from "./layout.ts";

async function bothWays(file: FlatFile, text: string, expected: string) {
  expect(await read(file, text)).toBe(expected);
  expect(await write(file, await parse(file, text))).toBe(text);
}

const fixed = (info = {}, ...more: string[]) =>
  layout(
    record(
      "File",
      lines,
      record(
        "Part",
        { ...positional, ...many },
        field("code", { pos_length: 6 }),
        field("name", { pos_length: 10 }),
        more,
      ),
    ),
    info,
  );

describe("delimited records", () => {
  test.each([
    ["infix", "1;2"],
    ["prefix", ";1;2"],
    ["postfix", "1;2;"],
  ])("FF-03 %s order", (order, text) =>
    bothWays(layout(record("R", by(";", order), fields("a b"))), text, "R(a=1 b=2)"),
  );

  test("FF-03 FF-05 a tag opens a record, and makes it prefix", () =>
    bothWays(layout(record("R", { ...by("*"), tag_name: "HD" }, fields("a b"))), "HD*1*2", "R(a=1 b=2)"));

  test("FF-02 FF-03 takes the schema's defaults", () => {
    const root = record("R", { child_delimiter_type: "default", child_order: "default" }, fields("a b"));
    const defaults = {
      child_delimiter_type: "hex",
      default_child_delimiter: "0x7C 0x7C",
      default_child_order: "postfix",
    };
    return bothWays(layout(root, defaults), "x|y||2||", "R(a=x|y b=2)");
  });

  test("FF-02 tells a delimiter from a longer one that begins like it", () => {
    const file = layout(
      record("R", by("||"), record("S", { ...by("|"), ...many }, field("a"), fields("b c", optional))),
    );
    return bothWays(file, "1|2|3||4|5|6", "R(S(a=1 b=2 c=3) S(a=4 b=5 c=6))").then(async () => {
      expect(await read(file, "1||4")).toBe("R(S(a=1) S(a=4))");
    });
  });

  test("FF-04 parts repeats by their own delimiter", () => {
    const info = { ...by(","), repeating_delimiter_type: "char", repeating_delimiter: "~" };
    const file = layout(record("R", info, field("a"), field("b", many), field("c")));
    return bothWays(file, "1,~2~3,4~5", "R(a=1 b= b=2 b=3 c=4~5)");
  });

  test("FF-05 tags choose among records, in groups that repeat", () => {
    const line = (name: string, occurs = {}) => record(name, { ...by(","), tag_name: name, ...occurs }, field("v"));
    const body = group(
      "sequence",
      many,
      line("PO"),
      group("choice", { ...optional, ...many }, line("POLINE"), line("NOTE")),
    );
    const text = "PO,1\r\nNOTE,2\r\nPOLINE,3\r\nNOTE,4\r\nPO,5\r\nEND,6\r\n";
    return bothWays(
      layout(record("R", lines, body, line("END"))),
      text,
      "R(PO(v=1) NOTE(v=2) POLINE(v=3) NOTE(v=4) PO(v=5) END(v=6))",
    );
  });

  test("FF-12 a wrap makes delimiters data, and need not be there", async () => {
    const file = csv(fields("a b", quoted));
    await bothWays(file, '"1,5","say ""hi""\r\nnow"\r\n', 'File(Row(a=1,5 b=say "hi"&#xD;\nnow))');
    expect(await read(file, 'x, "y" \n3" nail,\n')).toBe('File(Row(a=x b=y) Row(a=3" nail b=))');
    await expect(parse(file, 'a,b\nc,"d\n')).rejects.toMatchObject({
      line: 2,
      column: 3,
      message: expect.stringContaining('the closing " of b'),
    });
  });

  test("FF-13 an escape makes the next character data", async () => {
    const file = layout(record("R", { ...by(","), escape_char_type: "char", escape_char: "\\" }, fields("a b")));
    await bothWays(file, "1\\,5,c:\\\\d", "R(a=1,5 b=c:\\d)");
    expect(await read(file, "\\x,y\\")).toBe("R(a=x b=y)");
  });

  test.each([
    [true, false, "Rec,,,Val,,"],
    [true, true, "Rec,,,Val"],
    [false, true, "Rec,Val"],
    [false, false, "Rec,Val,,"],
  ])("FF-14 preserve %s, suppress %s", async (preserve, suppress, text) => {
    const info = {
      ...by(","),
      tag_name: "Rec",
      preserve_delimiter_for_empty_data: preserve,
      suppress_trailing_delimiters: suppress,
    };
    const file = layout(record("R", info, fields("a b c d e")));
    expect(await write(file, "<R><a/><b/><c>Val</c><d/><e/></R>")).toBe(text);
    if (preserve) expect(await read(file, text)).toBe("R(a= b= c=Val d= e=)");
  });

  test("FF-15 a missing field keeps its delimiter, and an empty tagged record has none", async () => {
    const file = layout(
      record(
        "R",
        by(";"),
        fields("a b", optional),
        field("c"),
        record("T", { ...by(","), tag_name: "T" }, fields("x y", optional)),
      ),
    );
    expect(await write(file, "<R><a>1</a><c>3</c><T/></R>")).toBe("1;;3;T");
  });

  test("an absent record keeps its place in a line", () =>
    bothWays(
      layout(record("R", by(","), field("a"), record("S", { ...by(":"), ...optional }, fields("x y")), field("b"))),
      "1,,2",
      "R(a=1 b=2)",
    ));

  test.each([
    ["speed", "R(a=1 b=2 c=3 d=4)"],
    ["complexity", "R(a=1 b=2 S(e=3 f=4))"],
  ])("FF-16 optimizes for %s", async (mode, expected) => {
    const root = record(
      "R",
      by(",", "prefix"),
      fields("a b c d", optional),
      record("S", by(",", "infix"), fields("e f")),
    );
    expect(await read(layout(root, { parser_optimization: mode }), ",1,2,3,4")).toBe(expected);
  });

  test("FF-17 looks ahead to leave the last line to an untagged footer", async () => {
    const file = layout(
      record("R", lines, record("Row", { ...by(","), ...many }, fields("a b")), record("Sum", by(","), fields("n t"))),
    );
    expect(await read(file, "1,2\n3,4\n2,6\n")).toBe("R(Row(a=1 b=2) Row(a=3 b=4) Sum(n=2 t=6))");
  });

  test("keeps to occurrence bounds", async () => {
    const file = layout(record("R", by(","), field("a", { minOccurs: 2, maxOccurs: 3 })));
    expect(await read(file, "1,2,3")).toBe("R(a=1 a=2 a=3)");
    await expect(parse(file, "1")).rejects.toThrow(
      'Expected "," and then a in record R, but found the end of the file.',
    );
    await expect(parse(file, "1,2,3,4")).rejects.toMatchObject({ column: 6 });
  });
});

describe("positional records", () => {
  test("FF-06 FF-07 a tag takes no room, and an offset skips it", async () => {
    const tagged = (name: string, offset: number) =>
      record(
        name,
        { ...positional, tag_name: name, tag_offset: 1 },
        field("a", { pos_length: 1 }),
        field("b", { pos_offset: offset, pos_length: 3 }),
      );
    await bothWays(
      layout(record("R", lines, tagged("HD", 2), tagged("LN", 0))),
      "1HDxy \r\n2LNz\r\n",
      "R(HD(a=1 b=xy) LN(a=2 b=LNz))",
    );
    await expect(write(layout(tagged("LN", 0)), "<LN><a/><b>abc</b></LN>")).rejects.toMatchObject({
      code: "flat-file.covers-tag",
    });
  });

  test.each(["count_positions_by_byte", "count_positions_by_bytes"])("FF-08 %s", async (key) => {
    const root = record("R", positional, field("a", { pos_length: 4 }), field("b", { pos_length: 2 }));
    await bothWays(layout(root), "é😀x 12", "R(a=é😀x b=12)");
    await bothWays(layout(root, { [key]: true }), "éx 12", "R(a=éx b=12)");
    expect(await read(layout(root, { [key]: true, codepage: 932 }), findEncoding(932).encode("日本12"))).toBe(
      "R(a=日本 b=12)",
    );
  });

  test("FF-09 FF-11 pads on the side away from the justification", async () => {
    const zeros = { justification: "right", pad_char_type: "char", pad_char: "0", type: "xs:int", pos_length: 4 };
    await bothWays(
      layout(record("R", positional, field("a", zeros), field("b", zeros), field("c", { pos_length: 3 })), {
        pad_char_type: "hex",
        default_pad_char: "0x2E",
      }),
      "01200000x..",
      "R(a=120 b=0 c=x)",
    );
    await bothWays(
      csv([field("a", { min_length_with_pad: 3 }), field("b", { pad_char_type: "none" })]),
      "x  ,y \r\n",
      "File(Row(a=x b=y ))",
    );
  });

  test("FF-10 cuts padding freely, and data only when told to", async () => {
    const file = layout(
      record("R", positional, field("a", { pos_length: 2 }), field("b", { pos_length: 2, justification: "right" })),
    );
    expect(await write(file, "<R><a>x    </a><b>    y</b></R>")).toBe("x  y");
    await expect(write(file, "<R>\n<a>abc</a></R>")).rejects.toMatchObject({
      line: 2,
      message: "Field a of record R: It takes 3 positions, and the field has 2.",
    });
    expect(await write(file, "<R><a>abc</a><b>123</b></R>", { truncate: true })).toBe("ab23");
  });

  test("F3 FF-19 a short line is an error unless the schema allows it", async () => {
    const text = "XY0001Washer    \r\nAB1234Bolt\r\n";
    expect(await read(fixed({ allow_early_termination: true }), text)).toBe(
      "File(Part(code=XY0001 name=Washer) Part(code=AB1234 name=Bolt))",
    );
    await expect(parse(fixed(), text)).rejects.toMatchObject({
      line: 2,
      column: 11,
      message: "Expected 10 positions for name in record Part, but found the end of the line.",
    });
  });

  test("FF-18 FF-19 fields past an early end are empty, or absent", async () => {
    const size = field("size", { pos_length: 2, ...optional });
    const early = { allow_early_termination: true };
    expect(await read(fixed(early, size), "AB1234\n")).toBe("File(Part(code=AB1234 name= size=))");
    expect(await read(fixed({ ...early, early_terminate_optional_fields: true }, size), "AB1234\n")).toBe(
      "File(Part(code=AB1234 name=))",
    );
    expect(await read(fixed({ ...early, generate_empty_nodes: false }, size), "AB1234\n")).toBe(
      "File(Part(code=AB1234))",
    );
    await expect(
      parse(fixed({ early_terminate_optional_fields: true }, size), "AB1234Bolt      \n"),
    ).rejects.toMatchObject({ line: 1 });
  });

  test("a long line is an error, unless spaces make it so", async () => {
    expect(await read(fixed(), "AB1234Bolt         \n")).toBe("File(Part(code=AB1234 name=Bolt))");
    await expect(parse(fixed(), "AB1234Bolt      X\n")).rejects.toMatchObject({ line: 1, column: 17 });
  });

  test("reads records that nothing parts", () =>
    bothWays(
      layout(record("R", positional, record("S", { ...positional, ...many }, fields("a b", { pos_length: 1 })))),
      "1234",
      "R(S(a=1 b=2) S(a=3 b=4))",
    ));
});

describe("values", () => {
  test("FF-18 suppresses empty fields and records", async () => {
    expect(await read(csv(fields("a b"), {}, { suppress_empty_nodes: true }), "1, \n,\n,2\n")).toBe(
      "File(Row(a=1) Row(b=2))",
    );
  });

  test("FF-20 converts dates and letter case", async () => {
    const dates = [
      field("d", { type: "xs:date", datetime_format: "dd/MM/yy" }),
      field("t", { type: "xs:dateTime", datetime_format: "d MMM yyyy h:mm:ss.ff tt zzz" }),
    ];
    const file = csv(dates);
    await bothWays(
      file,
      "29/02/24,3 Jan 2025 12:05:09.50 AM +01:00\r\n",
      "File(Row(d=2024-02-29 t=2025-01-03T00:05:09.50+01:00))",
    );
    await expect(parse(file, ",\n29/02/23,\n")).rejects.toMatchObject({
      code: "flat-file.bad-date",
      line: 2,
      column: 1,
    });
    expect(await write(csv(fields("a"), {}, { case: "upper" }), "<File><Row><a>été</a></Row></File>")).toBe("ÉTÉ\r\n");
  });

  test("FF-21 puts attributes among elements by sequence number", async () => {
    const attribute = (name: string, number: number) => field(name, { sequence_number: number }, "attribute");
    const file = layout(
      record("R", by(","), field("b", { sequence_number: 2 }), attribute("c", 3), attribute("a", 1)),
      {},
      "",
      "urn:t",
    );
    const xml = '<R xmlns="urn:t" a="&quot;1" c="&lt;3"><b xmlns="">&amp;2</b></R>';
    expect(await parse(file, '"1,&2,<3')).toBe(xml);
    expect(await write(file, xml)).toBe('"1,&2,<3');
  });

  test("FF-21 F19 names a restricted character, or one that XML or the code page lacks", async () => {
    const ranges = '<b:restrictedCharacterRanges><b:interval start="0x30" end="0x39"/></b:restrictedCharacterRanges>';
    const file = layout(record("R", by(","), fields("a b")), { codepage: 1252 }, ranges);
    await expect(parse(file, "x,y7")).rejects.toThrow("Field b of record R: It holds U+0037");
    await expect(write(file, "<R><a>7</a></R>")).rejects.toThrow("Field a of record R: It holds U+0037");
    await expect(write(file, "<R><a>Ω</a></R>")).rejects.toThrow("Field a of record R: The character U+03A9");
    await expect(parse(file, "x,\x01")).rejects.toThrow("Field b of record R: The character U+0001");
  });

  test("FF-24 fills in default values", async () => {
    expect(
      await write(csv([field("a", { fallback: "A" }), field("b", { fallback: "B" })]), "<File><Row><a/></Row></File>"),
    ).toBe("A,B\r\n");
  });

  test.each([
    ["<Row><a>1,5</a></Row>", 'It holds ","'],
    ["<Row><a>1\n5</a></Row>", "It holds the end of the line"],
    ["<Row><b/><a/></Row>", "a cannot come after b"],
    ["<Row><z/></Row>", "no place for z"],
    ['<Row z="1"/>', "no place for the attribute z"],
    ["<Row>text</Row>", "holds text of its own"],
  ])("refuses to write %j, which would be lost or misread", async (row, reason) => {
    await expect(write(csv(fields("a b")), `<File>${row}</File>`)).rejects.toThrow(reason);
  });
});

describe("files as they are saved", () => {
  const file = csv(fields("a b"));

  test.each(["1,2\n3,4\n", "1,2\r\n3,4", "1,2\n  \n3,4\n ", "\r\n1,2\n\n\n3,4\r\n\r\n", "\ufeff1,2\r\n3,4\r\n\x1a"])(
    "FF-26 reads %j as a clean file",
    async (text) => {
      expect(await read(file, text)).toBe("File(Row(a=1 b=2) Row(a=3 b=4))");
    },
  );

  test("FF-26 reads CRLF where the schema says LF, and writes the schema's", async () => {
    const unix = layout(record("R", by("\n", "infix"), field("a", many)));
    expect(await write(unix, await parse(unix, "1\r\n2\r\n"))).toBe("1\n2");
  });

  test("keeps an empty line that the schema gives a meaning", () =>
    bothWays(
      layout(
        record("R", lines, record("G", { ...lines, ...many }, record("S", { ...by(","), ...many }, fields("a b")))),
      ),
      "1,2\r\n\r\n3,4\r\n\r\n",
      "R(G(S(a=1 b=2)) G(S(a=3 b=4)))",
    ));

  test("F2 FF-25 decodes by the mark, else the charset, else the code page", async () => {
    const western = csv(fields("a b"), {}, { codepage: 1252 });
    const bytes = Buffer.from("Malm\xf6,\x80\r\n", "latin1");
    expect(await read(western, bytes)).toBe("File(Row(a=Malmö b=€))");
    expect(await writeBytes(western, await parse(western, bytes))).toEqual(bytes);
    expect(await read(western, "Malmö,€", { charset: "utf-8" })).toBe("File(Row(a=Malmö b=€))");
    expect(await read(western, Buffer.from("\ufeffMalmö,€", "utf16le"), { charset: "utf-8", chunkSize: 1 })).toBe(
      "File(Row(a=Malmö b=€))",
    );
    await expect(parse(file, bytes)).rejects.toMatchObject({
      code: "encoding.bad-bytes",
      line: 1,
      hint: expect.stringContaining("codepage"),
    });
  });

  test.each([false, true])("F4 never reports success with data left over (split: %s)", async (split) => {
    await expect(parse(file, "1,2\r\n3,4\r\n5,6\r\nEND OF REPORT\r\n", { split })).rejects.toMatchObject({
      code: "flat-file.unexpected",
      line: 4,
    });
  });

  test("names another delimiter or line end as the cause", async () => {
    await expect(parse(file, "1,2\r3,4\r")).rejects.toMatchObject({ hint: expect.stringContaining("carriage return") });
    await expect(parse(file, "1;2\n")).rejects.toMatchObject({ hint: expect.stringContaining('separated by ";"') });
  });
});

test.each([
  ["FF-01 a delimited record in a positional one", record("R", positional, record("S", by(","), field("a")))],
  ["FF-07 a positional field with no length", record("R", positional, field("a"))],
  ["FF-02 bad hexadecimal", record("R", { ...lines, child_delimiter: "CRLF" }, field("a"))],
  ["FF-02 a delimiter that is too long", record("R", by("-".repeat(101)), field("a"))],
])("%s is a finding", (_, root) => {
  expect(compiled(flatXsd(root)).findings).toMatchObject([
    { code: "flat-file.bad-layout", kind: "invalid", file: "Main.xsd", line: expect.any(Number) },
  ]);
});
