import fc from "fast-check";
import { expect, test } from "vitest";
import { objectFact } from "../facts/typed-facts.ts";
import { policyOf } from "../test-support/policies.ts";

type Name = "a" | "a2" | "b" | "c";
type Key = "x" | "y";
type Operand = number | { name: Name; key: Key };
type Condition = { operator: string; left: Operand; right: Operand } | { or: Condition[] } | { not: Condition };
interface Rule {
  priority: number;
  conditions: Condition[];
  actions: { verb: "set" | "update" | "assert" | "retract"; name: Name; key: Key; value: number }[];
}

const types = { a: "A", a2: "A", b: "B", c: "C" };
const loopLimit = 6;
const name = fc.constantFrom<Name>("a", "a", "a2", "b", "b", "c");
const key = fc.constantFrom<Key>("x", "y");
const small = fc.nat(3);
const field = fc.record({ name, key });
const comparison = fc.record({
  operator: fc.constantFrom("==", "==", "==", "!=", "<", "<=", ">", ">="),
  left: fc.oneof({ arbitrary: field, weight: 4 }, small),
  right: fc.oneof(field, small),
});
const condition: fc.Arbitrary<Condition> = fc.oneof(
  { arbitrary: comparison, weight: 6 },
  fc.record({ or: fc.array(comparison, { minLength: 2, maxLength: 3 }) }),
  fc.record({ not: comparison }),
);
const verb = fc.constantFrom("set" as const, "set", "update", "update", "assert", "retract");
const rules = fc.array(
  fc.record({
    priority: fc.nat(2),
    conditions: fc.array(condition, { maxLength: 3 }),
    actions: fc.array(fc.record({ verb, name, key, value: small }), { maxLength: 3 }),
  }),
  { minLength: 1, maxLength: 6 },
);
const facts = fc.array(fc.record({ type: fc.constantFrom("A", "B", "C"), x: small, y: small }), {
  minLength: 3,
  maxLength: 7,
});

const operandText = (operand: Operand) => (typeof operand === "number" ? operand : `${operand.name}.${operand.key}`);

function conditionText(one: Condition): string {
  if ("or" in one) return `(${one.or.map(conditionText).join(" or ")})`;
  return "not" in one
    ? `not ${conditionText(one.not)}`
    : `${operandText(one.left)} ${one.operator} ${operandText(one.right)}`;
}

function namesIn(one: Condition): Name[] {
  if ("or" in one) return one.or.flatMap(namesIn);
  return "not" in one
    ? namesIn(one.not)
    : [one.left, one.right].flatMap((side) => (typeof side === "number" ? [] : side.name));
}

function policyText(all: Rule[]): string {
  const declarations = Object.entries(types).map(([fact, type]) => `fact ${fact}: object ${type} x: int y: decimal`);
  const written = all.map(({ priority, conditions, actions }, index) => {
    const then = actions.map((one) =>
      one.verb === "set" ? `${one.name}.${one.key} = ${one.value}` : `${one.verb} ${one.name}`,
    );
    return `rule r${index} priority ${priority} when ${["true", ...conditions.map(conditionText)].join(" and ")} then ${then.join(" ")}`;
  });
  return [`policy P 1.0 loop limit ${loopLimit}`, ...declarations, ...written].join("\n");
}

/** Tries every rule on every combination of facts before each firing. */
function naively(all: Rule[], given: { type: string; x: number; y: number }[]) {
  let [clock, count] = [0, 0];
  const enter = (value: (typeof given)[number], depth: number) => ({
    value,
    id: count++,
    seen: { ...value },
    tested: { at: ++clock, depth },
    held: { at: ++clock, depth },
  });
  type Fact = ReturnType<typeof enter>;
  let memory = given.map((value) => enter(value, 1));
  const order = [
    ...new Set(all.flatMap((rule) => [...rule.conditions.flatMap(namesIn), ...rule.actions.map((one) => one.name)])),
  ];
  const holds = (one: Condition, bound: Record<string, Fact>): boolean => {
    if ("or" in one) return one.or.some((each) => holds(each, bound));
    if ("not" in one) return !holds(one.not, bound);
    const [a, b] = [one.left, one.right].map((side) =>
      typeof side === "number" ? side : bound[side.name]!.seen[side.key],
    ) as [number, number];
    return { "==": a === b, "!=": a !== b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b }[one.operator]!;
  };
  const done = new Set<string>();
  const activationsOf = (rule: Rule) => {
    const tested = rule.conditions.flatMap(namesIn);
    const names = order.filter((one) => tested.includes(one) || rule.actions.some((action) => action.name === one));
    const combinations = names.reduce<Record<string, Fact>[]>(
      (some, next) =>
        some.flatMap((bound) =>
          memory.filter(({ value }) => value.type === types[next]).map((fact) => ({ ...bound, [next]: fact })),
        ),
      [{}],
    );
    return combinations
      .filter((bound) => rule.conditions.every((one) => holds(one, bound)))
      .map((bound) => {
        const stamps = names.map((one) => bound[one]![tested.includes(one) ? "tested" : "held"]);
        const id = `${all.indexOf(rule)} ${stamps.map(({ at }) => at).join()}`;
        return { rule, bound, id, depth: stamps.toSorted((a, b) => b.at - a.at)[0]?.depth ?? 1 };
      });
  };
  const fired: string[] = [];
  for (;;) {
    const next = all
      .toSorted((a, b) => b.priority - a.priority)
      .flatMap(activationsOf)
      .find(({ id }) => !done.has(id));
    if (!next) return fired;
    if (next.depth > loopLimit) return "loop";
    done.add(next.id);
    fired.push(`r${all.indexOf(next.rule)}`);
    const { rule, bound, depth } = next;
    for (const action of rule.actions) if (action.verb === "set") bound[action.name]!.value[action.key] = action.value;
    for (const action of rule.actions.filter((one) => one.verb !== "set")) {
      const { value } = bound[action.name]!;
      const fact = memory.find((one) => one.value === value);
      if (action.verb === "retract") memory = memory.filter((one) => one !== fact);
      else if (!fact) memory.push(enter(value, depth + 1));
      else {
        Object.assign(fact, { seen: { ...value }, tested: { at: ++clock, depth: depth + 1 } });
        if (action.verb === "assert") fact.held = { at: ++clock, depth: depth + 1 };
      }
    }
  }
}

test("the network fires what a naive matcher would, in the same order", () => {
  let [firings, loops] = [0, 0];
  fc.assert(
    fc.property(rules, facts, (all, given) => {
      const [theirs, ours] = [1, 2].map(() => given.map((fact) => ({ ...fact }))) as [typeof given, typeof given];
      const expected = naively(all, theirs);
      const run = () => policyOf(policyText(all)).execute(ours.map((fact) => objectFact(fact.type, fact))).fired;
      if (expected === "loop") {
        loops++;
        expect(run).toThrow("maximum loop depth");
      } else {
        firings += expected.length;
        expect(run()).toEqual(expected);
      }
      expect(ours).toEqual(theirs);
    }),
    { seed: 9, numRuns: 1500 },
  );
  expect(Math.min(firings / 10, loops)).toBeGreaterThan(100);
});

test("every firing of a long run is named and counted, and the first 1,000 are described", () => {
  const policy = policyOf(`policy P 1.0
fact a: object A
  x: int
rule "Again" when a.x < 5000 then a.x = a.x + 1 update a
rule "Done" when a.x == 5000 then a.x = 0`);
  const execution = policy.execute([objectFact("A", { x: 0 })]);
  expect(execution.fired).toEqual([...Array<string>(5_000).fill("Again"), "Done"]);
  const { count, fired } = execution.trace(Infinity);
  expect([count, fired.length, fired.at(-1)!.after]).toEqual([5_001, 1_000, "Again"]);
});
