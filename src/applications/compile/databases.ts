import type { NamedDatabase } from "../../databases/index.ts";
import { databaseSchema } from "../settings/database-schema.ts";
import { keepEntries, type Setting } from "../settings/setting.ts";
import { validate } from "../settings/validate.ts";
import { unitsOf } from "./unit.ts";
import type { Verdicts } from "./verdicts.ts";

/** What is under `databases`. An entry whose real address or login is missing here can still serve a sandbox. */
export function declaredDatabases(settings: Setting, verdicts: Verdicts): NamedDatabase[] {
  return unitsOf(settings, "databases", "Database").map((unit) => {
    const forSandbox = keepEntries(unit.setting, (key) => key === "sandboxUrl" || key === "replaces");
    const entry = unit.read(databaseSchema) ?? validate(databaseSchema, forSandbox, unit).value;
    verdicts.admit(unit);
    return { ...entry, name: unit.name };
  });
}
