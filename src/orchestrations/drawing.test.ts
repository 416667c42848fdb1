import { expect, test } from "vitest";
import type { Figure } from "./drawing.ts";
import { activate, base, project, service } from "./test-support/project.ts";

/** `@Name` begins a shape. */
async function codesOf(body: string) {
  const elements = [...body.matchAll(/@(\w+)/g)].map(
    ([, name]) => `<om:Element OID="${name}"><om:Property Name="Name" Value="${name}" /></om:Element>`,
  );
  const data = `#if __DESIGNER_DATA\n<om:MetaModel xmlns:om="urn:om">${elements.join("")}</om:MetaModel>\n#endif\n`;
  const marked = body.replace(/@(\w+)/g, `[${base}.DesignerPosition("$1")]`);
  const [compiled] = await project([data + service(marked, { declare: "System.Int32 n;" })]).compiled;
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
