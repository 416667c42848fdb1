import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { expectCurrentTables, referenceTable } from "../../adapters/test-support/reference.ts";
import { databaseSchema } from "./database-schema.ts";
import { scheduleSchema } from "./schedule-schema.ts";
import * as schemas from "./schema.ts";

const page = fileURLToPath(new URL("../../../docs/configuration.md", import.meta.url));

test("the reference tables in docs/configuration.md are current (`vitest -u` rewrites them)", () =>
  expectCurrentTables(page, (name) =>
    referenceTable({ ...schemas, databaseSchema, scheduleSchema }[name], ["schedule", "backup"]),
  ));
