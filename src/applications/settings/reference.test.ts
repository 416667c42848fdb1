import { readFileSync } from "node:fs";
import { format } from "prettier";
import { expect, test } from "vitest";
import { jsonSchemaOf } from "./editor-schema.ts";
import { scheduleSchema } from "./schedule-schema.ts";
import * as schemas from "./schema.ts";

const page = new URL("../../../docs/configuration.md", import.meta.url);

/** Keys whose own keys are in another table. */
const elsewhere = new Set(["schedule", "backup"]);

function rowsOf({ properties = {}, required = [] }, prefix = "") {
  return Object.entries(properties).flatMap(([key, setting]) => {
    const { description, default: fallback, enum: choices, anyOf = [] } = setting;
    const within = [setting, ...anyOf].find((branch) => branch.properties && !elsewhere.has(key));
    const shown =
      fallback === undefined
        ? required.includes(key)
          ? "required"
          : ""
        : `\`${JSON.stringify(fallback).replaceAll('"', "")}\``;
    const meaning = [choices && `${choices.map((choice) => `\`${choice}\``).join(", ")}.`, description]
      .filter(Boolean)
      .join(" ");
    const own = meaning ? [`| \`${prefix}${key}\` | ${shown} | ${meaning} |`] : [];
    return [...own, ...(within ? rowsOf(within, `${prefix}${key}.`) : [])];
  });
}

test("the reference tables in docs/configuration.md are current (`vitest -u` rewrites them)", async () => {
  const text = readFileSync(page, "utf8").replace(
    /(<!-- keys of (\w+) -->)[^]*?(<!-- end -->)/g,
    (_, start, name, end) => {
      const rows = rowsOf(jsonSchemaOf({ ...schemas, scheduleSchema }[name]));
      return [start, "", "| Key | Default | Meaning |", "|---|---|---|", ...rows, "", end].join("\n");
    },
  );
  await expect(await format(text, { parser: "markdown", printWidth: 120 })).toMatchFileSnapshot(page.pathname);
});
