import { expect, test } from "vitest";
import type { Figure } from "./drawing.ts";
import { activate, base, designedService, project } from "./test-support/project.ts";

async function codesOf(body: string) {
  const [compiled] = await project([designedService(body, { declare: "System.Int32 n;" })]).compiled;
  const all = (figures: readonly Figure[]): Figure[] =>
    figures.flatMap((figure) => [figure, ...figure.lanes.flatMap((lane) => all(lane.figures))]);
  return Object.fromEntries(all(compiled!.value!.draw!()).map(({ name, code }) => [name, code]));
}

test("a figure has the code of its own shape, and none of the shapes inside it", async () => {
  const codes = await codesOf(`@Take ${activate} n = 0;
    @Count
    n = order.Count;
    if (n > 9)
    {
      n = 9;
    }
    @Repeat while (n > 0) { @Less n = n - 1; }
    @Choose if (n == 1) { @Stop terminate "One."; } else if (n == 2) { } else { }
    @Wait listen { @Late timeout new System.TimeSpan(1) { } }`);
  expect(codes).toEqual({
    Take: activate,
    Count: "n = order.Count;\nif (n > 9)\n{\n  n = 9;\n}",
    Repeat: "while (n > 0)",
    Less: "n = n - 1;",
    Choose: "if (n == 1)\nelse if (n == 2)",
    Stop: 'terminate "One.";',
    Wait: undefined,
    Late: "timeout new System.TimeSpan(1)",
  });
});

test("a statement that was added by hand is a shape of its own", async () => {
  const codes = await codesOf(`@Take ${activate} n = 0;
    Calls.Next();
    @Count n = 1; n = 2;
    delay new System.TimeSpan(1);
    n = 3;
    @Pass send (Out.Order, order);
    send (Out.Order, order);
    @Choose if (n == 1) {
      n = 4; @Less n = 5; }
    n = 6;
    @Wait listen {
      timeout new System.TimeSpan(2) { } }
    [${base}.DesignerPosition("unknown")] n = 7;
    if (n == 2) {
      throw new System.Exception(); }`);
  expect(codes).toEqual({
    Take: activate,
    "expression at line 9": "Calls.Next();",
    Count: "n = 1;\nn = 2;",
    "delay at line 11": "delay new System.TimeSpan(1);",
    "expression at line 12": "n = 3;",
    Pass: "send (Out.Order, order);",
    "send at line 14": "send (Out.Order, order);",
    Choose: "if (n == 1)",
    "expression at line 16": "n = 4;",
    Less: "n = 5;",
    "expression at line 17": "n = 6;",
    Wait: undefined,
    "delay at line 19": "timeout new System.TimeSpan(2)",
    "expression at line 20": "n = 7;",
    "if at line 21": "if (n == 2)",
    "throw at line 22": "throw new System.Exception();",
  });
});

test("what the designer writes with no mark is no shape", async () => {
  const codes = await codesOf(`@Wait listen { @Take until activate receive (In.Order, order) { n = 0; } }
    @Group scope { System.Int32 m; body { m = 0; @Count n = m; } }
    @Rules scope { System.Object policy_1__; body { Calls.Next(); construct other { other = order; } } }`);
  expect(Object.keys(codes)).toEqual(["Wait", "Take", "Group", "Count", "Rules"]);
});

test("the unmarked code of a Construct shape, and a transform in a Message Assignment, go by that shape", async () => {
  const codes = await codesOf(`@Take ${activate}
    @Copy construct other { n = 1; other = order; }
    @Build construct reply { @Assign n = 2; transform (reply) = Shop.Accept (order); n = 3; }`);
  expect(Object.keys(codes)).toEqual(["Take", "Copy", "Build", "Assign"]);
});
