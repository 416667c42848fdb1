import { WaybillError } from "../base/index.ts";
import { parseScalar, type Context, type PropertyDefinition } from "../messages/index.ts";

const typeNames = { text: "text", number: "a number", boolean: "true or false", dateTime: "an ISO 8601 date or time" };

/** Promotes the text of the field at `path`. An empty field has no value unless the property is text. */
export function promoteField(context: Context, { key, type }: PropertyDefinition, text: string, path: string): void {
  const value = parseScalar(text, type);
  if (value !== undefined) context.promote(key, value);
  else if (text.trim() !== "") {
    throw new WaybillError("pipeline.bad-promotion", {
      message: `The field ${path} is promoted to ${key}, so it must be ${typeNames[type]}.`,
      hint: "Correct the field, or change the type of the property.",
      symbol: key,
    });
  }
}
