import { describe, expect, test } from "vitest";
import { compileXPath, parseTree } from "../index.ts";

const tree = parseTree(
  `<r xmlns:p="urn:p" xml:lang="en-GB"><a n="1">x<![CDATA[y]]></a><a n="2"/><p:a n="3">é</p:a></r>`,
);
const valueOf = (text) => compileXPath(text, { namespaces: new Map([["q", "urn:p"]]) }).string(tree);

test.each([
  ["/r/q:a/@n", "3"],
  ["/*[local-name()='r']/*[local-name()='a' and namespace-uri()='urn:p']", "é"],
  ["count(/r/*[local-name()='a'])", "3"],
  ["count(/r/a[1]/text())", "1"],
  ["concat(r/*/@n, r/*/text(), r/q:a/text(), r/a/b/text())", "1xyé"],
  ["name((/r/a[1]/@n | /r/a[1]/namespace::p)[1])", "p"],
  ["boolean(/r/a[lang('EN')])", "true"],
  ["0.1 + 0.2", "0.30000000000000004"],
  ["1 div 100000000", "0.00000001"],
  ["1000000 * 1000000 * 1000000 * 1000000", "1000000000000000000000000"],
  [
    "concat(number('-1.25'), 1 div number('-0'), number('-.5'), number('-'), number('--1'))",
    "-1.25-Infinity-0.5NaNNaN",
  ],
  ["concat(-0, 1 div 0, number('1e3'), number(' 1. '))", "0InfinityNaN1"],
  ["substring('12345', 1.5, 2.6)", "234"],
  ["substring('12345', -1 div 0, 1 div 0)", ""],
  ["translate('a-b', 'ab-', 'AB')", "AB"],
  ["div div div", "NaN"],
  [`concat('"); throw 1; ("', "\\")`, '"); throw 1; ("\\'],
])("%s is %j", (text, expected) => {
  expect(valueOf(text)).toBe(expected);
});

test("takes a host's variables and functions", () => {
  const functions = new Map([["twice", (_, value) => value * 2]]);
  const xpath = compileXPath("twice(number(/r/a[$index]/@n))", { variables: ["index"], functions });
  expect(xpath.number(tree, 0, { index: 2 })).toBe(4);
});

test.each([
  ["/r/a[", "Expected a name, a value or a path"],
  ["for $a in b return c", "found $ at character 5"],
  ["z:a", 'The prefix "z"'],
  ["upper-case('a')", "The function upper-case is not defined"],
  ["$missing", "The variable $missing"],
  ["substring('a')", "takes 2 to 3 arguments"],
  ["count('a')", "A string stands where nodes are needed"],
  ["(".repeat(5000), "levels of nesting"],
])("refuses %.30s when it is compiled", (text, message) => {
  expect(() => compileXPath(text)).toThrow(message);
});

// Each would take many minutes if it passed over all the lines again for every line.
describe("stays linear", () => {
  const count = 150_000;
  const lines = Array.from({ length: count }, (_, index) => `<l id="${index}"/>`).join("");
  const large = parseTree(`<r><head/>${lines}<foot n="1"/></r>`);

  test.each([
    "/r/foot/@n = 1",
    "../foot",
    "//foot",
    "ancestor::r//foot",
    "count(../l) > 0",
    "sum(//@id) > 0",
    "../l[last()]",
    "following-sibling::*[1]",
    "preceding-sibling::head[1]",
    "following::foot",
    "count(preceding-sibling::l) = @id",
    "count(preceding::l) = @id",
  ])("with %s on every line", (condition) => {
    expect(compileXPath(`count(/r/l[${condition}])`).number(large)).toBe(count);
  });
});
