import { didYouMean, WaybillError, type Limits } from "../../base/index.ts";
import {
  anyType,
  textKey,
  textTypeOf,
  type Attribute,
  type ComplexType,
  type Element,
  type ObjectProperty,
  type Particle,
  type QName,
} from "../../schemas/index.ts";
import { isLocalName, numberToText, xmlNamespace, XmlWriter, xsiNamespace } from "../../xml/index.ts";
import { propertiesOf } from "./properties.ts";

/** A declaration, or just the name of something that no schema declares. */
type Node = Element | Attribute | QName;

/** A plain value as a document. Nodes come in the schema's order, and a property that it lacks is an error. */
export function xmlFromObject(value: unknown, root: Element | QName, limits: Limits): Buffer {
  const writer = new ObjectWriter(limits);
  writer.element(root, value, "");
  return Buffer.from(writer.xml.take());
}

const noProperties: ReadonlyMap<string, ObjectProperty> = new Map();
// oxlint-disable-next-line no-control-regex -- these are the characters that XML cannot hold
const forbidden = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/;

class ObjectWriter {
  readonly xml = new XmlWriter();
  readonly #limits: Limits;
  readonly #path: string[] = [];

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  element(node: Element | QName, value: unknown, inheritedNamespace: string): void {
    if (this.#path.push(node.name) > this.#limits.xmlDepth)
      throw this.#fault("holds itself, or is nested deeper than xmlDepth", 3);
    this.xml.start(node.name);
    if (node.namespace !== inheritedNamespace) this.xml.attribute("xmlns", node.namespace);
    if (value === null) {
      if ("nillable" in node && !node.nillable) throw this.#fault("is null, but is not nillable");
      this.xml.attribute("xmlns:xsi", xsiNamespace).attribute("xsi:nil", "true");
    } else if (typeof value === "object" && !(value instanceof Date))
      this.#content(node, value as Record<string, unknown>);
    else if (
      "type" in node &&
      node.type.kind === "complex" &&
      node.type !== anyType &&
      !node.type.mixed &&
      !node.type.text
    ) {
      throw this.#fault("must be an object");
    } else this.#content(node, { [textKey]: value });
    this.xml.end();
    this.#path.pop();
  }

  #content(node: Element | QName, object: Record<string, unknown>): void {
    if (Array.isArray(object)) throw this.#fault("is an array, but does not repeat");
    const type = "type" in node ? node.type : anyType;
    const properties = type.kind === "complex" ? propertiesOf(type) : noProperties;
    const members: [Node, unknown, boolean][] = [];
    for (const [key, { node: member, array, optional }] of properties) {
      const given = Object.hasOwn(object, key) ? object[key] : undefined;
      const value = given === undefined && !optional ? member.fixed : given;
      if (value === undefined && !optional && !array) throw this.#fault(`lacks "${key}", which its schema requires`);
      members.push([member, value, array]);
    }
    for (const key of Object.keys(object)) {
      if (properties.has(key) || key === textKey) continue;
      const name = key.replace(/^@/, "");
      if (type.kind === "simple" || !isOpen(type) || !isLocalName(name)) {
        throw this.#fault(
          `cannot hold "${key}". ${didYouMean(key, properties.keys()) ?? "Remove it, or add it to the schema."}`,
        );
      }
      members.push([
        key === name ? { name, namespace: node.namespace } : { name: key, namespace: "" },
        object[key],
        true,
      ]);
    }

    for (const [member, value] of members)
      if (isAttribute(member) && value !== undefined && value !== null) this.#attribute(member, value);
    if (object[textKey] !== undefined) this.xml.text(this.#text(node, object[textKey]));
    for (const [member, value, isArray] of members) {
      if (isAttribute(member) || value === undefined) continue;
      for (const item of isArray && Array.isArray(value) ? value : [value])
        this.element(member as Element | QName, item, node.namespace);
    }
  }

  #attribute(node: Node, value: unknown): void {
    const { name, namespace } = node;
    const prefix = namespace === "" ? "" : namespace === xmlNamespace ? "xml" : `ns-${name}`;
    if (prefix.startsWith("ns")) this.xml.attribute(`xmlns:${prefix}`, namespace);
    this.xml.attribute(prefix ? `${prefix}:${name}` : name.replace(/^@/, ""), this.#text(node, value));
  }

  #text(node: Node, value: unknown): string {
    if (typeof value === "string") {
      if (forbidden.test(value)) throw this.#fault("holds a control character, which XML does not allow");
      return value;
    }
    if (typeof value === "boolean" || typeof value === "bigint") return String(value);
    const primitive = "type" in node ? textTypeOf(node.type)?.primitive : undefined;
    if (typeof value === "number" && Number.isFinite(value)) return numberToText(value);
    if (typeof value === "number" && (primitive === "double" || primitive === "float"))
      return String(value).replace("Infinity", "INF");
    if (value instanceof Date && !Number.isNaN(value.getTime()))
      return value.toISOString().slice(0, primitive === "date" ? 10 : undefined);
    throw this.#fault(`cannot have ${typeof value === "number" ? value : "an object"} as the text of ${node.name}`);
  }

  #fault(fault: string, depth?: number): WaybillError {
    const path = `/${this.#path.slice(0, depth).join("/")}`;
    return new WaybillError("map.bad-result", {
      message: `${path} ${fault}${/[.?]$/.test(fault) ? "" : "."}`,
      symbol: path,
    });
  }
}

/** Whether it may hold elements or attributes that it does not declare. */
function isOpen({ anyAttribute, content }: ComplexType): boolean {
  const holdsAny = (particle: Particle): boolean =>
    particle.kind === "any" || (particle.kind !== "element" && particle.particles.some(holdsAny));
  return anyAttribute !== undefined || (content !== undefined && holdsAny(content));
}

function isAttribute(node: Node): boolean {
  return "kind" in node ? node.kind === "attribute" : node.name.startsWith("@");
}
