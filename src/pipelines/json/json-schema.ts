import { createRequire } from "node:module";
import { posix } from "node:path";
import type { Ajv, ErrorObject, MissingRefError, Options, SchemaObject, ValidateFunction } from "ajv";
import { defaultLimits, errorAt, WaybillError, type Sources } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { isRecord } from "../plan.ts";
import { JsonScanner } from "./scanner.ts";

export interface JsonSchema {
  /** Why a value is not valid, as the end of a sentence. Undefined if it is valid. */
  faultOf(value: unknown): string | undefined;
  /** It holds regular expressions, which can run for as long as any code. */
  readonly hasPatterns: boolean;
}

/** Compiles a JSON Schema with the files that it refers to. Nothing is fetched. */
export function readJsonSchema(sources: Sources, location: string, from: string): JsonSchema {
  let hasPatterns = false;
  const read = (relativePath: string, beside: string): { path: string; schema: SchemaObject } => {
    const path = sources.findFile(relativePath, beside);
    if (path === undefined) throw badSchema(`There is no file ${relativePath}.`, "Add it, or correct the path.");
    const text = decodeText(sources.read(path));
    hasPatterns ||= text.includes('"pattern');
    return { path, schema: parseFile(text, path) };
  };
  const { path, schema } = read(location, from);
  const validate = compile(schema, path, (relativePath) => read(relativePath, path).schema);
  return { hasPatterns, faultOf: (value) => (validate(value) ? undefined : describe(validate.errors!.at(-1)!)) };
}

function compile(schema: SchemaObject, path: string, readBeside: (path: string) => SchemaObject): ValidateFunction {
  const id = new URL(schema.$id ?? "", `file:///application/${path}`);
  const root = { ...schema, $id: id.href };
  const ajv = ajvFor(schema);
  const added = new Set([id.href]);
  for (;;) {
    try {
      return ajv.compile(root);
    } catch (error) {
      const missing = (error as Partial<MissingRefError>).missingSchema;
      if (missing === undefined || added.has(missing) || !URL.canParse(missing)) {
        throw badSchema(`This is not a usable JSON Schema: ${(error as Error).message}.`, "Correct it.", path);
      }
      added.add(missing);
      const relativePath = posix.relative(posix.dirname(id.pathname), new URL(missing).pathname);
      ajv.addSchema({ ...readBeside(decodeURIComponent(relativePath)), $id: missing }, undefined, undefined, false);
    }
  }
}

function ajvFor({ $schema = "" }: SchemaObject): Ajv {
  const require = createRequire(import.meta.url);
  const dialect = /draft-0\d/.test($schema)
    ? "ajv"
    : $schema.includes("2019-09")
      ? "ajv/dist/2019.js"
      : "ajv/dist/2020.js";
  const { default: Validator } = require(dialect) as { default: new (options: Options) => Ajv };
  const ajv = new Validator({ strict: false, logger: false, ownProperties: true });
  (require("ajv-formats") as (ajv: Ajv) => void)(ajv);
  return ajv;
}

function parseFile(text: string, file: string): SchemaObject {
  try {
    new JsonScanner({}, defaultLimits).finish(text);
  } catch (error) {
    throw errorAt(error, { file });
  }
  const schema: unknown = JSON.parse(text);
  if (!isRecord(schema)) throw badSchema("A JSON Schema must be an object.", "Correct it.", file);
  return schema;
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const { additionalProperty, allowedValues } = params as { additionalProperty?: string; allowedValues?: unknown[] };
  const detail = additionalProperty?.slice(0, 80) ?? allowedValues?.slice(0, 10).join(", ");
  return `${instancePath.slice(0, 200) || "the document"} ${message}${detail === undefined ? "" : ` (${detail})`}`;
}

function badSchema(message: string, hint: string, file?: string): WaybillError {
  return new WaybillError("json.bad-schema", { message, hint, file });
}
