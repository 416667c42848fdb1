import { beforeAll, expect, test } from "vitest";
import { objectFact, tableFact, xmlFact } from "./facts/typed-facts.ts";
import { createdFacts } from "./sample.ts";
import { faultsIn, fixture, openShop, policyOf, textsIn } from "./test-support/policies.ts";

let shop: Awaited<ReturnType<typeof openShop>>;
beforeAll(async () => void (shop = await openShop()));

const order = (type?: string) => xmlFact(fixture("order.xml"), type);
const run = (name: string, ...facts: unknown[]) => shop.policy(name).execute(facts);

test("BRE-01 a rule waits for a document of its type, an object and a row", () => {
  const customer = objectFact("Customer", { name: "Ada", tier: "gold" });
  const rates = tableFact("sales", "RATES", [
    { Tier: "gold", Discount: 0.15 },
    { Tier: "tin", Discount: 0 },
  ]);
  expect(run("Kinds", order("Shop.Order"), customer)).toMatchObject({ fired: [], missingFacts: ["Sales.Rates"] });
  expect(run("Kinds", order("Shop.Invoice"), customer, rates).fired).toEqual([]);
  const document = order("Shop.Order");
  expect(run("Kinds", rates, document, customer).fired).toEqual(["All three"]);
  expect(textsIn(document, "Note")).toEqual(["0.15"]);
});

test("BRE-02 each node that a selector matches is a fact, and fields are relative to it", () => {
  const document = order();
  run("Nodes", document);
  expect(textsIn(document, "Amount")).toEqual(["2.20", "50", "3.5"]);
});

test("BRE-03 a rule fires once for each combination, also of facts that only its actions use", () => {
  const as = [{ count: 0 }, { count: 10 }];
  run("Combinations", ...as.map((a) => objectFact("A", a)), ...[1, 2, 0].map((value) => objectFact("B", { value })));
  expect(as).toEqual([{ count: 2 }, { count: 12 }]);
});

test("BRE-04 the highest priority fires first, and ties go as they are written", () => {
  const a = objectFact("A", { last: "" });
  expect(run("Priorities", a).fired).toEqual(["High", "First of two", "Second of two", "Low"]);
  expect(a.value.last).toBe("low");
});

test("BRE-05 all of a rule's actions run before matching, which takes waiting rules off the agenda", () => {
  const a = objectFact("A", { state: "new", log: "" });
  run("Actions", a);
  expect(a.value.log).toBe("start done");
});

test("BRE-06 a change is seen only after an update, which leaves alone the rules that only act on the fact", () => {
  const [without, updated] = [order(), order()];
  expect(shop.policy("Totals", "1.0").execute([without]).fired).toEqual(["Sum", "Sum", "Sum"]);
  expect(shop.policy("Totals", "1.1").execute([updated]).fired).toEqual(["Sum", "Sum", "Sum", "Large"]);
  expect([without, updated].map((one) => textsIn(one, "Total")[0])).toEqual(["14", "14"]);
});

test("BRE-07 asserting a fact again fires the rules that only act on it too", () => {
  const a = objectFact("A", { count: 0 });
  const { fired } = run("Reassert", a, objectFact("Flag", { isSet: false }));
  expect(fired).toEqual(["Only in actions", "Assert again", "Only in actions"]);
});

test("BRE-07 asserting a document again affects only its changed, new and removed nodes", () => {
  run("ReassertDocument", order(), objectFact("Step", { isDone: false }));
  expect(shop.call("Shop.Editor", "Log")).toBe("2 5 7 50 9");
});

test.each([
  ["nothing", 3],
  ["document", 0],
  ["order", 3],
  ["line", 2],
  ["lines", 0],
  ["everything", 0],
])("BRE-08 retracting %s leaves %i lines on the agenda", (is, count) => {
  const { fired } = run("Retract", order(), objectFact("What", { is }));
  expect(fired.filter((name) => name === "Line")).toHaveLength(count);
});

test.each([
  [true, 0],
  [false, 1],
])("BRE-09 halt(%s) ends the run after the rule's own actions, with %i left waiting", (clears, waiting) => {
  const a = objectFact("A", { clears, log: "" });
  expect(run("Halt", a)).toMatchObject({ fired: ["Stop"], waiting });
  expect(a.value.log).toBe("stopped");
});

test("BRE-10 a run past the policy's loop depth fails, and names the rules in the loop", () => {
  expect(run("Loop", objectFact("A", { count: 0, most: 100 })).fired).toHaveLength(100);
  expect(() => run("Loop", objectFact("A", { count: -1, most: 1000 }))).toThrow(
    'The policy Loop 1.0 passed its maximum loop depth of 100. The rules in the loop: "Even", "Odd".',
  );
});

test("BRE-10 the default depth is 65,536, and many facts are no loop", () => {
  const policy = policyOf("policy P 1.0 fact a: object A n: int rule R when a.n > 0 then update a");
  expect(() => policy.execute([objectFact("A", { n: 1 })])).toThrow("maximum loop depth of 65536");
  const facts = Array.from({ length: 200 }, () => objectFact("A", { count: 0, most: 10 }));
  expect(run("Loop", ...facts).fired).toHaveLength(2000);
});

test("BRE-11 a retriever's facts stay between runs, and all others are gone", () => {
  const [over, under, again] = [150, 50, 101].map((amount) => objectFact("A", { amount, log: "" }));
  for (const a of [over, under, again]) run("LongTerm", a);
  expect([over, under, again].map((a) => a!.value.log)).toEqual(["over 100/1 marked", "", "over 100/3 marked"]);
});

test("BRE-12 a member with side effects is read at each use, and one without only once", () => {
  const policy = shop.policy("SideEffects");
  const a = objectFact("A", { fresh: 0, kept: 0 });
  policy.execute([a, ...createdFacts("Shop.Samples", policy, shop.dotNet.embedding())]);
  expect(a.value).toEqual({ fresh: 2, kept: 1 });
});

test("BRE-13 a vocabulary names constants, sets, ranges and fields, in the version that the rule was written with", () => {
  const document = order();
  run("Worded", document);
  expect(textsIn(document, "Total")).toEqual(["10"]);
  expect(
    faultsIn("policy P 1.0\nuse Terms 3.0\nrule R when Terms.Limit > 1 then", {
      "b.rules": fixture("behaviour.rules"),
    }),
  ).toEqual(['3: Rule "R": The vocabulary Terms 3.0 is missing. Add its file to the application, or publish it.']);
});

test("C# runs the latest version by name, and can catch a policy's failure", () => {
  const xml = fixture("order.xml").toString();
  expect(shop.call("Shop.Caller", "Run", "Totals", xml)).toBe("1.1 large");
  expect(() => shop.policy("Totls")).toThrow(expect.objectContaining({ hint: 'Did you mean "Totals"?' }));
  expect(shop.call("Shop.Caller", "Run", "Absent", xml)).toMatch(
    /^RuleEngineConfigurationException: No version of the policy Absent/,
  );
  expect(shop.call("Shop.Caller", "Run", "Totals", xml.replace("<Total>0</Total>", ""))).toMatch(
    /^PolicyExecutionException: The rule "Large" of Totals 1.1 failed. There is no field Total in \/Order\./,
  );
});
