import { Readable } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { MiB, WaybillError } from "../base/index.ts";
import {
  authorize,
  download,
  perform,
  type Download,
  type Operation,
  type OperationContext,
} from "../operations/index.ts";
import { splitRoute } from "./client.ts";
import { jsonSchemaOf, type JsonSchema } from "./openapi.ts";

export function addOperationRoute(
  app: FastifyInstance,
  operation: Operation,
  contextOf: (request: FastifyRequest) => Promise<OperationContext>,
): void {
  const { method, path, hasBody } = splitRoute(operation.route);
  const contexts = new WeakMap<FastifyRequest, OperationContext>();
  let fields: JsonSchema["properties"];
  app.route({
    method,
    url: path,
    bodyLimit: operation.maxRequestBytes ?? MiB,
    // Before the body is read, so that a stranger cannot make the node hold one.
    async onRequest(request) {
      const context = await contextOf(request);
      await authorize(operation, context);
      contexts.set(request, context);
    },
    async handler(request, reply) {
      fields ??= jsonSchemaOf(operation.input, "input").properties ?? {};
      const input = { ...(hasBody ? bodyOf(request) : typed(request.query, fields)), ...typed(request.params, fields) };
      const output = await perform(operation, input, contexts.get(request)!);
      return operation.output === download ? sendFile(reply, output as Download) : output;
    },
  });
}

function bodyOf({ body = {}, query }: FastifyRequest): object {
  if (typeof body === "object" && body !== null && !Array.isArray(body) && Object.keys(query as object).length === 0)
    return body;
  throw new WaybillError("operation.bad-input", {
    message: "Give the input as a JSON object in the body, with no query.",
  });
}

/** A path or a query holds only text. What is not text in the schema is written there as JSON, and a list by repeating. */
function typed(texts: unknown, fields: NonNullable<JsonSchema["properties"]>): object {
  return Object.fromEntries(Object.entries(texts as object).map(([name, text]) => [name, valueOf(text, fields[name])]));
}

function valueOf(text: unknown, schema: unknown): unknown {
  const { type, items } = (schema ?? {}) as JsonSchema;
  if (type === "array") return [text].flat().map((item) => valueOf(item, items));
  if (type === undefined || type === "string" || typeof text !== "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    // The schema then says what it expected.
    return text;
  }
}

/** Always as bytes to be saved: a body may be a page, and must never run as one of ours. */
function sendFile(reply: FastifyReply, { fileName, size, chunks }: Download): FastifyReply {
  const encoded = encodeURIComponent(fileName.replace(/['()*/\\\p{C}]/gu, "_"));
  if (size !== undefined) reply.header("content-length", size);
  return reply
    .type("application/octet-stream")
    .header("content-disposition", `attachment; filename*=UTF-8''${encoded}`)
    .send(Readable.from(chunks, { objectMode: false }));
}
