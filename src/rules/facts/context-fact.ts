import { type Context, type PropertyValue } from "../../messages/index.ts";
import { plainOf } from "../compile/values.ts";
import { TypedDataRow } from "./typed-facts.ts";

/** A message's properties as the one row of `Message.Context`. What a rule sets is promoted, so that filters see it. */
export function contextFact(context: Context): TypedDataRow {
  return new TypedDataRow(
    { dataSet: "Message", table: "Context" },
    {
      get: (key) => context.read(key) ?? null,
      set: (key, value) =>
        value === null ? context.remove(key) : context.promote(key, plainOf(value) as PropertyValue),
    },
  );
}
