import { describe, expect, test } from "vitest";
import { defaultLimits, describeError } from "../../base/index.ts";
import { elementsIn, flatFileOf, validatorFor, type ComplexType } from "../index.ts";
import { brief, parse, piecesOf, write } from "../test-support/flat-files.ts";
import { schemaOf } from "../test-support/schemas.ts";
import { inferSchema, type InferOptions } from "./infer.ts";

async function infer(sample: string | Buffer, options: Partial<InferOptions> = {}) {
  const { schema: text, notes } = await inferSchema(Buffer.from(sample), {
    name: "stock.txt",
    namespace: "",
    ...options,
  });
  const schema = schemaOf(text);
  const read = (input: string | Buffer, how = {}) => parse(flatFileOf(schema.documents[0]!), input, how);
  const violations = async (xml: string) =>
    (await validatorFor(schema)).violations(Buffer.from(xml), defaultLimits).map(describeError);
  return { text, notes, schema, read, violations };
}

/** The rows of a sample, as its own schema reads them. They must also be valid. */
async function rowsOf(sample: string | Buffer, options?: Partial<InferOptions>) {
  const { read, violations } = await infer(sample, options);
  const xml = await read(sample);
  expect(await violations(xml)).toEqual([]);
  return xml.match(/<Row>.*?<\/Row>/gs)!.map(brief);
}

describe("delimited files", () => {
  const expected = ["Row(Code=007 ItemName=Bolt, zinc Qty=12)", "Row(Code=120 ItemName=Mutter Qty=)"];

  test.each([
    ["commas", 'Code,Item name,Qty\r\n007,"Bolt, zinc",12\r\n120,Mutter,\r\n'],
    ["semicolons", "Code;Item name;Qty\n007;Bolt, zinc;12\n120;Mutter;"],
    [
      "tabs in UTF-16",
      Buffer.from("\ufeffCode\tItem name\tQty\r\n007\tBolt, zinc\t12\r\n120\tMutter\t\r\n", "utf16le"),
    ],
    ["quotes everywhere", '"Code","Item name","Qty"\n"007","Bolt, zinc","12"\n"120","Mutter",""\n'],
    ["a sep= line", "sep=|\nCode|Item name|Qty\n007|Bolt, zinc|12\n120|Mutter|\n"],
    [
      "titles and a footer",
      "Stock list\nMay, by code\n\nCode;Item name;Qty\n007;Bolt, zinc;12\n\n120;Mutter;\nTotal: 2 rows\n",
    ],
    ["a spreadsheet's padding", "Stock list;;\n;;\nCode;Item name;Qty\n007;Bolt, zinc;12\n;;\n120;Mutter;\n;;\n"],
    ["a row of totals", "Code;Item name;Qty\n007;Bolt, zinc;12\n120;Mutter;\nTotal;;12\n"],
    ["spaces after the commas", 'Code, Item name, Qty\n007, "Bolt, zinc", 12\n120, Mutter, \n'],
    ["short rows", "Code;Item name;Qty\n007;Bolt, zinc;12\n120;Mutter\n"],
  ])("with %s", async (_, sample) => expect(await rowsOf(sample)).toEqual(expected));

  test("types a column only as far as it is certain", async () => {
    const sample =
      "Zip;N;Price;Day;When;Either;Local\n01234;1;1.5;2024-05-17;17.05.2024 08:30;01/02/2024;1,5\n98765;-2;2;2024-05-18;01.06.2024 17:00;03/04/2024;2\n";
    const { schema, notes } = await infer(sample);
    const row = elementsIn((schema.elements[0]!.type as ComplexType).content).at(-1)!;
    expect(elementsIn((row.type as ComplexType).content).map(({ type }) => type.name!.name)).toEqual([
      "string",
      "int",
      "decimal",
      "date",
      "dateTime",
      "string",
      "string",
    ]);
    expect(notes.join("\n")).toMatch(
      /Either stays text, as its dates could be dd\/MM\/yyyy or MM\/dd\/yyyy[^]*Local stays text/,
    );
    expect((await rowsOf(sample))[0]).toContain("When=2024-05-17T08:30:00");
  });

  test("names columns that have no heading, or the same one", async () => {
    expect(await rowsOf("1,a\n2,b\n")).toEqual(["Row(Column1=1 Column2=a)", "Row(Column1=2 Column2=b)"]);
    expect(await rowsOf("a,,a,<2nd>\n1,2,3,4\n")).toEqual(["Row(A=1 Column2=2 A2=3 _2nd=4)"]);
    expect(await rowsOf("a,b\nc,d\n", { header: false })).toHaveLength(2);
  });

  test("looks at only the start of a long file, and says so", async () => {
    const { notes } = await infer(`N,Text\n${`1,"${"x".repeat(9_990)}\ny"\n`.repeat(500)}`);
    expect(notes).toContain("Only the first 400 rows were looked at.");
  });

  test("its schema refuses a file whose columns have moved", async () => {
    const { read } = await infer("Net,Gross\n1,2\n");
    await expect(read("Gross,Net\n2,1\n")).rejects.toThrow('Expected the heading "Net"');
  });

  test.each([
    ["empty rows", "Code;Größe\n;\nA;1\n ; \n;"],
    ["quoted headings", '"Code";"Größe"\r\n"A";"1"\r\n'],
    ["retyped headings", ";\nCODE ; größe\nA;1\n"],
  ])("its schema reads a later file with %s as it does the sample", async (_, later) => {
    const sample = "Code;Größe\r\nA;1\r\n";
    const { read } = await infer(sample);
    for (const chunkSize of [1, Infinity]) expect(await read(later, { chunkSize })).toBe(await read(sample));
  });

  test.each([
    ['Line 1, column 8: Expected the heading "Größe; cm"', '"a, b";Size\nA;1\n'],
    ["The headings are on line 3", 'Stock;\n;\n"a, b";"Größe; cm"\nA;1\n'],
    ["looks like UTF-8", '"a, b";"GrÃ¶ÃŸe; cm"\nA;1\n'],
    ["more fields than the schema", '"a, b";"Größe; cm"\nA;1;2\n'],
    ['Line 2, column 1: Expected the closing " of AB', '"a, b";"Größe; cm"\n"A;1\nB;2\n"C";3\n'],
  ])("its schema says of a later file: %s", async (cause, later) => {
    const { read } = await infer('"a, b";"Größe; cm"\nA;1\n', { delimiter: ";" });
    expect(await read(later).catch(describeError)).toContain(cause);
  });

  test("says which lines it takes not to be data", async () => {
    const { notes } = await infer("H|PO1\nL|A|1|2.5\nL|B|2|3.5\nL|C|1|1.0\nT|3\n");
    expect(notes.join("\n")).toMatch(/first line is taken as a title[^]*line 5 on is taken as a footer/);
  });

  test("with split, gives a root for a row, and others for what stands around the rows", async () => {
    const { schema, notes } = await infer("Stock\nCode;Qty\nA;1\nTotal;1\n", { split: true });
    const [document, header, trailer] = schema.documents.map(flatFileOf);
    expect(notes.at(-1)).toContain("header: Stock.xsd#StockHeader, trailer: Stock.xsd#StockTrailer");
    const options = { header, trailer, split: true, recoverable: true };
    const rows = async (text: string) =>
      (await piecesOf(document!, text, options)).flatMap((piece) =>
        piece.role === "failed" ? piece.bytes.toString() : piece.role === "document" ? brief(piece.xml.toString()) : [],
      );
    const [b, d] = ["Stock(Row(Code=B Qty=2))", "Stock(Row(Code=D Qty=4))"];
    expect(await rows('Code;Qty\n"A;1\nB;2\n;\n"D";4\nE\nTotal;7\n')).toEqual(['"A;1\n', b, d, "E\n"]);
    expect(await rows("Code;Qty\nB;2\nE\n;\n")).toEqual([b, "E\n;\n"]);
  });

  test.each([
    ["--charset", Buffer.from("Ort,N\nMalm\xf6,1\n", "latin1")],
    ["Save the sheet as CSV", Buffer.from("PK\x03\x04")],
    ["Line 4: This row has 3 cells", "a,b\n1,2\n3,4\n5,6,7\n"],
    ["empty", "\n"],
    ["--widths", "AB1234Bolt\nCD5678Nut\n"],
  ])("says %s", async (advice, sample) => expect(await infer(sample).catch(describeError)).toContain(advice));
});

describe("fixed-width files", () => {
  const expected = ["Row(Code=A1 HomeTown=New York Qty=5)", "Row(Code=B22 HomeTown=San Remo Qty=120)"];

  test.each([
    ["a header", "Code  Home town   Qty\nA1    New York      5\nB22   San Remo    120\n"],
    [
      "a title, a ruler and a footer",
      "Stock\nCode Home town  Qty\n---- --------- ----\nA1   New York     5\nB22  San Remo   120\n\n(2 rows)\n",
    ],
    [
      "a footer that opens with a number",
      "Code  Home town   Qty\nA1    New York      5\nB22   San Remo    120\n\n2 rows\n",
    ],
  ])("with %s", async (_, sample) => expect(await rowsOf(sample)).toEqual(expected));

  test("a right-justified column before a left-justified one has no spaces, and is written back in place", async () => {
    const sample = "Code  Qty   Note\nA1      5   late\nB22   120   ok  \n";
    const { read, schema } = await infer(sample);
    expect(await read(sample)).toContain("<Qty>5</Qty>");
    expect(await write(flatFileOf(schema.documents[0]!), await read(sample))).toBe(sample);
  });

  test("leaves a number room to grow to the left", async () => {
    const { read } = await infer("Name      Qty\nBolt        5\nWasher    120\n");
    expect(brief(await read("Name      Qty\nNut     12000\n"))).toContain("Row(Name=Nut Qty=12000)");
  });

  test("names the widths that it assumes, and widths that fall short", async () => {
    const sample = "000123Anna  SEK\n000124Bob   EUR\n";
    expect((await infer(sample)).notes).toEqual([expect.stringContaining("taken to be 12,3")]);
    await expect(infer(sample, { widths: [6, 6] })).rejects.toThrow("15 characters, and the widths add up to 12");
  });

  test("with given widths and trimmed lines", async () => {
    expect(await rowsOf("AB1234Bolt\nCD5678Washer\n", { widths: [6, 10], header: false })).toEqual([
      "Row(Column1=AB1234 Column2=Bolt)",
      "Row(Column1=CD5678 Column2=Washer)",
    ]);
  });
});

test("an XML sample is valid against its schema, and a wrong document is not", async () => {
  const sample = `<o:Order xmlns:o="urn:o" xmlns:x="urn:x" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" x:trace="1">
    <Line n="1"><Qty>2</Qty><Price currency="EUR">1.5</Price></Line>
    <Line n="2" gift="true"><Note>a <b>b</b></Note><Qty xsi:nil="true"/><Price currency="EUR"/></Line>
    <o:Log><In/><Out/><In/></o:Log><x:Signature/></o:Order>`;
  const { violations } = await infer(sample);
  expect(await violations(sample)).toEqual([]);
  expect(await violations(sample.replace(">2<", ">two<").replace(' n="1"', ""))).toHaveLength(2);
});

test("a JSON sample gives a JSON Schema", async () => {
  const sample =
    '{"day": "2024-05-17", "lines": [{"qty": 1, "note": null}, {"qty": 2, "note": "x", "__proto__": true}]}';
  const { schema } = await inferSchema(Buffer.from(sample), { name: "order.json" });
  expect(JSON.parse(schema)).toMatchObject({
    title: "Order",
    required: ["day", "lines"],
    properties: {
      day: { type: "string", format: "date" },
      lines: { items: { required: ["qty", "note"], properties: { note: { type: ["string", "null"] } } } },
    },
  });
  await expect(inferSchema(Buffer.from('{\n"a": 1,\n}'), { name: "bad.json" })).rejects.toMatchObject({
    code: "json.malformed",
    line: 3,
  });
});
