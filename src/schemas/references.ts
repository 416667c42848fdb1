import type { Finding } from "../base/index.ts";
import type { XmlElement } from "../xml/index.ts";
import type { Definition, Definitions, Scope, Space } from "./definitions.ts";
import { sameName, type Occurs, type QName, type Wildcard } from "./model.ts";

/** Reads the attributes by which XSD refers to things and counts them, and collects what is wrong with them. */
export class References {
  readonly findings: Finding[] = [];
  readonly #definitions: Definitions;

  constructor(definitions: Definitions) {
    this.#definitions = definitions;
  }

  report(code: string, message: string, node: XmlElement, symbol?: string): void {
    this.findings.push({ code, kind: "invalid", message, symbol, ...node.place });
  }

  nameOf(written: string, node: XmlElement, scope: Scope): QName {
    const [name = "", prefix = ""] = written.trim().split(":").reverse();
    const namespace = node.resolvePrefix(prefix);
    if (namespace === undefined) {
      this.report("schema.unknown-prefix", `The prefix of "${written}" is not declared. Add xmlns:${prefix}.`, node);
    }
    return { name, namespace: namespace || (scope.file.targetNamespace === "" ? scope.targetNamespace : "") };
  }

  find(space: Space, name: QName, node: XmlElement, scope: Scope): Definition | undefined {
    const { replaces } = scope;
    const meansReplaced = replaces?.space === space && sameName(replaces.name, name) && node.local !== "element";
    const found = meansReplaced ? replaces : this.#definitions.find(space, name);
    if (found === undefined) {
      const where = name.namespace === "" ? "without a namespace" : `in ${name.namespace}`;
      const message = `No ${space} "${name.name}" is defined ${where}. Define it, or import the schema that does.`;
      this.report("schema.unresolved", message, node, name.name);
    }
    return found;
  }

  /** What a node's `ref` names. */
  follow(space: Space, node: XmlElement, scope: Scope): Definition | undefined {
    return this.find(space, this.nameOf(node.attribute("ref") ?? "", node, scope), node, scope);
  }

  occursOf(node: XmlElement): Occurs {
    const [min, max] = [node.attribute("minOccurs")?.trim() ?? "1", node.attribute("maxOccurs")?.trim() ?? "1"];
    const maxOccurs = max === "unbounded" ? Infinity : Number(max);
    // .NET lets maxOccurs="0" stand alone.
    const minOccurs = maxOccurs === 0 && node.attribute("minOccurs") === undefined ? 0 : Number(min);
    if (/^\+?\d+$/.test(min) && /^(\+?\d+|unbounded)$/.test(max) && minOccurs <= maxOccurs) {
      return { minOccurs, maxOccurs };
    }
    const message = `minOccurs="${min}" and maxOccurs="${max}" are not a range. Give whole numbers, the smaller first.`;
    this.report("schema.bad-occurs", message, node);
    return { minOccurs: 1, maxOccurs: 1 };
  }

  wildcardOf(node: XmlElement, scope: Scope): Wildcard {
    const tokens = (node.attribute("namespace") ?? "##any").trim().split(/\s+/);
    const meanings = new Map([
      ["##any", []],
      ["##other", [scope.targetNamespace, ""]],
      ["##targetNamespace", [scope.targetNamespace]],
      ["##local", [""]],
    ]);
    const process = node.attribute("processContents");
    return {
      kind: "any",
      namespaces: tokens.flatMap((token) => meanings.get(token) ?? token),
      negated: tokens[0] === "##any" || tokens[0] === "##other",
      processContents: process === "lax" || process === "skip" ? process : "strict",
      ...this.occursOf(node),
    };
  }
}

export function isSet(node: XmlElement, attribute: string): boolean {
  const value = node.attribute(attribute)?.trim();
  return value === "true" || value === "1";
}

/** The namespace that a local declaration has in a document. */
export function localNamespace(node: XmlElement, scope: Scope): string {
  const form = node.attribute("form") ?? scope.file.node.attribute(`${node.local}FormDefault`);
  return form === "qualified" ? scope.targetNamespace : "";
}
