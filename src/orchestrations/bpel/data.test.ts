import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { parseElement } from "../../xml/index.ts";
import { Documents } from "./documents.ts";
import { elementsIn, xmlOf } from "./markup.ts";
import { copy, outcomeOf, replyTo, say, wait } from "./test-support/processes.ts";
import { addDuration } from "./times.ts";

const content = `<Line sku="a">2</Line><Line sku="b">3</Line>`;
const variables = `<variable name="n" type="xs:int"/><variable name="digit" type="t:Digit"/>
  <variable name="yes" type="xs:boolean"><from>'false'</from></variable>`;
const assign = (...copies) => `<assign>${copies.join("")}</assign>`;

test.each([
  ["a sum", say("sum($ask.body/Line)"), "5"],
  ["an int is a position", assign(copy("2", "$n")) + say("$ask.body/Line[$n]/@sku"), "b"],
  ["a boolean is no text", say("not($yes)"), "true"],
  ["a variable that is not come to needs no value", say("false() and $n"), "false"],
  ["a property is read", say("bpel:getVariableProperty('ask', 't:Id')"), "A"],
  [
    "a property is written",
    `<assign><copy><from>'Z'</from><to variable="ask" property="t:Id"/></copy></assign>${say("$ask.body/@id")}`,
    "Z",
  ],
  ["a text stays text", say(`'&lt;x/&gt;&amp;'`), "<x/>&"],
  ["no value", say("$n"), "uninitializedVariable"],
  ["two nodes", assign(copy("$ask.body/Line", "$n")), "selectionFailure"],
  ["no target", assign(copy("1", "$ask.body/Nothing")), "selectionFailure"],
  [
    "another message",
    `<assign><copy><from variable="ask"/><to variable="note"/></copy></assign>`,
    "mismatchedAssignmentFailure",
  ],
  ["a valid value", `<assign validate="yes">${copy("9", "$digit")}</assign>${say("$digit")}`, "9"],
  ["an invalid value", `${assign(copy("10", "$digit"))}<validate variables="digit"/>`, "invalidVariables"],
  [
    "an assign that fails changes nothing",
    `${assign(copy("1", "$n"))}<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers>
      ${assign(copy("2", "$n"), copy("$ask.body/Nothing", "$n"))}</scope>${say("$n")}`,
    "1",
  ],
])("%s", async (_, activities, expected) => {
  expect(await outcomeOf(activities, { content, variables })).toBe(expected);
});

test("an element keeps its name and takes the other's attributes and children, whatever their prefixes", async () => {
  const literal = `<literal><t:X xmlns:t="urn:other" xmlns="urn:d" t:a="1"><Inner/><t:Old/></t:X></literal>`;
  const reply = await replyTo(assign(copy(literal, "$answer.body"), copy("$ask.body/Line[2]", "$answer.body/*[1]")), {
    content,
  });
  const root = parseElement(reply.text);
  expect([root.namespace, root.local, root.attribute("a", "urn:other")]).toEqual(["urn:t", "Answer", "1"]);
  expect(root.children.map((each) => [each.namespace, each.local, each.attribute("sku"), each.text])).toEqual([
    ["urn:d", "Inner", "b", "3"],
    ["urn:other", "Old", undefined, ""],
  ]);
});

test("a message that is too large to be stored inline is read, before and after a wait", async () => {
  const count = say("count($ask.body/Line)");
  expect(await outcomeOf(count + wait("PT1S") + count, { content: content.repeat(8_000) })).toBe("16000 16000");
});

test("a stylesheet is given a node and parameters", async () => {
  const files = {
    "total.xsl": `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:param name="times"/>
      <xsl:template match="/"><Total><xsl:value-of select="sum(//Line) * $times"/></Total></xsl:template></xsl:stylesheet>`,
  };
  expect(await outcomeOf(say("bpel:doXslTransform('total.xsl', $ask.body, 'times', 4)"), { content, files })).toBe(
    "20",
  );
});

test.each([
  ["P1M", "2030-02-28T00:00:00.000Z"],
  ["P1Y1DT1H1M1.5S", "2031-02-01T01:01:01.500Z"],
  ["-P2M", "2029-11-30T00:00:00.000Z"],
  ["P", null],
  ["P1DT", null],
  ["5", null],
])("31 January and %s is %s", (duration, expected) => {
  expect(new Date(addDuration(Date.UTC(2030, 0, 31), duration)).toJSON()).toBe(expected);
});

test("copying any element over any other gives each node the name that it should have", () => {
  // Without a bound on the depth, one tree in a few hundred has 200,000 elements.
  const elementOf: fc.Memo<string> = fc.memo((depth) =>
    fc
      .tuple(
        fc.constantFrom("", "p", "q"),
        fc.constantFrom("urn:a", "urn:b", ""),
        depth > 1 ? fc.array(elementOf(depth - 1), { maxLength: 2 }) : fc.constant([]),
      )
      .map(([prefix, uri, children]) => {
        const [name, declared] =
          prefix && uri ? [`${prefix}:e`, `xmlns:${prefix}="${uri}" ${prefix}:at="&lt;"`] : ["e", `xmlns="${uri}"`];
        return `<${name} ${declared}>${children.join("")}</${name}>`;
      }),
  );
  const element = elementOf(8);
  const inside = (each) => [
    each.attributes.map(({ namespace, value }) => [namespace, value]),
    each.children.map(shape),
  ];
  const shape = (each) => [each.namespace, ...inside(each)];
  fc.assert(
    fc.property(element, element, (from, to) => {
      const documents = new Documents(defaultLimits);
      const { tree } = documents;
      const [source, root] = [documents.open(from), documents.open(`<r xmlns="urn:r" xmlns:p="urn:r">${to}</r>`)];
      const [target] = elementsIn(tree, root);
      const [changed] = parseElement(xmlOf(tree, root, { target, source, name: tree.name(target) })).children;
      expect(shape(changed)).toEqual([parseElement(to).namespace, ...inside(parseElement(from))]);
    }),
    { seed: 7, numRuns: 200 },
  );
});
