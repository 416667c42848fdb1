import { WaybillError, type Place, type Sources } from "../base/index.ts";
import { splitMessageType, systemProperties, type PropertyDefinition, type PropertyType } from "../messages/index.ts";
import { locate, parseSteps, propertyTypeOf, textTypeOf, type DocumentType, type Promotion } from "../schemas/index.ts";
import { readJsonSchema } from "./json/json-schema.ts";
import { parseJsonPath } from "./json/json-type.ts";
import type { MessageTypes } from "./message-types.ts";
import type { PlaceOf } from "./plan.ts";
import type { DeclaredType, MessageDeclaration, PromotedPath } from "./request.ts";

/** Adds an entry under `messages` to the types that pipelines know. */
export function declareType(
  entry: MessageDeclaration,
  placeOf: PlaceOf,
  types: MessageTypes,
  sources: Sources,
): DeclaredType {
  const isJson = entry.format ? entry.format === "json" : /\.json$/i.test(entry.schema ?? "");
  return isJson ? declareJson(entry, placeOf, types, sources) : declareXml(entry, placeOf, types);
}

function declareXml(entry: MessageDeclaration, placeOf: PlaceOf, types: MessageTypes): DeclaredType {
  const { name, type, schema } = entry;
  const document = schema === undefined ? undefined : at(placeOf("schema"), () => chooseRoot(entry, schema, types));
  const messageType = document?.messageType ?? type;
  if (messageType === undefined) {
    throw badDeclaration(
      `The message ${name} has no type.`,
      'Give it "type: namespace#Root", or "schema:" and an .xsd.',
    );
  }
  const twin = [...types.declared].find(([, other]) => other.messageType === messageType);
  if (twin) throw badDeclaration(`${name} and ${twin[0]} are both of the type ${messageType}.`, "Declare it once.");

  const root = (document ?? types.catalog.byMessageType(messageType))?.root;
  const rootName = splitMessageType(messageType).local;
  const properties: PropertyDefinition[] = [];
  const promotions = eachPromotion(entry, placeOf, types, (path, key, declaredType): Promotion => {
    const steps = parseSteps(path);
    if (steps[0]!.attribute || (steps[0]!.name ?? rootName) !== rootName) {
      throw badDeclaration(`The path ${path} does not start at the root, ${rootName}.`, `Begin it with /${rootName}.`);
    }
    const node = root && locate(root, steps)?.node;
    const textType = node && textTypeOf(node.type);
    const known = declaredType ?? (textType && propertyTypeOf(textType));
    const property = { key, type: known ?? "text" };
    if (known) properties.push(property);
    return { xpath: path, steps, default: node?.fixed ?? node?.default, builtIn: textType?.builtIn, property };
  });
  types.declared.set(name, types.catalog.declare({ messageType, promotions, document }));
  return { messageType, properties };
}

function chooseRoot({ type, root, from }: MessageDeclaration, schema: string, types: MessageTypes): DocumentType {
  const all = types.named(schema, from);
  const fitting = all.filter(
    (one) => (type ?? one.messageType) === one.messageType && (!root || root === one.root?.name),
  );
  if (fitting.length === 1) return fitting[0]!;
  const fault = fitting.length > 1 ? "has several roots" : "has no such root";
  const roots = all.map((one) => one.root?.name).join(", ");
  throw badDeclaration(`The schema ${schema} ${fault}.`, `Choose one with "root:" from ${roots}.`);
}

function declareJson(entry: MessageDeclaration, placeOf: PlaceOf, types: MessageTypes, sources: Sources): DeclaredType {
  const { name, type: messageType = name, schema: path, from } = entry;
  const schema = path === undefined ? undefined : at(placeOf("schema"), () => readJsonSchema(sources, path, from));
  const promotions = eachPromotion(entry, placeOf, types, (path, key, type) => ({
    key,
    type,
    path,
    steps: parseJsonPath(path),
  }));
  types.json.set(name, { messageType, schema, promotions });
  return { messageType, properties: promotions.flatMap(({ key, type }) => (type ? [{ key, type }] : [])) };
}

/** A name that a property schema defines has that schema's key and type. */
function eachPromotion<T>(
  { promote = {} }: MessageDeclaration,
  placeOf: PlaceOf,
  types: MessageTypes,
  compile: (path: string, key: string, type: PropertyType | undefined) => T,
): T[] {
  return Object.entries(promote).map(([key, value]) =>
    at(placeOf("promote", key), () => {
      const defined = types.catalog.property(key) ?? systemProperties.find((property) => property.key === key);
      if (defined?.sensitive) {
        throw badDeclaration(`The property ${key} is sensitive, so it cannot be promoted.`, "Promote another one.");
      }
      const { path, type }: PromotedPath = typeof value === "string" ? { path: value } : value;
      return compile(path, defined?.key ?? key, defined?.type ?? type);
    }),
  );
}

function at<T>(place: Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof WaybillError && error.file === undefined ? error.at(place) : error;
  }
}

function badDeclaration(message: string, hint: string): WaybillError {
  return new WaybillError("pipeline.bad-message-type", { message, hint });
}
