import fc from "fast-check";
import { expect, test } from "vitest";
import {
  compileTest,
  Context,
  parseScalar,
  type Operator,
  type PropertyType,
  type PropertyValue,
  type Test,
} from "../messages/index.ts";
import { SubscriptionIndex } from "./subscription-index.ts";

const matches = (value: PropertyValue, operator: Operator, type: PropertyType, constant: string) => {
  const filter = [[{ property: "P", operator, type, value: parseScalar(constant, type)! }]];
  return new SubscriptionIndex([{ filter, subscriber: "port" }]).match(new Context().promote("P", value)).length === 1;
};

test.each<[PropertyValue, Operator, PropertyType, string, boolean]>([
  ["eu", "==", "text", "EU", true],
  ["10", "<", "text", "9", true],
  ["10", "<", "number", "9", false],
  ["010.50", "==", "number", "10.5", true],
  ["ten", "!=", "number", "9", false],
  ["9007199254740993", "==", "number", "9007199254740992", false],
  ["9007199254740993", ">", "number", "9007199254740992", true],
  ["0.10000000000000000001", ">", "number", "0.1", true],
  [6, "&", "number", "4", true],
  [6, "&", "number", "1", false],
  ["1", "==", "boolean", "True", true],
  ["2024-08-25T23:00:00Z", "==", "dateTime", "2024-08-26T00:00:00+01:00", true],
  ["2024-08-25T23:00:00.5Z", ">=", "dateTime", "2024-08-25T23:00:00.49Z", true],
  ["2024-08-26T00:00:00+0100", "==", "dateTime", "2024-08-25T23:00:00Z", true],
  [["a", "b"], "==", "text", "B", true],
])("MB-04 MB-05 CTX-14 %j %s %s %s is %s", (value, operator, type, constant, expected) => {
  expect(matches(value, operator, type, constant)).toBe(expected);
});

test.each<Operator>(["!=", "exists"])("MB-06 %s is false when the property is absent or only written", (operator) => {
  const index = new SubscriptionIndex([
    { filter: [[{ property: "P", operator, type: "text", value: "a" }]], subscriber: "port" },
  ]);
  const contexts = [new Context(), new Context().write("P", "b"), new Context().promote("P", "b")];
  expect(contexts.map((context) => index.match(context))).toEqual([[], [], ["port"]]);
});

test("MB-03 the index finds exactly what trying every filter finds", () => {
  const property = fc.constantFrom("A", "B", "C");
  const scalar = fc.constantFrom<string | number>(1, 2, "1", "02", "x", "X");
  const operator = fc.constantFrom<Operator>("==", "==", "==", "!=", "<", ">=", "&", "exists");
  const aTest: fc.Arbitrary<Test> = fc.oneof(
    fc.record({ property, operator, type: fc.constant("text"), value: scalar.map(String) }),
    fc.record({ property, operator, type: fc.constant("number"), value: fc.constantFrom(1, 2) }),
  );
  const filters = fc.array(fc.array(fc.array(aTest, { minLength: 1, maxLength: 3 }), { maxLength: 3 }), {
    maxLength: 12,
  });
  const values = fc.dictionary(property, fc.oneof(scalar, fc.array(scalar, { maxLength: 3 })));
  fc.assert(
    fc.property(filters, values, (all, promoted) => {
      const context = new Context(Object.entries(promoted));
      const index = new SubscriptionIndex(all.map((filter, subscriber) => ({ filter, subscriber })));
      const expected = all.flatMap((filter, at) =>
        filter.some((group) => group.every((one) => compileTest(one)(context.promoted))) ? [at] : [],
      );
      expect(index.match(context)).toEqual(expected);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
