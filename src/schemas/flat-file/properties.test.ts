import fc from "fast-check";
import { expect, test } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { escapeText } from "../../xml/index.ts";
import {
  by,
  field,
  fields,
  group,
  layout,
  lines,
  many,
  optional,
  parse,
  piecesOf,
  positional,
  quoted,
  record,
  write,
} from "../test-support/flat-files.ts";

const seed = 20_240_517;
const textOf = (alphabet: string, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...Array.from(alphabet)), maxLength });

const protections = {
  wrap: { field: quoted, record: {} },
  escape: { field: {}, record: { escape_char_type: "char", escape_char: "\\" } },
  both: { field: quoted, record: { escape_char_type: "char", escape_char: "\\" } },
};

test("write then parse gives the same document, however the file is cut into chunks", async () => {
  const value = textOf('ab é😀,;|¤"\\<&\r\n\t', 6);
  const delimitedLine = fc
    .tuple(value, value, value)
    .map(([a, b, c]) => `<D><a>${escapeText(a)}</a><S><b>${escapeText(b)}</b><c>${escapeText(c)}</c></S></D>`);
  const positionalLine = textOf("xé😀,<", 4).map((text) => `<P><p>${escapeText(text)}</p></P>`);
  const settings = fc.record({
    protection: fc.constantFrom(...Object.values(protections)),
    outer: fc.constantFrom(",", "||", "¤"),
    orders: fc.array(fc.constantFrom("infix", "prefix", "postfix"), { minLength: 3, maxLength: 3 }),
    suppress: fc.boolean(),
    chunkSize: fc.integer({ min: 1, max: 40 }),
  });
  const property = fc.asyncProperty(
    settings,
    fc.array(fc.oneof(delimitedLine, positionalLine), { minLength: 1 }),
    async ({ protection, outer, orders, suppress, chunkSize }, rows) => {
      const cell = { ...protection.field, pad_char_type: "none" };
      const inner = record("S", { ...by(";", orders[2]), ...protection.record }, fields("b c", cell));
      const delimited = record(
        "D",
        { ...by(outer, orders[1]), ...protection.record, tag_name: "D", suppress_trailing_delimiters: suppress },
        field("a", cell),
        inner,
      );
      const fixed = record("P", { ...positional, tag_name: "P" }, field("p", { pos_offset: 1, pos_length: 4 }));
      const file = layout(record("R", { ...lines, child_order: orders[0] }, group("choice", many, delimited, fixed)));
      const xml = `<R>${rows.join("")}</R>`;
      expect(await parse(file, await write(file, xml), { chunkSize })).toBe(xml);
    },
  );
  await fc.assert(property, { seed, numRuns: 400 });
});

const occurs = fc.constantFrom({}, optional, many, { ...optional, ...many }, { minOccurs: 2, maxOccurs: 3 });
const { node } = fc.letrec<{ node: string }>((tie) => {
  const children = fc.array(tie("node"), { minLength: 1, maxLength: 3 });
  const info = fc.record({
    delimiter: fc.constantFrom(",", ";", "\r\n", ""),
    order: fc.constantFrom("infix", "prefix", "postfix"),
    tag: fc.constantFrom(undefined, undefined, "T"),
  });
  return {
    node: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(occurs, fc.constantFrom({}, quoted)).map(([count, wrap]) => field("f", { ...count, ...wrap })),
      occurs.map((count) => record("p", { ...positional, ...count }, field("f", { pos_length: 2 }))),
      fc
        .tuple(occurs, info, children)
        .map(([count, { delimiter, order, tag }, inner]) =>
          record("r", { ...by(delimiter, order), tag_name: tag, ...count }, inner),
        ),
      fc
        .tuple(fc.constantFrom("sequence", "choice"), occurs, children)
        .map(([kind, count, inner]) => group(kind, count, ...inner)),
    ),
  };
});

test("no schema and input hang the parser, lose data, or depend on where chunks end", async () => {
  const property = fc.asyncProperty(
    node,
    textOf('xxx,,;T"\n', 60),
    fc.integer({ min: 1, max: 9 }),
    fc.boolean(),
    async (child, text, chunkSize, recoverable) => {
      const file = layout(record("R", lines, child));
      const outcome = (size: number) =>
        piecesOf(file, text, { split: recoverable, recoverable, chunkSize: size }).then(
          (pieces) => pieces.map((piece) => (piece.role === "failed" ? piece.bytes : piece.xml).toString()).join(""),
          (error) => {
            if (recoverable || !(error instanceof WaybillError)) throw error;
            return error.line;
          },
        );
      const whole = await outcome(Infinity);
      expect(await outcome(chunkSize)).toBe(whole);
      if (typeof whole === "string")
        expect(whole.replace(/xmlns|&#x/g, "").split("x").length).toBe(text.split("x").length);
    },
  );
  await fc.assert(property, { seed, numRuns: 600 });
});

test("ambiguity does not take exponential time", async () => {
  const alternating = Array.from({ length: 60 }, (_, index) => field(`f${index}`, index % 2 ? optional : {}));
  const wide = layout(record("R", by(","), alternating));
  expect(await parse(wide, Array(35).fill("x").join(","))).toContain("<f58>x</f58></R>");
  await expect(parse(wide, Array(61).fill("x").join(","))).rejects.toMatchObject({ column: 120 });

  const nested = layout(
    record(
      "R",
      lines,
      group("sequence", many, group("sequence", many, record("Row", { ...by(","), ...many }, fields("a b")))),
    ),
  );
  await expect(parse(nested, `${"1,2\n".repeat(20_000)}bad\n`)).rejects.toMatchObject({ line: 20_001 });
});
