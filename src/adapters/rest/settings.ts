import { z } from "zod";
import { field } from "../fields.ts";
import { boundTo, clientSettings, compiles, contentTypeField, headersField, serverSettings } from "../http/settings.ts";
import { clientOptionNames, serverOptionNames, showErrors } from "../wcf/http-options.ts";
import { UrlTemplate } from "./url-templates.ts";

const method = z
  .string()
  .regex(/^\s*([a-z]+|\*)\s*$/i, "Write an HTTP method, such as GET.")
  .transform((text) => text.trim().toUpperCase());

const path = z.string().superRefine(compiles((text) => new UrlTemplate(text)));

const operation = z.strictObject({
  name: z.string().default(""),
  method: method.prefault("POST"),
  path: path.default(""),
});

const operations = (description: string): z.ZodOptional<z.ZodArray<typeof operation>> =>
  z.array(operation).min(1).optional().meta({ description, binding: "HttpMethodAndUrl" });

const variables = z.record(z.string(), z.string()).default({}).meta({
  description: "The context property of each variable. One that is not listed has the property of its own name.",
  binding: "VariablePropertyMapping",
});

export const receiveSettings = z.strictObject({
  ...boundTo(serverSettings.shape, serverOptionNames),
  route: serverSettings.shape.route
    .regex(/^[^?{}]*$/, "Write variables and a query in the path of an operation, and not in the route.")
    .meta({ description: "The path under which it serves, in any letter case.", binding: "Address" }),
  operations: operations("What it takes, each with a `name`, a `method` and a `path`. Unset, it takes everything."),
  variables,
  responseContentType: contentTypeField("The type of replies. Unset, it is the reply's own.").meta({
    binding: "HttpHeaders",
  }),
  responseHeaders: headersField("More headers for each reply.").meta({ binding: "HttpHeaders" }),
  showErrors,
});

export const sendSettings = z.strictObject({
  ...boundTo(clientSettings.shape, { ...clientOptionNames, headers: "HttpHeaders" }),
  method: method
    .optional()
    .meta({ description: "The method of every request. Unset, it is POST.", binding: "HttpMethodAndUrl" }),
  path: path.optional().describe("What follows `url`, with `{variables}` in its path and query."),
  operations: operations("In place of those two: a `method` and a `path` for each `BTS.Operation`, by `name`."),
  variables,
  contentType: contentTypeField("The type of requests. Unset, it is the message's own.").meta({
    binding: "HttpHeaders",
  }),
  withoutBody: z
    .array(method)
    .prefault(["GET", "HEAD", "DELETE"])
    .meta({ description: "The methods that are sent with no body.", binding: "SuppressMessageBodyForHttpVerbs" }),
  acceptStatuses: z
    .array(field.integer("A status.", 300, 599))
    .default([])
    .describe("Statuses besides 2xx that count as sent, such as 404. Their bodies are replies."),
});

export type RestOperation = z.output<typeof operation>;
export type RestReceiveSettings = z.output<typeof receiveSettings>;
export type RestSendSettings = z.output<typeof sendSettings>;

/** The key of each variable's property. WCF writes the names in upper case, so they match in any. */
export function propertiesOf(mapped: Readonly<Record<string, string>>): (variable: string) => string {
  const keys = new Map(Object.entries(mapped).map(([name, key]) => [name.toLowerCase(), key]));
  return (variable) => keys.get(variable.toLowerCase()) ?? variable;
}
