import { z } from "zod";
import { builtInAdapters } from "../../adapters/index.ts";
import type { Direction } from "../compile/endpoints.ts";
import { applicationSchema, locationSchema, sendPortSchema, transportSchema } from "./schema.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

const directions = new Map<unknown, Direction>([
  [locationSchema, "receive"],
  [sendPortSchema, "send"],
  [transportSchema, "send"],
]);

function jsonSchemaOf(schema: z.ZodType, override?: (schema: unknown, json: JsonSchema) => void): JsonSchema {
  return z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override: ({ zodSchema, jsonSchema }) => override?.(zodSchema, jsonSchema),
  });
}

/** The JSON Schema of waybill.yaml, with which an editor completes keys and marks mistakes. */
export function editorSchema(): object {
  const schema = jsonSchemaOf(applicationSchema, (zodSchema, json) => {
    const direction = directions.get(zodSchema);
    if (direction !== undefined) addAdapters(json, direction);
    // A key that is left empty, or set to null in an overlay, counts as absent.
    else if (json.type === "object") Object.assign(json, { type: ["object", "null"] });
  });
  return { ...schema, title: "waybill.yaml", patternProperties: { "^x-": true } };
}

/** Which other keys a port takes depends on its `adapter`. */
function addAdapters(port: JsonSchema, direction: Direction): void {
  const portKeys = Object.fromEntries(Object.keys(port.properties ?? {}).map((key) => [key, true]));
  const choices = builtInAdapters.flatMap(({ name, [direction]: definition }) =>
    definition ? { name, definition } : [],
  );
  delete port.additionalProperties;
  Object.assign(port.properties!["adapter"]!, { examples: choices.map(({ name }) => name) });
  port.allOf = choices.map(({ name, definition }) => ({
    if: { properties: { adapter: { const: name } }, required: ["adapter"] },
    // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
    then: { properties: { ...portKeys, ...jsonSchemaOf(definition.settings).properties }, additionalProperties: false },
  }));
}
