import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { expectCurrentTables, referenceTable } from "../../adapters/test-support/reference.ts";
import { conditionSchemas } from "./alert-schema.ts";

const page = fileURLToPath(new URL("../../../docs/alerts.md", import.meta.url));

test("the reference tables in docs/alerts.md are current (`vitest -u` rewrites them)", () =>
  expectCurrentTables(page, (name) => referenceTable(conditionSchemas[name], ["schedule"])));
