import { findingOf, WaybillError, type Finding, type FindingKind, type Place } from "../base/index.ts";
import { propertyKey, systemProperties, type PropertyDefinition } from "../messages/index.ts";
import type { XmlElement } from "../xml/index.ts";
import { elementsIn, textTypeOf, type Element, type FieldPath, type Step } from "./model.ts";
import { propertyTypeOf } from "./properties.ts";
import { annotationsOf, infoOf, missingSchema, type SchemaFile } from "./schema-file.ts";
import type { DocumentType, Promotion, SchemaProperty } from "./schema.ts";
import { locate, parseSteps, type Located } from "./steps.ts";

/** The properties of the property schema that a file names, or undefined if it is not there. */
export type FindProperties = (location: string, from: string) => readonly SchemaProperty[] | undefined;

type Annotated = Pick<DocumentType, "promotions" | "distinguished" | "bodyPath">;

/** Reads what a root's annotations say about messages: promotions, distinguished fields and the envelope's body. */
export class RootAnnotations implements Annotated {
  readonly promotions: Promotion[] = [];
  readonly distinguished: FieldPath[] = [];
  readonly bodyPath: readonly Step[] | undefined;
  readonly findings: Finding[] = [];
  readonly #root: Element;
  readonly #file: SchemaFile;
  readonly #findProperties: FindProperties;

  constructor(root: Element, node: XmlElement, file: SchemaFile, findProperties: FindProperties) {
    this.#root = root;
    this.#file = file;
    this.#findProperties = findProperties;
    for (const list of annotationsOf(node, "properties")) for (const entry of list.children) this.#readProperty(entry);
    const bodyXPath = /^(yes|true)$/i.test(infoOf(file.node, "schemaInfo").is_envelope ?? "") && root.info.body_xpath;
    this.bodyPath = bodyXPath ? this.#steps(bodyXPath, root.place) : undefined;
  }

  #readProperty(entry: XmlElement): void {
    const place = entry.place;
    const xpath = entry.attribute("xpath") ?? "";
    const steps = this.#steps(xpath, place);
    if (steps === undefined) return;
    const found = locate(this.#root, steps);
    this.#checkField(found, xpath, place);
    const { node } = found ?? {};
    const type = node && textTypeOf(node.type);
    const field = { xpath, steps, default: node?.fixed ?? node?.default, builtIn: type?.builtIn };
    if (entry.attribute("distinguished") === "true") this.distinguished.push(field);
    if (entry.attribute("name") === undefined) return;

    const property = this.#property(entry, propertyTypeOf(type), place);
    if (property?.sensitive) {
      const message = `${property.key} is sensitive, so it cannot be promoted. Remove the promotion.`;
      this.#report("schema.promotes-sensitive", message, place);
    } else if (this.promotions.some((earlier) => earlier.property.key === property?.key)) {
      const message = `Two fields of ${this.#root.name} are promoted to ${property?.key}. Keep one.`;
      this.#report("schema.promoted-twice", message, place);
    } else if (property) {
      this.promotions.push({ ...field, property });
    }
  }

  #checkField(found: Located | undefined, xpath: string, place: Place): void {
    if (found === undefined) {
      const message = `The schema declares no field at ${xpath}, so this may never have a value. Correct the path.`;
      return this.#report("schema.field-not-declared", message, place, "warning");
    }
    const { name, type } = found.node;
    if (found.repeats) {
      const message = `"${name}" can occur more than once, so it cannot be promoted or distinguished. Add a position to the path.`;
      this.#report("schema.field-repeats", message, place);
    } else if (type.kind === "complex" && !type.mixed && elementsIn(type.content).length > 0) {
      this.#report(
        "schema.field-is-record",
        `"${name}" is a record and has no value. Choose one of its fields.`,
        place,
      );
    }
  }

  #property(entry: XmlElement, fieldType: PropertyDefinition["type"], place: Place): PropertyDefinition | undefined {
    const [name = "", prefix = ""] = entry.attribute("name")!.split(":").reverse();
    const imported = annotationsOf(this.#file.node, "imports")
      .flatMap((imports) => imports.children)
      .find((namespace) => namespace.attribute("prefix") === prefix);
    const namespace = imported?.attribute("uri") ?? entry.resolvePrefix(prefix);
    if (namespace === undefined) {
      this.#report(
        "schema.unknown-prefix",
        `No property schema is imported as "${prefix}". Add it to b:imports.`,
        place,
      );
      return undefined;
    }
    const key = propertyKey(namespace, name);
    const definedByBizTalk = namespace !== "" && !key.includes("#");
    const assumed = systemProperties.find((property) => property.key === key) ?? { key, type: fieldType };
    const location = imported?.attribute("location");
    if (definedByBizTalk || location === undefined) return assumed;

    const properties = this.#findProperties(location, this.#file.path);
    const defined = properties?.find((property) => property.key === key);
    // The annotation names the property in full, so only its type has to be taken from the field.
    if (properties === undefined) {
      this.findings.push({ ...findingOf(missingSchema(location), "warning"), ...place });
    } else if (defined === undefined) {
      this.#report("schema.unknown-property", `${location} does not define ${key}. Add it there.`, place, "warning");
    }
    return defined ?? assumed;
  }

  #steps(xpath: string, place: Place): Step[] | undefined {
    try {
      return parseSteps(xpath);
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.findings.push(findingOf(error.at(place), "unsupported"));
      return undefined;
    }
  }

  #report(code: string, message: string, place: Place, kind: FindingKind = "invalid"): void {
    this.findings.push({ code, kind, message, ...place });
  }
}
