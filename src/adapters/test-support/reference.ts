import { readFileSync } from "node:fs";
import { format } from "prettier";
import { expect } from "vitest";
import { z } from "zod";

const code = (value) => `\`${JSON.stringify(value).replaceAll('"', "")}\``;

function rowsOf({ properties = {}, required = [] }, elsewhere: readonly string[], prefix = "") {
  return Object.entries(properties).flatMap(([key, setting]) => {
    const { description, default: fallback, enum: choices, anyOf = [], binding = "" } = setting;
    const within = [setting, ...anyOf].find((branch) => branch.properties && !elsewhere.includes(key));
    const row = {
      Key: code(prefix + key),
      Default: fallback !== undefined ? code(fallback) : required.includes(key) ? "required" : "",
      Binding: binding.replace(/[^\s,]+/g, code),
      Meaning: [choices && `${choices.map(code).join(", ")}.`, description].filter(Boolean).join(" "),
    };
    return [...(row.Meaning ? [row] : []), ...(within ? rowsOf(within, elsewhere, `${prefix}${key}.`) : [])];
  });
}

/** The keys of a schema as a Markdown table. `elsewhere` names those whose own keys are in another table. */
export function referenceTable(schema: z.ZodType, elsewhere: readonly string[] = []): string {
  // zod leaves out the default of a key whose text is converted, such as a flag.
  const override = ({ zodSchema, jsonSchema }) => {
    if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
  };
  const rows = rowsOf(z.toJSONSchema(schema, { io: "input", override }), elsewhere);
  const columns = ["Key", "Default", "Binding", "Meaning"].filter(
    (column) => column !== "Binding" || rows.some((row) => row.Binding),
  );
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => columns.map((column) => row[column]))];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

/** Expects `tableOf(name)` between each `<!-- keys of name -->` and `<!-- end -->`. `vitest -u` rewrites the page. */
export async function expectCurrentTables(page: string, tableOf: (name: string) => string): Promise<void> {
  const text = readFileSync(page, "utf8").replace(
    /(<!-- keys of ([^>]+?) -->)[^]*?(<!-- end -->)/g,
    (_, start, name, end) => [start, tableOf(name), end].join("\n\n"),
  );
  await expect(await format(text, { parser: "markdown", printWidth: 120 })).toMatchFileSnapshot(page);
}
