import fc from "fast-check";
import { expect, test } from "vitest";
import { WaybillError } from "../base/index.ts";
import { parseFilter } from "./filter-parser.ts";

const declared = {
  Total: { type: "number" },
  Due: { type: "dateTime" },
  Zip: { type: "text" },
  Pin: { sensitive: true },
};
const parse = (text) => parseFilter(text, (name) => ({ key: name, ...declared[name] }));
const names = (text) => parse(text).map((group) => group.map((term) => term.property).join(""));

function failure(text) {
  try {
    parse(text);
  } catch (error) {
    return error;
  }
  throw new Error(`${text} was accepted`);
}

test("MB-03 `and` binds tighter than `or`, and parentheses are multiplied out", () => {
  expect(names("a exists or b exists AND c exists")).toEqual(["a", "bc"]);
  expect(names("(a exists or b exists) and (exists c or d == 1)")).toEqual(["ac", "ad", "bc", "bd"]);
});

test.each(["==", "!=", "<", "<=", ">", ">=", "&"])("MB-04 reads %s", (operator) => {
  expect(parse(`Total${operator}4`)).toEqual([[{ property: "Total", operator, type: "number", value: 4 }]]);
});

test.each([
  ['Total == "12.50"', "number", 12.5],
  ["Zip == 01234", "text", "01234"],
  ['Due < "2025-01-31T13:00:00+01:00"', "dateTime", "2025-01-31T12:00:00.0000000Z"],
  ["Other > -1.5", "number", -1.5],
  ["Other == true", "boolean", true],
  ["Other >= 2025-01-31T12:00:00Z", "dateTime", "2025-01-31T12:00:00.0000000Z"],
  [`Other == 'it''s "C:\\in" or not'`, "text", `it's "C:\\in" or not`],
])("MB-05 the constant of %s takes the declared type, or else its own", (text, type, value) => {
  expect(parse(text)[0][0]).toMatchObject({ type, value });
});

test("a property may be named by its namespace", () => {
  expect(names("http://example.org/p#Region exists")).toEqual(["http://example.org/p#Region"]);
});

test.each([
  ['Region = "EU"', 8, "Write `==`."],
  ["Region == EU", 11, "Put text in quotes."],
  ["a == 1 && b == 2", 8, "Write `and`."],
  ['Region == "EU', 11, "never closed"],
  ["(a exists", 10, "the filter ends"],
  ["not a exists", 1, "no `not`"],
  ['a exists and Total == "many"', 14, "Total must be compared with a number"],
  ["Total & 1.5", 1, "whole number"],
  ["Pin exists", 1, "sensitive"],
  ["", 1, "the name of a property"],
])("refuses %s at its column", (text, column, words) => {
  const error = failure(text);
  expect(error.column).toBe(column);
  expect(`${error.message} ${error.hint}`).toContain(words);
});

test("refuses a filter that multiplies out, or nests, past the limit", () => {
  expect(failure(Array(40).fill("(a exists or b exists)").join(" and ")).code).toBe("filter.too-large");
  expect(failure("(".repeat(100_000)).message).toContain("nested");
});

test("the groups mean what the expression means", () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      fc
        .constantFrom(..."abcde".split(""))
        .map((name) => ({ text: `${name} exists`, holds: (present) => present.includes(name) })),
      fc.tuple(tie("expression"), fc.constantFrom("and", "or"), tie("expression")).map(([left, word, right]) => ({
        text: `(${left.text} ${word} ${right.text})`,
        holds: (present) => [left, right][word === "and" ? "every" : "some"]((side) => side.holds(present)),
      })),
    ),
  }));
  fc.assert(
    fc.property(expression, fc.subarray("abcde".split("")), ({ text, holds }, present) => {
      expect(parse(text).some((group) => group.every((term) => present.includes(term.property)))).toBe(holds(present));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any text gives a filter or one of our errors", () => {
  const piece = fc.constantFrom(
    "a",
    "Total",
    " ",
    "(",
    ")",
    "==",
    "<",
    "&",
    '"',
    "'",
    "1",
    " and ",
    " or ",
    " exists",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        return parse(pieces.join("")).length > 0;
      } catch (error) {
        return error instanceof WaybillError;
      }
    }),
    { seed: 1, numRuns: 2_000 },
  );
});
