import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { builtInAdapters } from "./built-in.ts";
import { expectCurrentTables, referenceTable } from "./test-support/reference.ts";

const folder = fileURLToPath(new URL("../../docs/adapters/", import.meta.url));
const pages = readdirSync(folder);

const sides = new Map(
  builtInAdapters.flatMap((adapter) =>
    ["receive", "send"].flatMap((side) => (adapter[side] ? [[`${adapter.name} ${side}`, adapter[side].settings]] : [])),
  ),
);

test.each(pages)("the tables in docs/adapters/%s are current (`vitest -u` rewrites them)", (page) =>
  expectCurrentTables(folder + page, (name) => referenceTable(sides.get(name))),
);

test.each([...sides.keys()])("a page has the keys of %s, and each of them is described", (name) => {
  const marker = `<!-- keys of ${name} -->`;
  expect(pages.filter((page) => readFileSync(folder + page, "utf8").includes(marker))).toHaveLength(1);
  const table = referenceTable(sides.get(name));
  expect(Object.keys(sides.get(name).shape).filter((key) => !table.includes(`| \`${key}`))).toEqual([]);
});
