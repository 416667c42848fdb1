import { describe, expect, test } from "vitest";
import { checkRules } from "../check.ts";
import { objectFact, xmlFact } from "../facts/typed-facts.ts";
import { createdFacts, testPolicy } from "../sample.ts";
import { catalogOf, fixture, openShop, policyOf, textsIn } from "../test-support/policies.ts";
import { rulesText } from "../text/printer.ts";
import { describeTrace } from "../trace.ts";

const pricing = fixture("Pricing.xml").toString();
const read = (xml: string | Buffer) => catalogOf({ "p.xml": xml }).read("p.xml");
const messagesOf = (xml: string) => read(xml).findings.map(({ kind, message }) => `${kind}: ${message}`);

describe.each([
  ["as BizTalk exports it", () => pricing],
  ["converted to text", () => rulesText(read(pricing).value!)],
])("a policy %s", (_, source) => {
  test("runs its predicates, arithmetic, vocabulary and halt", () => {
    const policy = policyOf(source());
    const document = xmlFact(fixture("order.xml"), "Shop.Order");
    policy.execute([document]);
    expect(policy.definition).toMatchObject({ name: "Pricing", version: "2.0", maxLoopDepth: 20 });
    expect([...textsIn(document, "Total"), ...textsIn(document, "Note")]).toEqual(["55.70", "over known summer few "]);
  });

  test("takes nothing from another namespace", () => {
    expect(policyOf(source()).execute([xmlFact("<Order><Line/></Order>")]).fired).toEqual([]);
  });
});

test.each(["Pricing.xml", "Shipping.xml", "behaviour.rules"])("the text of %s reads back as the same text", (name) => {
  const text = rulesText(read(fixture(name)).value!);
  expect(rulesText(read(text).value!)).toBe(text);
});

test("a trace says which rule fired, on which facts and why", () => {
  const { trace } = testPolicy(policyOf(pricing), [{ content: fixture("order.xml") }]);
  expect(describeTrace(trace).slice(0, 1).concat(describeTrace(trace).slice(7, 14))).toEqual([
    "Pricing 2.0: 7 rules fired.",
    "3. Sum, on /Order and /Order/Line[3]",
    "     when     1 == 1",
    "     set      Total = 55.70",
    "4. Over the limit, on /Order, after Sum",
    "     when     order.Total >= 50 as decimal",
    "     because  Total is 55.70",
    '     set      Note = "over "',
  ]);
});

test("rules call C#: accessors, overloads, enums, static members, derived classes and XmlHelper", async () => {
  const shop = await openShop();
  const policy = shop.policy("Shipping");
  const document = xmlFact(fixture("order.xml"));
  policy.execute([document, ...createdFacts("Shop.Samples", policy, shop.dotNet.embedding())]);
  expect(document.toString()).toContain('<Label speed="Fast">EU-7</Label></s:Order>');
});

test("a missing class or member is named with its rule", async () => {
  const { dotNet } = await openShop();
  const check = (from: string, to: string) =>
    checkRules(read(fixture("Shipping.xml").toString().replaceAll(from, to)).value!, () => dotNet.embedding())[0];
  expect(check('"Ship"', '"Send"')).toMatchObject({
    kind: "needs-code",
    symbol: "Shop.Parcel.Send",
    message: expect.stringMatching(/^Rule "Express": Shop.Parcel.Send\(Shop.Speed\) is not in/),
  });
  expect(check('class="Parcel"', 'class="Box"')).toMatchObject({ kind: "needs-code", symbol: "Shop.Box.get_Weight" });
});

test("a missing vocabulary, binding or construct is named with its rule", () => {
  expect(messagesOf(pricing.replace(/<vocabulary .*<\/vocabulary>/s, ""))).toEqual([
    expect.stringMatching(/^invalid: Rule "Over the limit": The vocabulary with the id 7b0c\S+ is missing/),
  ]);
  expect(messagesOf(pricing.replace('<xmldocumentref ref="order"', '<xmldocumentref ref="lost"'))).toEqual([
    expect.stringMatching(/^invalid: Rule "Sum": The policy has no binding called lost/),
  ]);
  expect(messagesOf(pricing.replaceAll("match>", "soundslike>"))).toEqual([
    expect.stringMatching(/^unsupported: Rule "Known": <soundslike> is not supported/),
  ]);
});

test("a file in UTF-16 reads the same, and one that is no policy says so", () => {
  const wide = Buffer.from(`\uFEFF${pricing}`, "utf16le");
  expect(rulesText(read(wide).value!)).toBe(rulesText(read(pricing).value!));
  expect(messagesOf("<Order/>")).toEqual([expect.stringContaining("its root is Order, not brl")]);
});

test("a value that its field's type cannot hold names the rule and the field, and not the value", () => {
  const run = () => policyOf(pricing).execute([xmlFact(fixture("order.xml").toString().replace("1.10", "1,10"))]);
  expect(run).toThrow(
    /^The rule "Sum" of Pricing 2.0 failed. The field Price cannot be read. Its text is not a valid decimal.$/,
  );
});

test.each([
  ['text.Concat("a", 1, "c", "d", "e")', "a1cde"],
  ['text.Format("{0}-{1}-{2}-{3}", 1, 2.5, true, "x")', "1-2.5-True-x"],
  ["math.Round(a.n / 4.0, 1)", 1.8],
  ["math.Max(a.n, 2.5)", 7],
  ["a.name.ToUpper().Length", 3],
  ["clock.Now.Year > 2000", true],
  ['new System.Text.StringBuilder("x").Append(a.n).ToString()', "x7"],
])("a rule can use the .NET library: %s", async (expression, value) => {
  const facts = "fact text: class string fact math: class System.Math fact clock: class System.DateTime";
  const text = `policy Uses 1.0 ${facts} fact a: object A n: int name: string out: object rule R then a.out = ${expression}`;
  const a = objectFact("A", { n: 7, name: "Ada", out: undefined });
  (await openShop({ "uses.rules": text })).policy("Uses").execute([a]);
  expect(a.value.out).toBe(value);
});
