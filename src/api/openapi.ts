import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { download, type Operation } from "../operations/index.ts";
import { splitRoute } from "./client.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

const problem = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });

/** The OpenAPI 3.1 document of these operations. */
export function openApiDocument(operations: readonly Operation[]): object {
  const schemas: Record<string, JsonSchema> = { Problem: jsonSchemaOf(problem, "output") };
  const named = (name: string, schema: JsonSchema): object => {
    const $ref = `#/components/schemas/${name}`;
    // A recursive schema refers to its parts from its own root, which is now inside the document.
    schemas[name] = JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', `"$ref":"${$ref}`)) as JsonSchema;
    return { "application/json": { schema: { $ref } } };
  };
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    const { method, path } = splitRoute(operation.route);
    (paths[path.replace(/:(\w+)/g, "{$1}")] ??= {})[method.toLowerCase()] = describe(operation, named);
  }
  return {
    openapi: "3.1.0",
    info: { title: "Waybill", version: manifest.version },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas },
  };
}

function describe(operation: Operation, named: (name: string, schema: JsonSchema) => object): object {
  const { name, summary, roles, audit, output } = operation;
  const { path, hasBody } = splitRoute(operation.route);
  const { properties = {}, required = [], ...input } = jsonSchemaOf(operation.input, "input");
  const isInPath = (field: string): boolean => path.split("/").includes(`:${field}`);
  const fields = Object.entries(properties);
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([field]) => !isInPath(field))),
    required: required.filter((field) => !isInPath(field)),
    additionalProperties: false,
  };
  const content =
    output === download ? { "application/octet-stream": {} } : named(`${name}.output`, jsonSchemaOf(output, "output"));
  return {
    operationId: name,
    summary,
    description: `Roles: ${roles.join(", ")}.${audit ? " It is recorded in the audit trail." : ""}`,
    tags: [name.split(".")[0]],
    "x-roles": roles,
    parameters: fields
      .filter(([field]) => !hasBody || isInPath(field))
      .map(([field, schema]) => ({
        name: field,
        in: isInPath(field) ? "path" : "query",
        required: isInPath(field) || required.includes(field),
        schema,
      })),
    ...(hasBody && { requestBody: { content: named(`${name}.input`, body) } }),
    responses: {
      200: { description: "Done.", content },
      default: {
        description: "Not done.",
        content: { "application/json": { schema: { $ref: "#/components/schemas/Problem" } } },
      },
    },
  };
}
