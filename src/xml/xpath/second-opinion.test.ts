import fc from "fast-check";
import { XmlDocument } from "libxml2-wasm";
import { expect, test } from "vitest";
import { compileXPath, parseTree } from "../index.ts";

/** Each element has its own `id`. One has so many children that the shortcuts for long axes are taken. */
function document(): string {
  let id = 0;
  const element = (name, content = "") => `<${name} id="${++id}" k="${id % 3}">${content}</${name}>`;
  const group = () => element("a", `1${element("b", "2")}<!--c-->${element("c", element("b", "x") + element("a"))}`);
  const many = Array.from({ length: 40 }, (_, index) => (index % 36 === 0 ? group() : element("c"))).join("");
  return element("r", group() + element("b", many) + group());
}

const axis = fc.constantFrom(
  "",
  "",
  "",
  "descendant::",
  "descendant-or-self::",
  "parent::",
  "self::",
  "ancestor::",
  "ancestor-or-self::",
  "following-sibling::",
  "preceding-sibling::",
  "following::",
  "preceding::",
);
const nodeTest = fc.constantFrom("a", "b", "a", "b", "*", "node()", "text()", "*[local-name()='c']");
const operator = fc.constantFrom("=", "!=", "<", ">=", "and", "or");
const simplePredicate = fc.constantFrom(
  "1",
  "2",
  "last()",
  "position() = last()",
  "position() < 3",
  "position() mod 2",
  "last() - 1",

  "@k = 1",
  "@k != '0'",
  "b",
  "not(*)",
  ". = 'x'",
  "@k = ../@k",
  "$n",
  "$s",
  "@k = $s",
  "$s = @k and b",
  "@id > $n",
);
const stepWith = (predicate) =>
  fc.oneof(
    {
      weight: 8,
      arbitrary: fc
        .tuple(
          axis,
          nodeTest,
          fc.array(
            predicate.map((text) => `[${text}]`),
            { maxLength: 2 },
          ),
        )
        .map((parts) => parts.flat().join("")),
    },
    { weight: 1, arbitrary: fc.constantFrom(".", "..") },
  );
const pathOf = (start, step) =>
  fc.tuple(start, fc.array(step, { minLength: 1, maxLength: 2 })).map(([from, steps]) => from + steps.join("/"));
const innerPath = pathOf(fc.constantFrom("", "", "../", "/r/", "//"), stepWith(simplePredicate));
const predicate = fc.oneof(
  simplePredicate,
  innerPath,
  innerPath.map((path) => `count(${path}) > 2`),
  innerPath.map((path) => `string(${path}/@id) > 20`),
  fc.tuple(innerPath, operator, fc.constantFrom("@k", "2", "'x'", "true()", "b")).map((parts) => parts.join(" ")),
);
const path = pathOf(fc.constantFrom("/r/", "//a/", "/r/b/a[2]/", "/r/b/c[35]/", "(//b)[3]//"), stepWith(predicate));
const nodes = fc.oneof(
  path,
  fc.tuple(path, path, simplePredicate).map(([a, b, last]) => `(${a} | ${b})[${last}]`),
);

test("agrees with libxml2 on random paths", () => {
  const xml = document();
  const tree = parseTree(xml);
  const reference = XmlDocument.fromString(xml);
  const agrees = (text) => {
    const summary = `concat(count(${text}), ' ', sum(${text}/@id), ' ', ${text}/@id, ' ', (${text})[last()]/@id, boolean(${text}))`;
    const ours = compileXPath(summary, { variables: ["n", "s"] }).string(tree, 0, { n: 2, s: "1" });
    expect(ours).toBe(reference.eval(summary.replaceAll("$n", "2").replaceAll("$s", "'1'")));
  };
  fc.assert(fc.property(nodes, agrees), { seed: 3, numRuns: 250 });
  reference.dispose();
});
