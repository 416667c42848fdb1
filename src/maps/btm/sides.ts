import { blocks, didYouMean, type Compiled, type Finding } from "../../base/index.ts";
import { elementsIn, messageTypeOf, type Element, type Schema, type SchemaLoader } from "../../schemas/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { partsNamespace } from "../parts.ts";
import type { Messages } from "../stylesheet-map.ts";
import { SchemaNode } from "./schema-node.ts";

/** The source or the target of a map. */
export interface Side extends Messages {
  readonly schema: Schema;
  readonly root: SchemaNode;
}

/** `tree` is a `SrcTree` or a `TrgTree`. */
export function loadSide(tree: XmlElement, loader: SchemaLoader, mapPath: string): Compiled<Side> {
  const refuse = (code: string, message: string, symbol?: string): Compiled<Side> => ({
    value: undefined,
    findings: [{ code, kind: "invalid", message, symbol, ...tree.place }],
  });
  const role = tree.local === "SrcTree" ? "source" : "target";
  const location = tree.child("Reference")?.attribute("Location");
  const inline = tree.child("schema");
  const loaded = location ? loader.resolve(location, mapPath) : inline && loader.inline(inline, mapPath);
  if (!loaded) return refuse("map.no-schema", `The map has no ${role} schema. Choose one in the Mapper.`);
  const { value: schema, findings } = loaded;
  if (!schema) {
    const here = (finding: Finding): Finding => (finding.line ? finding : { ...finding, ...tree.place });
    if (findings.some(blocks)) return { value: undefined, findings: findings.filter(blocks).map(here) };
    return refuse("map.no-schema", `The ${role} schema "${location}" cannot be used. Correct it.`, location);
  }

  const wanted = tree.attribute("RootNode_Name")?.trim() || /\+([^,]*)/.exec(location ?? "")?.[1];
  const first = schema.documents[0]?.root ?? schema.elements[0];
  const root =
    schema.elements.find(({ name }) => name === wanted) ?? (schema.documents.length > 1 && wanted ? undefined : first);
  if (!root) {
    const advice =
      didYouMean(
        wanted ?? "",
        schema.elements.map(({ name }) => name),
      ) || "Choose the schema again in the Mapper.";
    return refuse(
      "map.unknown-root",
      `The ${role} schema has no root element "${wanted ?? ""}". ${advice.trim()}`,
      wanted,
    );
  }
  const hasParts = root.namespace === partsNamespace;
  const messages = hasParts ? childrenOf(root).map((part) => childrenOf(part)[0]) : [root];
  const messageTypes = messages.map((message) => (message ? messageTypeOf(message) : ""));
  return { value: { schema, root: new SchemaNode(root, schema.components), messageTypes, hasParts }, findings: [] };
}

function childrenOf({ type }: Element): Element[] {
  return type.kind === "complex" ? elementsIn(type.content) : [];
}
