import { expect, test, vi } from "vitest";
import { handlerOf, localServices, systemClock, WaybillError } from "../../base/index.ts";
import { lookUpRow } from "../../databases/index.ts";
import { functoid } from "../test-support/drawing.ts";
import { compile, mapped, type Project } from "../test-support/running.ts";

const clock = { ...systemClock, now: () => Date.UTC(2024, 1, 29, 23, 5, 9) };

/** Through String Concatenate, because a logical functoid linked straight to a node is a condition. */
async function resultOf(name: string, inputs: string[]) {
  const links = { "/T/X": functoid("String Concatenate", functoid(name, ...inputs)) };
  return mapped({ links, options: 'method="text"' }, "<S/>", { clock });
}

const cases: [string, string, string[], string][] = [
  ["MAP-28", "Addition", ["0.1", "0.2"], "0.3"],
  ["MAP-28", "Addition", [" 1,000.5 ", "1e2", "+1"], "1101.5"],
  ["MAP-28", "Addition", ["", "1"], ""],
  ["MAP-28", "Division", ["1", "3"], "0.333333333333333"],
  ["MAP-28", "Multiplication", ["1e10", "1e10"], "1E+20"],
  ["MAP-28", "Division", ["1", "200000"], "5E-06"],
  ["MAP-28", "Multiplication", ["-1", "0"], "0"],
  ["MAP-29", "Subtraction", ["10", "1", "2"], "7"],
  ["MAP-29", "Multiplication", ["2", "x"], ""],
  ["MAP-29", "Maximum Value", ["2", "10", "-3"], "10"],
  ["MAP-29", "Minimum Value", ["2", "10", "-3"], "-3"],
  ["MAP-29", "Division", ["1", "0"], ""],
  ["MAP-29", "Modulo", ["1", "0"], ""],
  ["MAP-30", "Modulo", ["-7", "3"], "-1"],
  ["MAP-30", "Round", ["1.5"], "2"],
  ["MAP-30", "Round", ["4.5"], "4"],
  ["MAP-30", "Round", ["1.125", "2"], "1.12"],
  ["MAP-30", "Round", ["1", "-1"], ""],
  ["MAP-31", "Integer", ["1.9"], "1"],
  ["MAP-31", "Integer", ["-1.5"], "-2"],
  ["MAP-31", "Integer", ["2147483648"], ""],
  ["MAP-32", "Absolute Value", ["-2.5"], "2.5"],
  ["MAP-32", "Square Root", ["2.25"], "1.5"],
  ["MAP-32", "Square Root", ["-1"], ""],
  ["MAP-32", "Sine", ["1"], "0.841470984807897"],
  ["MAP-32", "Cosine", ["1"], "0.54030230586814"],
  ["MAP-32", "Tangent", ["1"], "1.5574077246549"],
  ["MAP-32", "Arc Tangent", ["1"], "0.785398163397448"],
  ["MAP-32", "10^n", ["3"], "1000"],
  ["MAP-32", "Natural Exponential Function", ["1"], "2.71828182845905"],
  ["MAP-32", "Natural Logarithm", ["0"], ""],
  ["MAP-32", "Common Logarithm", ["1000"], "3"],
  ["MAP-32", "X^Y", ["2", "10"], "1024"],
  ["MAP-32", "Base-Specified Logarithm", ["8", "2"], "3"],
  ["MAP-32", "Base-Specified Logarithm", ["8", "1"], ""],
  ["MAP-33", "String Extract", ["abcde", "2", "3"], "bc"],
  ["MAP-33", "String Extract", ["abcde", "4", "9"], "de"],
  ["MAP-33", "String Extract", ["abcde", "0", "2"], ""],
  ["MAP-33", "String Extract", ["abcde", "3", "2"], ""],
  ["MAP-33", "String Find", ["abcde", "cd"], "3"],
  ["MAP-33", "String Find", ["abcde", "C"], "0"],
  ["MAP-34", "String Left", ["abc", "2.9"], "ab"],
  ["MAP-34", "String Left", ["abc", "-1"], ""],
  ["MAP-34", "String Right", ["abc", "9"], "abc"],
  ["MAP-34", "String Right", ["abc", "0"], ""],
  ["MAP-34", "String Right", ["abc", "x"], ""],
  ["MAP-35", "String Concatenate", ["a", " ", "b"], "a b"],
  ["MAP-35", "Size", ["a😀"], "3"],
  ["MAP-35", "String Left Trim", [" \t\u00a0a "], "a "],
  ["MAP-35", "String Right Trim", [" a\t\n"], " a"],
  ["MAP-35", "Uppercase", ["iß"], "Iß"],
  ["MAP-35", "Lowercase", ["IÄ"], "iä"],
  ["MAP-36", "Equal", ["1.0", "01"], "true"],
  ["MAP-36", "Equal", ["True", "true"], "false"],
  ["MAP-36", "Not Equal", ["", "0"], "true"],
  ["MAP-36", "Greater Than", ["10", "9"], "true"],
  ["MAP-36", "Greater Than", ["10", "9x"], "false"],
  ["MAP-36", "Greater Than or Equal To", ["2", "2.0"], "true"],
  ["MAP-36", "Less Than", ["Z", "a"], "true"],
  ["MAP-36", "Less Than or Equal To", ["b", "a"], "false"],
  ["MAP-37", "Logical AND", [" TRUE ", "0.5", "true"], "true"],
  ["MAP-37", "Logical OR", ["yes", "-1", "False"], "false"],
  ["MAP-37", "Logical NOT", [""], "true"],
  ["MAP-38", "Logical Numeric", ["1,2e3"], "true"],
  ["MAP-38", "Logical Numeric", ["0x10"], "false"],
  ["MAP-38", "Logical Date", ["29 February 2024"], "true"],
  ["MAP-38", "Logical Date", ["2023-02-29"], "false"],
  ["MAP-38", "Logical String", [" "], "true"],
  ["MAP-38", "Logical String", [""], "false"],
  ["MAP-39", "Add Days", ["2024-02-28T10:00:00", "2.9"], "2024-03-01"],
  ["MAP-39", "Add Days", ["03/01/2024", "-1"], "2024-02-29"],
  ["MAP-39", "Add Days", ["soon", "1"], ""],
  ["MAP-39", "Add Days", ["9999-12-31", "1"], ""],
  ["MAP-40", "ASCII to Character", ["65"], "A"],
  ["MAP-40", "ASCII to Character", ["200"], ""],
  ["MAP-40", "Character to ASCII", ["AB"], "65"],
  ["MAP-40", "Hexadecimal", ["255"], "FF"],
  ["MAP-40", "Hexadecimal", ["-1"], "FFFFFFFF"],
  ["MAP-40", "Octal", ["8"], "10"],
  ["MAP-40", "Octal", ["x"], ""],
];

test.each(cases)("%s %s of %j is %j", async (_, name, inputs, expected) => {
  expect(await resultOf(name, inputs)).toBe(expected);
});

test("MAP-37 AND, OR and NOT combine other logical functoids", async () => {
  const [yes, no] = [functoid("Equal", "a", "a"), functoid("Logical Numeric", "a")];
  const either = functoid("Logical OR", yes, no);
  const results = [functoid("Logical AND", either, no), functoid("Logical AND", either, functoid("Logical NOT", no))];
  expect(await mapped({ links: { "/T/X": functoid("String Concatenate", ...results) } }, "<S/>")).toBe(
    "<T><X>falsetrue</X></T>",
  );
});

test("MAP-38 Logical Existence is true of an empty node", async () => {
  const map = {
    from: "S{A?}",
    links: { "/T/X": functoid("String Concatenate", functoid("Logical Existence", "/S/A")) },
  };
  expect([await mapped(map, "<S><A/></S>"), await mapped(map, "<S/>")]).toEqual([
    "<T><X>true</X></T>",
    "<T><X>false</X></T>",
  ]);
});

test("MAP-39 dates and times are local", async () => {
  const local = new Date(clock.now() - new Date(clock.now()).getTimezoneOffset() * 60_000).toISOString();
  const results = await Promise.all(["Date", "Time", "Date and Time"].map((name) => resultOf(name, [])));
  expect(results).toEqual([local.slice(0, 10), local.slice(11, 19), local.slice(0, 19)]);
});

test("MAP-22 Assert fires only when asserts are on", async () => {
  const map = { links: { "/T/X": functoid("Assert", functoid("Logical Numeric", "/S/A"), "A is no number", "/S/A") } };
  expect(await mapped(map, "<S><A>x</A></S>")).toBe("<T><X>x</X></T>");
  expect(await mapped(map, "<S><A>1</A></S>", { asserts: true })).toBe("<T><X>1</X></T>");
  await expect(mapped(map, "<S><A>x</A></S>", { asserts: true })).rejects.toThrow(
    /Assert functoid 1 .* \/T\/X: .*A is no number/,
  );
});

const lookup = functoid("Database Lookup", "/S/A", "Server=crm", "Customers", "Id");
const customers: Project = {
  to: "T{@Name @City @Error}",
  links: {
    "/T/@Name": functoid("Value Extractor", lookup, "name"),
    "/T/@City": functoid("Value Extractor", lookup, "City"),
    "/T/@Error": functoid("Error Return", lookup),
  },
};

function lookingUp() {
  const answer = vi.fn(({ value }) => {
    if (value === "down") throw new WaybillError("database.unreachable", { message: "No answer." });
    if (value === "text") throw new WaybillError("database.bad-value", { message: "Not a number." });
    return { columns: [{ name: "Name" }, { name: "City" }], rows: value === "1" ? [["Ada", null]] : [] };
  });
  return { answer, services: localServices([handlerOf(lookUpRow, answer)]) };
}

test("MAP-41 Database Lookup asks once for a row, and gives its columns or its error", async () => {
  const { answer, services } = lookingUp();
  const run = (id: string) => mapped({ ...customers, services }, `<S><A>${id}</A></S>`);
  expect(await run("1")).toBe('<T Name="Ada" City="" Error=""/>');
  expect(answer.mock.calls.map(([asked]) => asked)).toEqual([
    { database: "Server=crm", table: "Customers", column: "Id", value: "1" },
  ]);
  expect(await run("2")).toBe('<T Name="" City="" Error=""/>');
  expect(await run("down")).toBe('<T Name="" City="" Error="No answer."/>');
});

test("MAP-41 an outage never passes for a missing row in a map without Error Return", async () => {
  const project = {
    to: "T{@Name}",
    links: { "/T/@Name": functoid("Value Extractor", lookup, "Name") },
    ...lookingUp(),
  };
  await expect(mapped(project, "<S><A>down</A></S>")).rejects.toMatchObject({ code: "database.unreachable" });
  expect(await mapped(project, "<S><A>text</A></S>")).toBe('<T Name=""/>');
});

test("MAP-41 with no database a lookup fails in spite of Error Return, unless a stand-in answers", async () => {
  await expect(mapped(customers, "<S/>")).rejects.toMatchObject({ code: "service.unavailable" });
  const standIns = { 524: (id: string, _: string, table: string) => ({ Name: `${table} ${id}` }) };
  expect(await mapped({ ...customers, standIns }, "<S><A>1</A></S>")).toContain('Name="Customers 1"');
});

test("MAP-42 a cross-reference functoid needs a stand-in, like any whose code is outside the map", async () => {
  const map = { links: { "/T/X": functoid("5003", "Country", "Crm", "/S/A") } };
  expect((await compile(map)).findings).toMatchObject([{ kind: "needs-code", symbol: "5003" }]);
  const standIns = { 5003: (...inputs: string[]) => inputs.join("/") };
  expect(await mapped({ ...map, standIns }, "<S><A>SE</A></S>")).toBe("<T><X>Country/Crm/SE</X></T>");
});
