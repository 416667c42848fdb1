import { errorAt, WaybillError } from "../../base/index.ts";
import { xmlNamespace, XmlWriter, xsdNamespace, type XmlElement } from "../../xml/index.ts";
import { Definitions, type Definition } from "../definitions.ts";
import { sameName } from "../model.ts";
import { strictPatterns } from "../patterns.ts";
import { localNamespace, References } from "../references.ts";
import { partsOf, type SchemaFile } from "../schema-file.ts";
import { affordableParts } from "./particles.ts";

const referring = new Set(["type", "base", "ref", "itemType", "memberTypes", "substitutionGroup", "refer"]);
const ownPrefix = "waybill";

/**
 * A schema and all that it leads to, as one plain XSD document for each namespace, by file name and with the main
 * one first. libxml2 would take only one file for a namespace, and knows nothing of .NET names and patterns.
 */
export function flatten(file: SchemaFile): Map<string, string> {
  const definitions = new Definitions(file);
  const all = definitions.all().flatMap(withReplaced);
  const namespaces = [...new Set([file.targetNamespace, ...all.map(({ name }) => name.namespace)])];
  const copier = new Copier(new References(definitions), namespaces);
  return new Map(namespaces.map((namespace, index) => [fileName(index), copier.document(namespace, all)]));
}

function fileName(index: number): string {
  return `waybill:/${index}.xsd`;
}

function withReplaced(definition: Definition): Definition[] {
  const { replaces, name } = definition;
  return [
    definition,
    ...(replaces ? withReplaced({ ...replaces, name: { ...name, name: `${name.name}.before` } }) : []),
  ];
}

class Copier {
  readonly #references: References;
  readonly #namespaces: readonly string[];
  readonly #writer = new XmlWriter();

  constructor(references: References, namespaces: readonly string[]) {
    this.#references = references;
    this.#namespaces = namespaces;
  }

  document(targetNamespace: string, definitions: readonly Definition[]): string {
    const writer = this.#writer.start(`${ownPrefix}:schema`, { targetNamespace: targetNamespace || undefined });
    for (const namespace of new Set([xsdNamespace, ...this.#namespaces])) {
      if (namespace !== "" && namespace !== xmlNamespace)
        writer.attribute(`xmlns:${this.#prefixOf(namespace)}`, namespace);
    }
    for (const [index, namespace] of this.#namespaces.entries()) {
      if (namespace === targetNamespace) continue;
      writer.start(`${ownPrefix}:import`, { namespace: namespace || undefined, schemaLocation: fileName(index) }).end();
    }
    for (const definition of definitions) {
      if (definition.name.namespace === targetNamespace) this.#copy(definition.node, definition);
    }
    return writer.end().take();
  }

  #copy(node: XmlElement, definition: Definition): void {
    const attributes = this.#attributes(node, definition);
    const parts = partsOf(node);
    const patterns = parts.filter(({ local }) => local === "pattern");
    const [, ...lookaheads] = patterns.length === 1 && attributes.base !== undefined ? patternsOf(patterns[0]!) : [];
    const inSimpleType = node.parent?.local === "simpleType";
    const writer = this.#writer.start(
      `${ownPrefix}:${node.local}`,
      lookaheads.length > 0 && inSimpleType ? { ...attributes, base: undefined } : attributes,
    );
    if (inSimpleType && lookaheads.length > 0) this.#restrictBy(lookaheads, attributes.base!);
    else {
      const stranded = patterns.find((pattern) => patternsOf(pattern).length > 1);
      if (stranded) throw strandedLookahead(stranded);
    }
    for (const part of affordableParts(node, parts)) this.#copy(part, definition);
    writer.end();
  }

  /** The patterns of one restriction are alternatives, so each further demand takes a restriction of its own. */
  #restrictBy([value, ...others]: readonly string[], base: string): void {
    const writer = this.#writer.start(`${ownPrefix}:simpleType`);
    writer.start(`${ownPrefix}:restriction`, { base: others.length === 0 ? base : undefined });
    if (others.length > 0) this.#restrictBy(others, base);
    writer.start(`${ownPrefix}:pattern`, { value }).end().end().end();
  }

  #attributes(node: XmlElement, definition: Definition): Record<string, string | undefined> {
    const attributes: Record<string, string | undefined> = {};
    for (const { local, namespace, value } of node.attributes) {
      if (namespace !== "" || local === "id") continue;
      attributes[local] = referring.has(local)
        ? value.trim().replace(/\S+/g, (name) => this.#rename(name, local, node, definition))
        : value;
    }
    if (node === definition.node) attributes.name = definition.name.name;
    else if (attributes.name !== undefined && (node.local === "element" || node.local === "attribute")) {
      attributes.form = localNamespace(node, definition) === "" ? "unqualified" : "qualified";
    }
    if (node.local === "pattern") attributes.value = patternsOf(node)[0];
    if (attributes.maxOccurs === "0") attributes.minOccurs = "0";
    if (attributes.xpath !== undefined)
      for (const [prefix, uri] of node.namespaces()) if (prefix !== "") attributes[`xmlns:${prefix}`] = uri;
    return attributes;
  }

  #rename(written: string, attribute: string, node: XmlElement, definition: Definition): string {
    const name = this.#references.nameOf(written, node, definition);
    const { replaces } = definition;
    const meansReplaced =
      replaces && sameName(name, replaces.name) && (attribute === "base" || node.local === definition.space);
    const local = meansReplaced ? `${definition.name.name}.before` : name.name;
    return name.namespace === "" ? local : `${this.#prefixOf(name.namespace)}:${local}`;
  }

  #prefixOf(namespace: string): string {
    if (namespace === xsdNamespace) return ownPrefix;
    return namespace === xmlNamespace ? "xml" : `${ownPrefix}${this.#namespaces.indexOf(namespace)}`;
  }
}

function patternsOf(node: XmlElement): string[] {
  try {
    return strictPatterns(node.attribute("value") ?? "");
  } catch (error) {
    throw errorAt(error, node.place);
  }
}

function strandedLookahead(pattern: XmlElement): WaybillError {
  return new WaybillError("schema.unsupported-pattern", {
    message: "A pattern with a lookahead must be the only one of a simple type that names its base.",
    hint: "Give it a simple type of its own.",
    ...pattern.place,
  });
}
