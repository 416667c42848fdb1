import { z } from "zod";
import { field } from "../../adapters/index.ts";
import { databaseDefaults, parseAddress } from "../../databases/index.ts";

const url = (description: string): z.ZodOptional<z.ZodString> =>
  field
    .secret(description)
    .refine(
      (text) => parseAddress(text)?.server !== undefined,
      "Write postgres://host/database, mssql://host/instance/database, or a connection string with a server.",
    )
    .optional();

export const databaseSchema = z.strictObject({
  description: z.string().optional().describe("A note for people."),
  url: url("A `postgres://` or `mssql://` URL, or an ADO.NET connection string."),
  user: field.text("The login, unless it is in the URL.").optional(),
  password: field.secret("Its password.").optional(),
  sandboxUrl: url("The URL, with its login, to use in a sandbox and under `map run` and `rules test`."),
  replaces: z
    .array(z.string().min(1))
    .optional()
    .describe("Connection strings and addresses in maps, C# and bindings that mean this database."),
  poolSize: field.integer("The most connections that one node opens.", 1, 1_000).prefault(databaseDefaults.poolSize),
  timeout: field
    .duration("The limit for connecting, and for each command.")
    .refine((ms) => ms > 0, "Write a time above zero.")
    .prefault(`${databaseDefaults.timeoutMs / 1_000}s`),
});
