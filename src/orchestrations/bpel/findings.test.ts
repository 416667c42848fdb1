import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blocks } from "../../base/index.ts";
import { asked, compiled, copy, processOf, say, wsdl } from "./test-support/processes.ts";

const link = (source, target) =>
  `<flow><links><link name="a"/></links>${[source, target].join("").replace("FROM", `<sources><source linkName="a"/></sources>`).replace("TO", `<targets><target linkName="a"/></targets>`)}</flow>`;

test.each([
  ["<extensionActivity/>", "unsupported", "<extensionActivity> is not supported"],
  [`<x:exec xmlns:x="urn:vendor"/>`, "unsupported", "<x:exec> is not supported"],
  [say("t:now()"), "unsupported", "The function t:now"],
  [`<wait><for expressionLanguage="urn:xpath2">1</for></wait>`, "unsupported", "urn:xpath2"],
  [
    `<receive partnerLink="In" operation="note" variable="note"/>`,
    "unsupported",
    "neither createInstance nor a correlation",
  ],
  [
    `<assign><copy><from partnerLink="In" endpointReference="myRole"/><to variable="ask" part="body"/></copy></assign>`,
    "unsupported",
    "endpoint reference",
  ],
  ["<secuence/>", "invalid", 'Did you mean "sequence"?'],
  [`<empty nmae="x"/>`, "invalid", "no attribute nmae"],
  ["<scope><empty/><empty/></scope>", "invalid", "Put them in a <sequence>"],
  [say("$anser.body"), "invalid", 'Did you mean "answer"?'],
  [say("1 +"), "invalid", ""],
  [`<assign>${copy("1", "2")}</assign>`, "invalid", "must begin with a variable"],
  [
    `<invoke partnerLink="Out" operation="note" inputVariable="ask"/>`,
    "invalid",
    "not of the operation's message type",
  ],
  [`<reply partnerLink="In" operation="note"/>`, "invalid", "one-way"],
  [
    `<assign><copy><from variable="ask" part="body">1</from><to>$answer.body</to></copy></assign>`,
    "invalid",
    "mixes variable and part and text",
  ],
  ["<rethrow/>", "invalid", "only in a fault handler"],
  [asked, "invalid", "must be the first"],
  [link("<empty>FROM</empty>", "<empty/>"), "invalid", "0 targets"],
  [link("<sequence><empty>TO</empty>", "<empty>FROM</empty></sequence>"), "invalid", "in a cycle"],
  [
    link("<empty>FROM</empty>", "<while><condition>true()</condition><empty>TO</empty></while>"),
    "invalid",
    "may not cross <while>",
  ],
])("%s is %s", async (activities, kind, text) => {
  const { value, findings } = await compiled(processOf(activities));
  expect(value).toBeUndefined();
  expect(findings).toMatchObject([{ kind, file: "p.bpel", line: 2, message: expect.stringContaining(text) }]);
});

test("each faulty activity is reported, and a missing import is named", async () => {
  expect((await compiled(processOf(`${say("$a")}\n${say("$b")}`))).findings.map(({ line }) => line)).toEqual([2, 3]);
  const { findings } = await compiled(
    processOf("<empty/>").replace('"urn:t" location="t.wsdl"', '"urn:u" location="https://example.com/u?wsdl"'),
  );
  expect(findings).toMatchObject([{ code: "bpel.missing-import", symbol: "https://example.com/u?wsdl" }]);
});

test("a process or a WSDL that is damaged anywhere compiles or is refused at a place", async () => {
  const example = (name) => readFileSync(new URL(`../../../examples/bpel/${name}`, import.meta.url), "utf8");
  const structured = processOf(`${link("<empty>FROM</empty>", say("bpel:getVariableProperty('ask', 't:Id')", "TO"))}
    <forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue>
    <scope><eventHandlers><onAlarm><repeatEvery>'PT1S'</repeatEvery><scope><validate variables="ask i"/></scope></onAlarm></eventHandlers>
    <if><condition>$i</condition><exit/><else><empty/></else></if></scope></forEach>`);
  const projects = [
    { "p.bpel": example("sell.bpel"), "shop.wsdl": example("shop.wsdl") },
    { "p.bpel": structured, "t.wsdl": wsdl },
  ];
  const pieces = [/ [\w:]+="[^"]*"/g, /(?<==")[^"]*/g, /<[\w:]+[^<>]*\/>/g, /<(\w+)[^<>]*>[^<>]*<\/\1>/g];
  const damage = fc.record({
    piece: fc.constantFrom(...pieces),
    at: fc.nat(),
    other: fc.option(fc.nat(), { freq: 2 }),
  });
  let refused = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...projects), fc.nat(1), damage, async (project, file, { piece, at, other }) => {
      const [name, text] = Object.entries(project)[file];
      const found = [...text.matchAll(piece)];
      const { index, 0: old } = found[at % found.length] ?? { index: 0, 0: "" };
      const files = {
        ...project,
        [name]:
          text.slice(0, index) +
          (other === null ? "" : (found[other % found.length]?.[0] ?? "")) +
          text.slice(index + old.length),
      };
      const { value, findings } = await compiled("", files);
      expect(value === undefined).toBe(findings.some(blocks));
      for (const finding of findings)
        expect(finding).toMatchObject({ file: expect.any(String), line: expect.any(Number) });
      if (!value) refused++;
    }),
    { seed: 11, numRuns: 200 },
  );
  expect(refused).toBeGreaterThan(50);
}, 60_000);
