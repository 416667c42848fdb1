import { WaybillError, type Sources } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { parseJson } from "../json-text.ts";
import { Declarations, objectType, operand, unionOf } from "./declarations.ts";

type JsonSchema = boolean | Keywords;

interface Keywords {
  readonly $ref?: string;
  readonly title?: string;
  readonly description?: string;
  readonly type?: string | readonly string[];
  readonly nullable?: boolean;
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly allOf?: readonly JsonSchema[];
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: JsonSchema;
  readonly patternProperties?: Readonly<Record<string, JsonSchema>>;
  readonly items?: JsonSchema | readonly JsonSchema[];
  readonly prefixItems?: readonly JsonSchema[];
  readonly additionalItems?: JsonSchema;
  readonly minItems?: number;
}

const typeNames = ["object", "array", "string", "number", "integer", "boolean", "null"];
const listKeywords = ["enum", "allOf", "anyOf", "oneOf", "prefixItems"] as const;

/** A TypeScript module with a type for the schema at `path`, and for each definition that it refers to. */
export function typesFromJsonSchema(sources: Sources, path: string, rootName?: string): string {
  const types = new JsonTypes(sources);
  types.named(types.documentAt(path), path, rootName);
  return types.declarations.module();
}

class JsonTypes {
  readonly declarations = new Declarations();
  readonly #sources: Sources;
  readonly #documents = new Map<string, JsonSchema>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  documentAt(file: string): JsonSchema {
    const document = this.#documents.get(file) ?? (parseJson(decodeText(this.#sources.read(file)), file) as JsonSchema);
    this.#documents.set(file, document);
    return document;
  }

  named(schema: JsonSchema, file: string, name?: string): string {
    const title = typeof schema === "object" && typeof schema?.title === "string" ? schema.title : undefined;
    return this.declarations.declare(schema, name ?? title ?? file.replace(/^.*\/|\..*$/g, ""), () =>
      this.#typeOf(schema, file),
    );
  }

  #typeOf(schema: JsonSchema, file: string): string {
    if (typeof schema === "boolean") return schema ? "unknown" : "never";
    const malformed = typeof schema !== "object" || schema === null || Array.isArray(schema);
    if (malformed || listKeywords.some((keyword) => keyword in schema && !Array.isArray(schema[keyword]))) {
      const hint = `A schema is an object or a boolean, and ${listKeywords.join(", ")} hold arrays.`;
      throw new WaybillError("json-schema.invalid", { message: "This is not a JSON Schema.", hint, file });
    }
    const stranger = [schema.type ?? []].flat().find((name) => !typeNames.includes(name));
    if (stranger !== undefined) {
      const message = `${JSON.stringify(stranger)} is not a type of JSON Schema.`;
      throw new WaybillError("json-schema.invalid", { message, hint: `Use one of ${typeNames.join(", ")}.`, file });
    }
    const literals = "const" in schema ? [schema.const] : schema.enum;
    const inner = (part: JsonSchema): string => this.#typeOf(part, file);
    const demands = [
      schema.$ref === undefined ? "unknown" : this.#follow(schema.$ref, file),
      literals ? unionOf(literals.map((value) => JSON.stringify(value))) : this.#ownType(schema, inner),
      ...(schema.allOf ?? []).map(inner),
      ...[schema.anyOf, schema.oneOf].flatMap((alternatives) => (alternatives ? unionOf(alternatives.map(inner)) : [])),
    ].filter((type) => type !== "unknown");
    const type = demands.length > 1 ? demands.map(operand).join(" & ") : (demands[0] ?? "unknown");
    return schema.nullable ? `${type} | null` : type;
  }

  #ownType(schema: Keywords, inner: (schema: JsonSchema) => string): string {
    const implied = schema.properties ? "object" : (schema.prefixItems ?? schema.items) ? "array" : "unknown";
    return unionOf(
      [schema.type ?? implied].flat().map((type) => {
        if (type === "object") return recordType(schema, inner);
        if (type === "array") return arrayType(schema, inner);
        return type === "integer" ? "number" : type;
      }),
    );
  }

  #follow(reference: string, from: string): string {
    const [location = "", pointer = ""] = String(reference).split("#");
    const file = location === "" ? from : this.#sources.findFile(location, from);
    const keys = pointer
      .split("/")
      .slice(1)
      .map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));
    let target: unknown = file !== undefined && /^(\/|$)/.test(pointer) ? this.documentAt(file) : undefined;
    for (const key of keys)
      target = Object.hasOwn(target ?? {}, key) ? (target as Record<string, unknown>)[key] : undefined;
    if (file !== undefined && target !== undefined) return this.named(target as JsonSchema, file, keys.at(-1));
    throw new WaybillError("json-schema.unresolved", {
      message: `The reference "${reference}" leads nowhere.`,
      hint: "Use a relative path, a JSON Pointer such as #/$defs/Line, or both.",
      file: from,
    });
  }
}

function recordType(schema: Keywords, inner: (schema: JsonSchema) => string): string {
  const members = Object.entries(schema.properties ?? {}).map(([key, property]) => ({
    key,
    type: inner(property),
    optional: !(Array.isArray(schema.required) && schema.required.includes(key)),
    comment: typeof property === "object" ? property.description?.toString() : undefined,
  }));
  const further = [schema.additionalProperties, ...Object.values(schema.patternProperties ?? {})].filter(
    Boolean,
  ) as JsonSchema[];
  if (further.length === 0)
    return objectType(members, members.length === 0 && schema.additionalProperties !== false ? "unknown" : undefined);
  // TypeScript wants an index signature to cover the named properties too.
  return objectType(members, members.length > 0 ? "unknown" : unionOf(further.map(inner)));
}

function arrayType(
  { items, prefixItems, additionalItems, minItems = 0 }: Keywords,
  inner: (schema: JsonSchema) => string,
): string {
  const isTuple = (value: Keywords["items"]): value is readonly JsonSchema[] => Array.isArray(value);
  const [leading, rest = true] = isTuple(items) ? [items, additionalItems] : [prefixItems, items];
  const list = `${operand(inner(rest))}[]`;
  if (leading === undefined) return list;
  const places = leading.map((item, index) => operand(inner(item)) + (index < minItems ? "" : "?"));
  return `[${[...places, ...(rest === false ? [] : [`...${list}`])].join(", ")}]`;
}
